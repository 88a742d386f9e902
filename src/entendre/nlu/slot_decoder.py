"""Decoding a slot from its own frames, under the automaton of its list or type."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from entendre.automaton import Automaton
from entendre.domain.replacements import Replacement
from entendre.nlu.component import ComponentContext
from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.hypothesis import SlotSpan
from entendre.nlu.paths import compute_posteriors, read_hypothesis
from entendre.nlu.search_space import SearchSpace
from entendre.nlu.verification import Verifier
from entendre.records import Word
from entendre.search.decoder import Decoder
from entendre.text.locale import get_locale
from entendre.text.phrases import find_phrases

_COMPETITOR_COUNT = 4
_TEMPERATURE = 1.5  # best-path scores overstate the odds between values
_MIN_ANSWER_SUPPORT = 0.5
_MARGIN_S = 0.16  # of the pause on each side of a slot, where the transcript may have dropped a faint sound


class SlotReading(NamedTuple):
    """One value for a slot's frames. The slot's confidence is its posterior among the values of the list."""

    slot: SlotSpan
    words: tuple[Word, ...]  # with any fillers
    support: float  # the probability that the audio holds this value, as opposed to an unlisted one


@dataclass(frozen=True)
class SlotDecoder:
    all_types: SearchSpace
    verifier: Verifier

    @classmethod
    def create(cls, automaton: Automaton, context: ComponentContext) -> SlotDecoder:
        return cls(SearchSpace.create(context, lambda: automaton), Verifier(context.language, context.calibration))

    def replace_nonterminals(self, replacements: Sequence[Replacement]) -> SlotDecoder:
        return replace(self, all_types=self.all_types.replace_nonterminals(replacements))

    def decode_slot(
        self, output: EncoderOutput, words: Sequence[Word], start: int, end: int, name: str, types: Sequence[int]
    ) -> list[SlotReading]:
        """The listed values that fit the frames of `words[start:end]`, best first."""
        margin_s = 0.0 if output.is_exact else _MARGIN_S
        start_s = max((words[start].start or 0) - margin_s, (words[start - 1].end or 0) if start else 0)
        following_s = (words[end].start or 0) if end < len(words) else output.duration_s
        selected = output.select(start_s, min((words[end - 1].end or 0) + margin_s, following_s))
        space = SearchSpace(partial(self._restrict_types, {str(index) for index in types}))
        paths = space.find_paths(selected, 1 if output.is_exact else _COMPETITOR_COUNT, by_meaning=True)
        decoder = space.get_decoder(output.is_exact)
        readings: dict[str, SlotReading] = {}
        for path, posterior in zip(paths, compute_posteriors(paths, _TEMPERATURE) if paths else (), strict=True):
            hypothesis = replace(read_hypothesis(decoder, path, selected.log_probs), is_forced=True)
            if not hypothesis.slots or not (slot := hypothesis.slots[-1]).words:
                continue
            # Competitors with the same words are an ambiguity of the list, not uncertainty about the speech.
            if hypothesis.text in readings:
                continue
            shift = partial(_shift_words, seconds=selected.start_s - output.start_s)
            readings[hypothesis.text] = SlotReading(
                SlotSpan(name, shift(slot.words), slot.tags, float(posterior)),
                shift(hypothesis.words),
                self.verifier.verify(hypothesis, selected).probability,
            )
        total = sum(reading.slot.confidence for reading in readings.values())
        return [
            own._replace(slot=replace(own.slot, confidence=own.slot.confidence / total)) for own in readings.values()
        ]

    def decode_answer(self, output: EncoderOutput, name: str, types: Sequence[int]) -> SlotSpan | None:
        """The value that the whole of `output` says, after any article or correction marker."""
        words, locale = output.transcript, get_locale(self.verifier.language)
        start = 0
        for first, last in find_phrases([word.text for word in words], locale.articles + locale.correction_markers):
            start = last if first == start and last < len(words) else start
        for first in dict.fromkeys([0, start]) if words else ():
            readings = self.decode_slot(output, words, first, len(words), name, types)
            if readings and readings[0].support >= _MIN_ANSWER_SUPPORT:
                return replace(readings[0].slot, confidence=min(readings[0].slot.confidence, readings[0].support))
        return None

    def _restrict_types(self, tag_names: set[str], is_typed: bool) -> Decoder:
        return self.all_types.get_decoder(is_typed).with_bonuses(
            lambda tag: -np.inf if tag.kind == "open" and tag.name.isdecimal() and tag.name not in tag_names else 0.0
        )


def _shift_words(words: Sequence[Word], seconds: float) -> tuple[Word, ...]:
    return tuple(word.shifted(seconds) for word in words)
