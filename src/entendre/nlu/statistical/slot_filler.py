"""Filling the slots of one utterance: the tagger finds the spans, and lists and types give the values."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from entendre.domain.replacements import make_value_tag
from entendre.errors import InputError
from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.hypothesis import SlotSpan, compute_mean_confidence
from entendre.nlu.slot_decoder import SlotDecoder, SlotReading
from entendre.nlu.statistical.model import IntentClass, StatisticalModel
from entendre.nlu.statistical.slot_lexicon import Matches
from entendre.nlu.statistical.slot_spans import SpanRefiner
from entendre.records import Word
from entendre.search.path import join_words
from entendre.text.builtin_types import TypeSpec, parse_value
from entendre.text.locale import get_locale
from entendre.text.tags import Span

_MIN_SUPPORT = 0.5
_MAX_CURRENCY_WORDS = 2  # between the units and the subunits: "dollars and"


class FilledSlot(NamedTuple):
    span: Span  # over the tokens
    probability: float  # the tagger's, that the span holds this slot
    readings: list[SlotReading]  # best first; none if the slot takes listed values only, and none of them was said


@dataclass(frozen=True)
class SlotFiller:
    model: StatisticalModel
    decoder: SlotDecoder
    language: str
    output: EncoderOutput
    words: Sequence[Word]
    token_indices: Sequence[int]  # in `words`
    embeddings: np.ndarray  # of the tokens

    @cached_property
    def tokens(self) -> list[str]:
        return [self.words[index].text for index in self.token_indices]

    @cached_property
    def _matches(self) -> Matches:
        return self.model.lexicon.find_matches(self.tokens)

    def fill_slots(self, intent_class: IntentClass) -> list[FilledSlot]:
        model, locale = self.model, get_locale(self.language)
        if not model.tagger or not intent_class.slots:
            return []
        tagging = model.tagger.tag(
            self.tokens, self.embeddings, self._matches, intent_class.slots, intent_class.usual_slots
        )
        types = {slot: model.lexicon.find_types(slot, intent_class.intent) for slot in tagging.probabilities}
        closed_slots = {slot for slot, own in types.items() if not any(map(model.lexicon.is_open, own))}
        separators = {*locale.conjunctions, *locale.correction_markers}
        carrier_words, is_answer = model.carrier_words.union(locale.slot_modifiers), not intent_class.intent
        refiner = SpanRefiner(
            self.tokens, self._matches, closed_slots, carrier_words, model.repeatable_slots, separators, is_answer
        )
        filled: list[FilledSlot] = []
        for span in refiner.refine_spans(tagging):
            if filled and span.start < filled[-1].span.end:
                continue
            probability = float(tagging.probabilities[span.name][span.start : span.end].mean())
            is_number = any("number" in model.lexicon.types[index].builtin_types for index in types[span.name])
            if is_number and (money := self._read_money(span, probability)):
                filled.append(money)
            else:
                readings = self._read_slot(span, types[span.name], span.name in closed_slots)
                filled.append(FilledSlot(span, probability, readings))
        return filled

    def find_isolated_value(self, name: str, types: list[int]) -> SlotSpan | None:
        """A value that the tagger may miss in a new wording: a match of several words that no other overlaps."""
        all_spans = set[tuple[int, int]]().union(*self._matches.values())
        for start, end in sorted(self._matches.get(name, ()), reverse=True):
            is_overlapped = any(
                first < end and start < last and (first < start or end < last) for first, last in all_spans
            )
            if end - start > 1 and not is_overlapped:
                readings = self.decoder.decode_slot(
                    self.output, self.words, *self.get_word_range(Span(name, start, end)), name, types
                )
                return readings[0].slot if readings else None
        return None

    def get_word_range(self, span: Span) -> tuple[int, int]:
        return self.token_indices[span.start], self.token_indices[span.end - 1] + 1

    def format_span(self, span: Span) -> str:
        return join_words([self.words[index] for index in self.token_indices[span.start : span.end]])

    def _read_money(self, span: Span, probability: float) -> FilledSlot | None:
        """The whole sum that a number begins, if it has subunits: 42.5 for "forty two dollars and fifty cents"."""
        matches = self._matches[span.name]
        units_end = max((end for start, end in matches if start == span.start), default=len(self.tokens))
        subunit_ends = [end for start, end in matches if 0 < start - units_end <= _MAX_CURRENCY_WORDS]
        for end in (min(max(subunit_ends) + 1, len(self.tokens)), max(subunit_ends)) if subunit_ends else ():
            with suppress(InputError):  # the language has no rules for money
                if money := parse_value(TypeSpec("money"), self.tokens[span.start : end], self.language):
                    whole = span._replace(end=end)
                    words = tuple(self.words[slice(*self.get_word_range(whole))])
                    tags = (make_value_tag(money["amount"]),)
                    slot = SlotSpan(span.name, words, tags, compute_mean_confidence(words))
                    return FilledSlot(whole, probability, [SlotReading(slot, words, 1.0)])
        return None

    def _read_slot(self, span: Span, types: list[int], is_closed: bool) -> list[SlotReading]:
        start, end = self.get_word_range(span)
        lexicon = self.model.lexicon
        phrase, known = " ".join(self.tokens[span.start : span.end]), lexicon.example_values.get(span.name, {})
        is_match = (span.start, span.end) in self._matches[span.name]
        if is_closed or (is_match and phrase not in known):
            readings = self.decoder.decode_slot(self.output, self.words, start, end, span.name, types)
            if readings and (is_match or readings[0].support >= _MIN_SUPPORT):
                return readings
            if is_closed:
                return []
        words = tuple(self.words[index] for index in self.token_indices[span.start : span.end])
        slot = SlotSpan(span.name, words, confidence=compute_mean_confidence(words))
        if phrase in known:
            slot = replace(slot, tags=(make_value_tag(known[phrase]),))
        return [SlotReading(slot, tuple(self.words[start:end]), 1.0)]
