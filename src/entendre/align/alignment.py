"""Two passes over a recording: the first anchors it to the text, the second matches it word by word."""

from __future__ import annotations

import tempfile
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import IO, TYPE_CHECKING

import numpy as np

from entendre.acoustic.base import AcousticModel, Units
from entendre.acoustic.ctc import CtcUnits
from entendre.align.anchors import find_anchors
from entendre.align.cuts import loudness
from entendre.align.matching import Matcher, ScoredBurst, WordAlignment
from entendre.align.script import WrittenWord
from entendre.align.stretches import AlignedSegment, find_stretches
from entendre.audio.read import ignore_damage, read_blocks
from entendre.audio.segment import segment_speech
from entendre.io.files import PathLike
from entendre.lm import estimate
from entendre.runtime.progress import track, working
from entendre.search.decoder import Decoder
from entendre.search.options import SearchOptions
from entendre.text.normalise import normalise_text

if TYPE_CHECKING:
    from entendre.model.model import Model

_IMPOSSIBLE = -1e4  # a score that still fits in half precision
_REACH = 40  # a burst is matched against the words within this many of its anchors and of the nearest ones outside it


@dataclass(frozen=True)
class Alignment:
    script: Sequence[WrittenWord]
    sounds: Sequence[WordAlignment]  # all the speech, matched or not
    stretches: Sequence[AlignedSegment]

    def unmatched_text(self) -> list[list[WrittenWord]]:
        """The runs of words that are in no stretch."""
        matched = {index for stretch in self.stretches for index in stretch.indices}
        runs = groupby(enumerate(self.script), key=lambda item: item[0] in matched)
        return [[word for _, word in run] for is_matched, run in runs if not is_matched]

    def unmatched_speech(self) -> list[tuple[float, float]]:
        """The start and end of each run of speech that is in no stretch."""
        matched = {sound for stretch in self.stretches for sound in stretch.sounds}
        runs = [list(run) for is_matched, run in groupby(self.sounds, key=matched.__contains__) if not is_matched]
        return [(run[0].cut_before, run[-1].cut_after) for run in runs]


def align(
    model: Model, audio: PathLike, script: Sequence[WrittenWord], start: float = 0.0, end: float | None = None
) -> Alignment:
    """Only the model's acoustic part is used, and not its domain or its language model."""
    acoustic = model.acoustic
    bursts = scored_bursts(acoustic, audio, start, end)
    return align_scores(bursts, acoustic.units, acoustic.frame_s, script, model.settings.language)


def scored_bursts(
    acoustic: AcousticModel, audio: PathLike, start: float = 0.0, end: float | None = None
) -> Iterator[ScoredBurst]:
    for burst in segment_speech(read_blocks(audio, start, end, on_damage=ignore_damage)):
        yield ScoredBurst(start + burst.start, acoustic.compute_log_probs(burst.samples), loudness(burst.samples))


def align_scores(
    bursts: Iterable[ScoredBurst], units: Units, frame_s: float, script: Sequence[WrittenWord], language: str
) -> Alignment:
    """`align` for bursts that are already scored. They wait on disk between the passes, so memory stays flat."""
    spoken = [normalise_text(word.text, language) for word in script]
    listener = _listener(units, frame_s, spoken)
    starts, heard = [], []
    with tempfile.TemporaryFile() as spool:
        with working("Listening to the recording"):
            for start, scores, levels in bursts:
                scores = merge_tags_into_blank(scores, units).clip(_IMPOSSIBLE).astype(np.float16)
                np.save(spool, scores)
                np.save(spool, levels)
                starts.append(start)
                heard.append(_letters(word.text for word in listener.decode(scores.astype(np.float32)).words))
        matcher = Matcher(units, frame_s, script, language)
        sounds = _match(matcher, spool, starts, _candidates(heard, [_letters(words) for words in spoken]))
    return Alignment(script, sounds, find_stretches(sounds, script))


def _listener(units: Units, frame_s: float, spoken: list[list[str]]) -> Decoder:
    """A greedy decoder. An HMM cannot spell freely, so it listens for the text's own words."""
    if isinstance(units, CtcUnits):
        return Decoder(units, frame_s)
    lm = estimate([[word for words in spoken for word in words]], order=3)
    return Decoder(units, frame_s, lm=lm, options=SearchOptions(beam=25, max_active=500, lm_weight=1))


def merge_tags_into_blank(scores: np.ndarray, units: Units) -> np.ndarray:
    """The text has no tags, so those that a network emits count as its blank."""
    if not isinstance(units, CtcUnits) or not units.tags:
        return scores
    silent = np.array([units.topology.blank, *(unit for mark in units.tags for unit in units.encode([mark]))])
    merged = scores.copy()
    merged[:, silent] = _IMPOSSIBLE
    merged[:, silent[0]] = np.logaddexp.reduce(scores[:, silent], axis=1)
    return merged


def _letters(words: Iterable[str]) -> str:
    return unicodedata.normalize("NFD", "".join(words))


def _candidates(heard: list[str], written: list[str]) -> Iterator[list[int]]:
    """For each burst, the indices of the words that it might say."""
    anchors = np.array(find_anchors("".join(heard), "".join(written)), np.int64).reshape(-1, 2)
    anchored_words = np.searchsorted(np.cumsum([len(letters) for letters in written]), anchors[:, 1], "right")
    words = [0, *anchored_words.tolist(), len(written)]
    bounds = np.searchsorted(anchors[:, 0], np.cumsum([0, *map(len, heard)])).tolist()
    for first, last in pairwise(bounds):
        near = {index for word in set(words[first : last + 2]) for index in range(word - _REACH, word + _REACH)}
        yield sorted(index for index in near if 0 <= index < len(written))


def _match(
    matcher: Matcher, spool: IO[bytes], starts: list[float], candidates: Iterable[list[int]]
) -> list[WordAlignment]:
    spool.seek(0)
    sounds: list[WordAlignment] = []
    expected = 0
    for start, near in track(zip(starts, candidates, strict=True), "Matching", len(starts)):
        found = matcher.match(ScoredBurst(start, np.load(spool).astype(np.float32), np.load(spool)), near, expected)
        expected = next((sound.index + 1 for sound in reversed(found) if sound.index is not None), expected)
        sounds += found
    return sounds
