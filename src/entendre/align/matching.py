"""Which words of the text a burst of speech says, found by one search that can leave the text and come back.

The automaton is the transcript with a side state, in which any sounds can be read at a fixed cost per unit. Words that
fit the speech cost less than that and words that do not cost more, so the best path draws the line between them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from entendre.acoustic.base import Units
from entendre.acoustic.hmm.units import HmmUnits
from entendre.align.cuts import cuts
from entendre.align.script import WrittenWord
from entendre.automaton import MAIN, Automaton, AutomatonBuilder
from entendre.records import Word
from entendre.search.decoder import Decoder
from entendre.search.options import SearchOptions
from entendre.search.path import Path
from entendre.text.normalise import readings
from entendre.text.tags import SemanticTag

# Costs, in natural log, of leaving the text or of joining it.
_BETWEEN_SENTENCES, _INSIDE_A_SENTENCE = 2.0, 14.0
_UNSPELLABLE = 2.0  # of a word that the model has no units for, and that any sounds may stand for
_SEARCH = SearchOptions(beam=45, max_active=800, lm_weight=1, boundary_penalty=1)
# The cost of a unit outside the text, as a share of what an arbitrary unit costs. A weak model's scores are flat and
# a strong one's are steep, and no fixed cost suits both. An HMM's state lasts several frames, so it costs more.
_CTC_SHARE, _HMM_SHARE = 0.18, 1.3
_OUTSIDE = SemanticTag("value", "outside")


class ScoredBurst(NamedTuple):
    """Speech between two pauses."""

    start: float  # seconds
    scores: np.ndarray  # (frames, units)
    loudness: np.ndarray  # as `cuts.loudness` gives it


class Phone(NamedTuple):
    name: str
    start: float
    end: float


@dataclass(frozen=True)
class WordAlignment:
    """A word that was said. Times are seconds from the start of the recording."""

    index: int | None  # in the text; None for speech that the text leaves out
    start: float
    end: float
    confidence: float  # 0 for a word that the model cannot spell
    cut_before: float  # where a stretch that starts with this word starts
    cut_after: float
    phones: tuple[Phone, ...]  # from an HMM


def list_spellable_readings(written: str, units: Units, language: str) -> list[tuple[str, ...]]:
    return [way for way in readings(written, language) if way and all(map(units.spell, way))]


class Matcher:
    def __init__(self, units: Units, frame_s: float, script: Sequence[WrittenWord], language: str) -> None:
        self._units, self._frame_s, self._script, self._language = units, frame_s, script, language

    def match(self, burst: ScoredBurst, candidates: Sequence[int], expected: int) -> list[WordAlignment]:
        """The sounds of a burst. It may say any of the words in `candidates`, and likely `expected` first."""
        options = _SEARCH.model_copy(update={"unknown_penalty": self._outside_cost(burst.scores)})
        decoder = Decoder(self._units, self._frame_s, self._automaton(candidates, expected), options=options)
        paths = decoder.find_paths(burst.scores)
        if not paths:
            return []
        said = list(_by_mark(paths[0], decoder.read(paths[0], burst.scores).words))
        times = [(words[0].start or 0.0, words[-1].end or 0.0) for _, words in said]
        sounds = []
        for (index, words), span, cut in zip(said, times, cuts(times, burst.loudness), strict=True):
            checked = index is not None and self._readings(index)
            confidence = sum(word.confidence for word in words) / len(words) if checked else 0.0
            start, end, before, after = (burst.start + time for time in (*span, *cut))
            sounds.append(
                WordAlignment(index, start, end, confidence, before, after, self._phones(paths[0], span, start))
            )
        return sounds

    def _outside_cost(self, scores: np.ndarray) -> float:
        """An arbitrary unit is taken to cost what the median one does, in the frames that spell something."""
        spells = np.array([bool(piece and piece.strip()) for piece in self._units.topology.pieces])
        sounded = scores[spells[scores.argmax(axis=1)]][:, spells]
        arbitrary = float(np.mean(sounded.max(axis=1) - np.median(sounded, axis=1))) if len(sounded) else 0.0
        return arbitrary * (_HMM_SHARE if isinstance(self._units, HmmUnits) else _CTC_SHARE)

    def _automaton(self, candidates: Sequence[int], expected: int) -> Automaton:
        """Each word is followed by a mark that holds its index."""
        builder = AutomatonBuilder()
        entry, outside, end = builder.entry(MAIN), builder.state(), builder.state()
        builder.finish(end)
        builder.arc(entry, None, outside)
        builder.arc(builder.arc(outside, ""), _OUTSIDE, outside)
        builder.arc(outside, None, end)
        before = {index: builder.state() for index in sorted({*candidates, *(index + 1 for index in candidates)})}
        for index, state in before.items():
            cost = _BETWEEN_SENTENCES if index == 0 or self._script[index - 1].ends_sentence else _INSIDE_A_SENTENCE
            builder.arc(entry, None, state, 0.0 if index == expected else -cost)
            builder.arc(outside, None, state, -cost)
            builder.arc(state, None, outside, -cost)
            builder.arc(state, None, end, 0.0 if cost == _BETWEEN_SENTENCES else -_BETWEEN_SENTENCES)
        for index in candidates:
            said = [builder.chain(before[index], reading) for reading in self._readings(index)]
            for state in said or [builder.arc(before[index], "", weight=-_UNSPELLABLE)]:
                builder.arc(state, SemanticTag("value", str(index)), before[index + 1])
        return builder.build()

    def _readings(self, index: int) -> list[tuple[str, ...]]:
        return list_spellable_readings(self._script[index].text, self._units, self._language)

    def _phones(self, path: Path, span: tuple[float, float], start: float) -> tuple[Phone, ...]:
        """Those of the word that lies at `span` in its burst, and at `start` in the recording."""
        if not isinstance(self._units, HmmUnits):
            return ()
        first, last = (round(time / self._frame_s) for time in span)
        phones = self._units.phone_spans(path.frame_units[first:last])
        return tuple(Phone(name, start + a * self._frame_s, start + b * self._frame_s) for name, a, b in phones)


def _by_mark(path: Path, timed: Sequence[Word]) -> Iterator[tuple[int | None, list[Word]]]:
    """Each written word's index, with the words that were said for it: a number can take several."""
    words, said = iter(timed), []
    for token in path.tokens:
        if isinstance(token, str):
            said.append(next(words))
        elif said:
            yield None if token == _OUTSIDE else int(token.name), said
            said = []
