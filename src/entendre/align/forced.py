"""Forced alignment: a time for every word and phone of an exact transcript."""

from __future__ import annotations

import logging
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path as FilePath
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from entendre.acoustic.base import AcousticModel, Adaptable, Units
from entendre.acoustic.hmm.units import HmmUnits
from entendre.align.alignment import align, merge_tags_into_blank
from entendre.align.boundaries import BoundaryConfig, Spike, locate_letters
from entendre.align.matching import Phone, list_spellable_readings
from entendre.align.script import WrittenWord
from entendre.audio import SAMPLE_RATE
from entendre.audio.read import audio_duration, ignore_damage, read_audio
from entendre.audio.segment import MAX_SEGMENT_S
from entendre.automaton import MAIN, AutomatonBuilder
from entendre.runtime.progress import track
from entendre.search.decoder import Decoder
from entendre.search.options import SearchOptions
from entendre.search.path import Path
from entendre.text.locale import base_language
from entendre.text.orthography import Orthography, get_orthography
from entendre.text.tags import SemanticTag

if TYPE_CHECKING:
    from entendre.model.model import Model

# The transcript is the only path, so nothing may be pruned for its score.
_SEARCH = SearchOptions(beam=1e6, max_active=5000, lm_weight=1, unknown_penalty=1, boundary_penalty=3)
_MIN_PHONE_S = 0.002
_MIN_SECONDS_PER_LETTER = 0.03

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AlignedWord:
    """Times are seconds from the start of the recording."""

    text: str  # as written
    start: float
    end: float
    confidence: float  # 0 for a word that the model cannot spell, or that did not fit
    phones: tuple[Phone, ...]  # an HMM's phones, or a CTC model's letters


class _Chunk(NamedTuple):
    start: float
    end: float
    first_word: int
    stop_word: int


def force_align(
    model: Model, audio: FilePath, script: Sequence[WrittenWord], start: float = 0.0, end: float | None = None
) -> list[AlignedWord]:
    """Every word of `script`, in order, between `start` and `end` in the recording."""
    end = audio_duration(audio) if end is None else end
    chunks = [_Chunk(start, end, 0, len(script))]
    if end - start > MAX_SEGMENT_S:
        chunks = _split_at_anchors(model, audio, script, start, end)
    words = []
    for chunk in track(chunks, "Aligning") if len(chunks) > 1 else chunks:
        texts = [word.text for word in script[chunk.first_word : chunk.stop_word]]
        samples = read_audio(audio, chunk.start, chunk.end, on_damage=ignore_damage)
        aligned = align_samples(model.acoustic, samples, texts, model.settings.language, chunk.start)
        if aligned is None:
            _log.warning(
                "%s: %d words do not fit between %.2f and %.2f s; they are spread evenly there, with confidence 0",
                *(audio, len(texts), chunk.start, chunk.end),
            )
            bounds = np.linspace(chunk.start, chunk.start + len(samples) / SAMPLE_RATE, len(texts) + 1).tolist()
            aligned = [AlignedWord(text, *span, 0.0, ()) for text, span in zip(texts, pairwise(bounds), strict=True)]
        words += aligned
    return words


def _split_at_anchors(
    model: Model, audio: FilePath, script: Sequence[WrittenWord], start: float, end: float
) -> list[_Chunk]:
    """Loose alignment cuts a long recording into chunks that are aligned separately, so the cost is linear."""
    stretches = align(model, audio, script, start, end).stretches
    anchors = [_Chunk(stretch.start, stretch.end, stretch.indices[0], stretch.indices[-1] + 1) for stretch in stretches]
    chunks: list[_Chunk] = []
    previous = _Chunk(start, start, 0, 0)
    for anchor in [*anchors, _Chunk(end, end, len(script), len(script))]:
        gap = _Chunk(previous.end, anchor.start, previous.stop_word, anchor.first_word)
        previous = anchor
        if gap.first_word == gap.stop_word:
            is_adjacent = chunks and gap.end - gap.start < 0.5 and anchor.end - chunks[-1].start <= MAX_SEGMENT_S / 2
            chunks.append(_join(chunks.pop(), anchor) if is_adjacent else anchor)
            continue
        # Unmatched words may lie in the margins of their neighbours, so they are aligned together with those.
        letter_count = sum(len(word.text) for word in script[gap.first_word : gap.stop_word])
        is_crowded = gap.end - gap.start < letter_count * _MIN_SECONDS_PER_LETTER
        if chunks and gap.end - chunks[-1].start <= MAX_SEGMENT_S * (1 + 3 * is_crowded):
            gap = _join(chunks.pop(), gap)
        fits = is_crowded or anchor.end - gap.start <= MAX_SEGMENT_S
        chunks += [_join(gap, anchor)] if fits else [gap, anchor]
    return [chunk for chunk in chunks if chunk.first_word < chunk.stop_word]


def _join(first: _Chunk, second: _Chunk) -> _Chunk:
    return _Chunk(first.start, second.end, first.first_word, second.stop_word)


def align_samples(
    acoustic: AcousticModel,
    samples: np.ndarray,
    texts: Sequence[str],
    language: str,
    offset_s: float = 0.0,
    config: BoundaryConfig = BoundaryConfig(),  # noqa: B008 (frozen)
) -> list[AlignedWord] | None:
    """Align written words to 16 kHz samples that start at `offset_s`. None if there are too few frames for them."""
    units, frame_s = acoustic.units, acoustic.frame_s
    orthography = get_orthography(language)
    readings = [list_spellable_readings(orthography.remove_annotations(text), units, language) for text in texts]
    decoder = _build_decoder(units, frame_s, readings)
    if isinstance(acoustic, Adaptable):
        acoustic = acoustic.adapted(
            [samples], lambda scores: next((path.frame_units for path in decoder.find_paths(scores)), np.zeros(0, int))
        )
    log_probs = merge_tags_into_blank(_compute_windowed_log_probs(acoustic, samples), units)
    if not (paths := decoder.find_paths(log_probs)):
        return None
    spans, confidences = zip(*_group_by_written_word(paths[0], decoder, log_probs), strict=True)
    if isinstance(units, HmmUnits):
        phones = [_read_hmm_phones(units, paths[0], span, frame_s) for span in spans]
    else:
        spikes = [_read_spikes(units, paths[0], span, frame_s, orthography) for span in spans]
        times = locate_letters(samples, spikes, base_language(language), config)
        phones = [
            [
                Phone(letter, *span)
                for letter, span in zip((x for spike in word for x in spike.letters), own, strict=True)
            ]
            for word, own in zip(spikes, times, strict=True)
        ]
    placed = _place_phones(phones, offset_s, len(samples) / SAMPLE_RATE)
    return [
        AlignedWord(text, own[0].start, own[-1].end, confidence if ways else 0.0, own if ways else ())
        for text, own, confidence, ways in zip(texts, placed, confidences, readings, strict=True)
    ]


def _build_decoder(units: Units, frame_s: float, readings: Sequence[Sequence[tuple[str, ...]]]) -> Decoder:
    """A chain of the written words, each followed by a tag. Any sounds may stand for a word without readings."""
    builder = AutomatonBuilder()
    state = builder.entry(MAIN)
    for index, ways in enumerate(readings):
        following = builder.state()
        for end_state in [builder.chain(state, way) for way in ways] or [builder.arc(state, "")]:
            builder.arc(end_state, SemanticTag("value", str(index)), following)
        state = following
    builder.finish(state)
    return Decoder(units, frame_s, builder.build(), options=_SEARCH)


def _compute_windowed_log_probs(acoustic: AcousticModel, samples: np.ndarray) -> np.ndarray:
    """Encoders take MAX_SEGMENT_S at once. Each window gives exactly its share of frames, so times do not drift."""
    frames_per_window = int(MAX_SEGMENT_S / acoustic.frame_s)
    step = round(frames_per_window * acoustic.frame_s * SAMPLE_RATE)
    parts = [acoustic.compute_log_probs(samples[first : first + step]) for first in range(0, len(samples), step)]
    padding = ((0, frames_per_window), (0, 0))
    return np.concatenate([*(np.pad(part, padding, "edge")[:frames_per_window] for part in parts[:-1]), parts[-1]])


def _group_by_written_word(path: Path, decoder: Decoder, log_probs: np.ndarray) -> Iterator[tuple[range, float]]:
    """Each written word's frames and confidence. A number is several spoken words."""
    words = iter(decoder.read(path, log_probs).words)
    spoken: list[tuple[tuple[int, int], float]] = []
    last_frame = 0
    for token, span in zip(path.tokens, path.spans, strict=True):
        if isinstance(token, str):
            spoken.append((span or (last_frame, last_frame), next(words).confidence))
            last_frame = spoken[-1][0][1]
        else:
            first_frame = spoken[0][0][0] if spoken else last_frame
            yield range(first_frame, last_frame), sum(confidence for _, confidence in spoken) / max(len(spoken), 1)
            spoken = []


def _read_hmm_phones(units: HmmUnits, path: Path, frames: range, frame_s: float) -> list[Phone]:
    spans = units.phone_spans(path.frame_units[frames.start : frames.stop]) or [("", 0, len(frames))]
    return [
        Phone(name, (frames.start + first) * frame_s, (frames.start + stop) * frame_s) for name, first, stop in spans
    ]


def _read_spikes(units: Units, path: Path, frames: range, frame_s: float, orthography: Orthography) -> list[Spike]:
    """The units of a word, with its letters. A digraph, or a letter with a tone mark, belongs to its first unit."""
    runs = [list(run) for _, run in groupby(frames, key=path.frame_units.__getitem__)]
    symbols = [
        (symbol, run) for run in runs for symbol in (units.topology.pieces[path.frame_units[run[0]]] or "").strip()
    ]
    spelling, position = "".join(symbol for symbol, _ in symbols), 0
    spikes: list[Spike] = []
    for letter in orthography.split_phones(spelling):
        decomposed = unicodedata.normalize("NFD", letter)
        first = max(spelling.find(decomposed[0], position), position)
        position = min(first + len(decomposed), len(symbols))
        start, end = symbols[min(first, position - 1)][1][0] * frame_s, (symbols[position - 1][1][-1] + 1) * frame_s
        if spikes and start < spikes[-1].end:
            spikes[-1] = Spike([*spikes[-1].letters, letter], spikes[-1].start, end)
        else:
            spikes.append(Spike([letter], start, end))
    return spikes or [Spike(["'"], frames.start * frame_s, frames.stop * frame_s)]


def _place_phones(words: Sequence[Sequence[Phone]], offset_s: float, duration_s: float) -> list[tuple[Phone, ...]]:
    """Shift the phones by `offset_s`, keep them inside the samples, and give each a duration."""
    times = np.array([phone[1:] for word in words for phone in word])
    reserved = np.arange(len(times))[:, None] * _MIN_PHONE_S + [0, _MIN_PHONE_S]
    slack = np.maximum.accumulate((times - reserved).ravel()).clip(0, max(duration_s - reserved[-1, 1], 0))
    spans = iter((slack.reshape(-1, 2) + reserved + offset_s).round(3).tolist())
    return [tuple(Phone(phone.name, *next(spans)) for phone in word) for word in words]
