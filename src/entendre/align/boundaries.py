"""From CTC spikes to the boundaries of letters.

A spike says that a letter is near, not where it starts or ends. A segmental Viterbi search puts each boundary close to
the time that the spikes suggest, where the spectrum changes from one letter's broad class to the next's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from entendre.align.phone_classes import CLASS_LEVELS, FRAME_S, PhoneClass, classify_letters, compute_band_levels

_SEARCH_RADIUS = 50  # frames on each side of a boundary's expected time
_LETTER_S = 0.06  # a typical duration
_MIN_PAUSE_FRAMES = 6
_EMPTY_LETTER_COST = 50.0


@dataclass(frozen=True)
class BoundaryConfig:
    """Costs are in natural log. The defaults are set a priori; `benchmarks/forced_alignment.py --fit` tunes them."""

    max_lead_s: float = 0.08  # a letter starts at most this long before its spike
    lead_s: float = 0.02  # and otherwise this long before the middle of the gap between two spikes
    letter_tolerance_s: float = 0.03  # a boundary costs 1 for each such step from its expected time
    piece_tolerance_s: float = 0.06  # the same for a model whose units are pieces of words
    end_tolerance_s: float = 0.1  # the same for the end of a word
    level_weight: float = 3.0  # of the squared distance from a class's levels, in each frame
    change_weight: float = 2.0  # of the spectral change at a boundary
    duration_weight: float = 1.0  # of the squared log ratio of a letter's duration to _LETTER_S
    pause_cost: float = 2.0
    prior_frames: float = 30.0  # the weight of CLASS_LEVELS against the recording's own frames


class Spike(NamedTuple):
    """A CTC unit on the best path. Times are seconds from the start of the samples."""

    letters: Sequence[str]
    start: float
    end: float


class _PhoneSegment(NamedTuple):
    phone_class: PhoneClass
    expected_start_s: float
    tolerance_s: float


def locate_letters(
    samples: np.ndarray, words: Sequence[Sequence[Spike]], language: str, config: BoundaryConfig
) -> list[list[tuple[float, float]]]:
    """The start and end of every letter of every word."""
    levels = compute_band_levels(samples)
    segments = _list_segments(words, language, config)
    classes = np.array([segment.phone_class for segment in segments])
    padded = np.pad(levels, ((2, 2), (0, 0)), "edge")
    change = np.linalg.norm(padded[3:] + padded[2:-1] - padded[1:-2] - padded[:-3], axis=1) / 2
    means = CLASS_LEVELS
    for _ in range(2):
        costs = config.level_weight * np.square(levels[:, None] - means).sum(axis=2)
        bounds = _search_boundaries(segments, costs, config.change_weight * change, config)
        membership = np.repeat(classes, np.diff(bounds))[:, None] == np.arange(len(means))
        totals = membership.T @ levels + config.prior_frames * CLASS_LEVELS
        means = totals / (membership.sum(axis=0) + config.prior_frames)[:, None]
    spans = (
        span for span, phone_class in zip(pairwise((bounds * FRAME_S).tolist()), classes, strict=True) if phone_class
    )
    return [[next(spans) for spike in word for _ in spike.letters] for word in words]


def _list_segments(words: Sequence[Sequence[Spike]], language: str, config: BoundaryConfig) -> list[_PhoneSegment]:
    """A segment for each letter, and an optional pause before and after each word."""
    has_pieces = any(len(spike.letters) > 1 for word in words for spike in word)
    tolerance_s = config.piece_tolerance_s if has_pieces else config.letter_tolerance_s
    spikes = [spike for word in words for spike in word]
    starts = [spikes[0].start - config.max_lead_s]
    for previous, spike in pairwise(spikes):
        starts.append(max((previous.end + spike.start) / 2 - config.lead_s, spike.start - config.max_lead_s))
    spans = iter(pairwise([*starts, np.inf]))
    segments = [_PhoneSegment(PhoneClass.PAUSE, 0.0, np.inf)]
    for word in words:
        classes = iter(classify_letters([letter for spike in word for letter in spike.letters], language))
        for spike, (start, end) in zip(word, spans, strict=False):
            end = min(end, spike.end + (len(spike.letters) + 1) * _LETTER_S)
            for index, time in enumerate(np.linspace(start, end, len(spike.letters), endpoint=False)):
                segments.append(_PhoneSegment(next(classes), time, tolerance_s * (1 if index == 0 else 4)))
        segments.append(_PhoneSegment(PhoneClass.PAUSE, end, config.end_tolerance_s))
    return segments


def _search_boundaries(
    segments: Sequence[_PhoneSegment], costs: np.ndarray, rewards: np.ndarray, config: BoundaryConfig
) -> np.ndarray:
    """The first frame of each segment, then the frame count. `costs` is (frame_count, class_count)."""
    frame_count = len(costs)
    cumulative = np.vstack([np.zeros(costs.shape[1]), costs.cumsum(axis=0)])
    durations = np.arange(frame_count + 1)
    letter_costs = config.duration_weight * np.square(np.log(np.maximum(durations, 1) * FRAME_S / _LETTER_S))
    letter_costs[0] = _EMPTY_LETTER_COST
    pause_costs = np.where(durations < _MIN_PAUSE_FRAMES, np.inf, config.pause_cost)
    pause_costs[0] = 0
    centres = np.clip([round(segment.expected_start_s / FRAME_S) for segment in segments], 0, frame_count)
    centres = np.maximum.accumulate(centres)
    windows = [durations[max(centre - _SEARCH_RADIUS, 0) : centre + _SEARCH_RADIUS + 1] for centre in centres[1:]]
    windows = [durations[:1], *windows, durations[-1:]]
    best, back_pointers = np.zeros(1), []
    for index, (segment, (starts, ends)) in enumerate(zip(segments, pairwise(windows), strict=True)):
        # best'[end] = min over start of best[start] + boundary cost + frame costs + duration cost
        best = best + np.abs(starts * FRAME_S - segment.expected_start_s) / segment.tolerance_s
        lengths = ends[:, None] - starts
        if segment.phone_class:
            totals = letter_costs[lengths] - rewards[starts]
        else:
            is_edge = index in (0, len(segments) - 1)
            totals = (0.0 if is_edge else pause_costs[lengths]) - rewards[starts] * (lengths > 0)
        frame_costs = cumulative[:, segment.phone_class]
        totals = np.where(lengths < 0, np.inf, totals + best - frame_costs[starts])
        back_pointers.append(totals.argmin(axis=1))
        best = totals.min(axis=1) + frame_costs[ends]
    bounds, position = [frame_count], 0
    for starts, pointers in zip(windows[-2::-1], reversed(back_pointers), strict=True):
        position = pointers[position]
        bounds.append(starts[position])
    return np.array(bounds[::-1])
