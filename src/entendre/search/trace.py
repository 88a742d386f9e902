"""From the events that the beam search recorded to a path: tokens, each with its frames."""

from collections.abc import Sequence

import numpy as np

from entendre.acoustic.base import Units
from entendre.automaton import ANY_WORD
from entendre.search.path import Path
from entendre.text.tags import Token


def build_path(
    events: np.ndarray,
    log_probs: np.ndarray,
    score: float,
    units: Units,
    labels: Sequence[Token],
    unit_flags: np.ndarray,
    penalised_blank: int,
) -> Path:
    """`events` come from `backtrack_events`. `penalised_blank` is -1 if the search gave the blank no penalty."""
    symbols, frames = events.T
    is_unit = symbols >= 0
    starts, ends = frames[is_unit], np.append(frames[is_unit][1:], len(log_probs))
    frame_units = np.repeat(symbols[is_unit], ends - starts)
    acoustic_score = float(log_probs[np.arange(len(log_probs)), frame_units].sum())
    if penalised_blank >= 0:
        starts, ends, frame_units = _restore_blank_frames(log_probs, frame_units, starts, penalised_blank)
    runs = zip(starts.tolist(), ends.tolist(), strict=True)
    tokens: list[Token] = []
    spans: list[tuple[int, int] | None] = []
    oov_words = []
    unit_runs: list[tuple[int, int, int]] = []  # since the last label: each unit, its start and its end
    for symbol in symbols.tolist():
        if symbol >= 0:
            run = next(runs)
            if unit_flags[symbol]:
                unit_runs.append((symbol, *run))
            continue
        label = ~symbol
        token = units.write([unit for unit, _, _ in unit_runs]) if label == ANY_WORD else labels[label]
        if label == ANY_WORD:
            oov_words.append(str(token))
        if token:
            tokens.append(token)
            spans.append((unit_runs[0][1], unit_runs[-1][2]) if unit_runs else None)
        unit_runs = []
    return Path(tokens, spans, frame_units, score, acoustic_score, tuple(oov_words))


def _restore_blank_frames(
    log_probs: np.ndarray, frame_units: np.ndarray, starts: np.ndarray, blank: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Reassign to the blank the frames that a unit kept only to avoid blank_penalty, so word times are unbiased."""
    frames = np.arange(len(log_probs))
    margin = log_probs[frames, frame_units] - log_probs[:, blank]
    peaks = np.repeat(np.maximum.reduceat(margin, starts), np.diff(starts, append=len(log_probs)))
    kept = margin >= np.minimum(peaks, 0)
    first = np.minimum.reduceat(np.where(kept, frames, len(log_probs)), starts)
    last = np.maximum.reduceat(np.where(kept, frames, 0), starts)
    return first, last + 1, np.where(kept, frame_units, blank)
