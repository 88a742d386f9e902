"""From class probabilities and filled slots to hypotheses."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from entendre.domain.context import ContextCondition
from entendre.domain.replacements import make_value_tag
from entendre.nlu.hypothesis import Hypothesis, SlotSpan
from entendre.nlu.statistical.hard_negatives import build_carrier
from entendre.nlu.statistical.model import IntentClass
from entendre.nlu.statistical.slot_filler import FilledSlot, SlotFiller
from entendre.search.path import join_words
from entendre.text.locale import get_locale
from entendre.text.tags import Span

_MIN_INTENT_PROBABILITY = 0.1  # under it, a rejected hypothesis has no intent and may have any slot
_MISSING_SLOT_ODDS = 0.25  # multiplies a command's odds, for each slot that it lacks and all of its examples have
_HARD_NEGATIVE_FACTOR = 0.01  # multiplies the confidence
_MIN_OPPOSITE_SHARE = 0.01  # of the best class's probability, for the class of its antonym to take its place


@dataclass(frozen=True)
class HypothesisBuilder:
    filler: SlotFiller
    probabilities: np.ndarray  # of the model's classes
    threshold: float  # a hypothesis gets a rejection reason only if its confidence is under it
    allowed_intents: Collection[str] | None
    caller_context: Mapping[str, Any]

    @cached_property
    def _ranking(self) -> list[tuple[IntentClass, float]]:
        ranked = np.argsort(-self.probabilities, kind="stable")
        return [(self.filler.model.classes[index], float(self.probabilities[index])) for index in ranked]

    def build_best(self) -> Hypothesis:
        best, probability = self._ranking[0]
        fallback = next(
            (pair for pair in self._ranking if self._is_allowed(pair[0]) and pair[1] >= self.threshold), None
        )
        if not best.intent:
            answer = self._build_answer(probability if probability >= _MIN_INTENT_PROBABILITY else None)
            if (answer.slots and not answer.rejection_reason) or not fallback:
                return answer
        if fallback and not self._is_allowed(best):
            best, probability = fallback
        confidence = sum(own for other, own in self._ranking if _are_compatible(best, other))
        if confidence < min(_MIN_INTENT_PROBABILITY, self.threshold):
            return self._build_answer(None)
        return self._build_command(best, probability, confidence)

    def list_alternatives(self, count: int) -> list[Hypothesis]:
        """The likeliest intents with their slots, and for each the variants in which one slot has another value."""
        hypotheses = []
        for intent_class, probability in [pair for pair in self._ranking if self._is_allowed(pair[0])][:count]:
            filled = [own for own in self.filler.fill_slots(intent_class) if own.readings]
            variants = [filled] + [
                [*filled[:position], slot._replace(readings=[reading]), *filled[position + 1 :]]
                for position, slot in enumerate(filled)
                for reading in slot.readings[1:]
            ]
            for variant in variants:
                posteriors = (own.readings[0].slot.confidence for own in variant if own.readings[0].slot.tags)
                hypothesis = assemble_hypothesis(self.filler, intent_class, variant, 1.0)
                hypotheses.append(replace(hypothesis, confidence=probability * prod(posteriors)))
        hypotheses = sorted(hypotheses, key=lambda own: -own.confidence)[:count]
        total = sum(own.confidence for own in hypotheses) or 1.0
        return [replace(own, confidence=own.confidence / total) for own in hypotheses]

    def _is_allowed(self, intent_class: IntentClass) -> bool:
        intent = intent_class.intent
        return bool(intent) and (self.allowed_intents is None or intent in self.allowed_intents)

    def _build_command(self, best: IntentClass, probability: float, confidence: float) -> Hypothesis:
        filler, language = self.filler, self.filler.language
        filled = filler.fill_slots(best)
        carrier = build_carrier(filler.tokens, [own.span for own in filled if own.readings])
        cause = None
        if opposite := best.usage.find_opposite(carrier, language):
            side, phrase = opposite
            plausible = (pair for pair in self._ranking if pair[1] >= _MIN_OPPOSITE_SHARE * probability)
            if rival := next((pair for pair in plausible if _is_reversal(best, pair[0], side)), None):
                best, confidence = rival[0], min(confidence + rival[1], 1.0)
                filled = filler.fill_slots(best)
            else:
                cause = f"opposite action: {phrase!r} contradicts the examples"
        cause = cause or best.usage.find_foreign_speech_act(carrier, language) or self._find_conflict(filled)
        missing_slots = set(best.usual_slots) - {own.span.name for own in filled}
        cause = cause or self._find_unexplained_word(filled, missing_slots - best.typical_values.keys())
        weight = confidence * _MISSING_SLOT_ODDS ** len(missing_slots)
        confidence = weight / (weight + max(1 - confidence, 0)) * (_HARD_NEGATIVE_FACTOR if cause else 1)
        cause = cause if confidence < self.threshold else None
        condition = ContextCondition.from_json(best.condition)
        if unmet_key := condition.find_unmet_key(self.caller_context):
            cause = cause or f"unmet context: the sentence requires a matching {unmet_key!r} in the option `context`"
        else:
            context_slots = {slot: self.caller_context[key] for key, slot in condition.slots.items()}
            best = best.model_copy(update={"fixed_slots": context_slots | best.fixed_slots})
        hypothesis = assemble_hypothesis(filler, best, filled, confidence)
        return self._reject(hypothesis, cause or self._find_unlisted_value(filled))

    def _build_answer(self, confidence: float | None) -> Hypothesis:
        """A hypothesis with slots only. `confidence` is None if the utterance is unlike the answers in the examples."""
        answer = IntentClass(intent=None, slots=[own.slot for own in self.filler.model.lexicon.types])
        filled = self.filler.fill_slots(answer)
        hypothesis = assemble_hypothesis(self.filler, answer, filled, confidence or 0.0)
        cause = self._find_unlisted_value(filled)
        if confidence is not None and (hypothesis.slots or cause):
            return self._reject(hypothesis, cause)
        return replace(hypothesis, confidence=0.0, rejection_reason="out of scope: unlike the examples of any intent")

    def _find_conflict(self, filled: Sequence[FilledSlot]) -> str | None:
        """Two listed values for a slot that takes one, unless a conjunction or a correction marker is between them."""
        filler, locale = self.filler, get_locale(self.filler.language)
        listed = [own for own in filled if own.readings and own.readings[0].slot.tags]
        latest: dict[str, Span] = {}
        for span, _, _ in listed:
            earlier, latest[span.name] = latest.get(span.name), span
            if earlier and span.name not in filler.model.repeatable_slots:
                gap = f" {' '.join(filler.tokens[earlier.end : span.start])} "
                first, second = filler.format_span(earlier), filler.format_span(span)
                if first != second and not any(
                    f" {own} " in gap for own in locale.conjunctions + locale.correction_markers
                ):
                    return f"conflicting values: {first!r} and {second!r} for the slot {span.name!r}"
        return None

    def _find_unexplained_word(self, filled: Sequence[FilledSlot], missing_slots: Collection[str]) -> str | None:
        """Where a listed slot is missing, an unfamiliar word may be its unlisted value, which the tagger overlooked."""
        inside = {index for own in filled for index in range(own.span.start, own.span.end)}
        outside = (word for index, word in enumerate(self.filler.tokens) if index not in inside)
        vocabulary = self.filler.model.classifier.featuriser.ngram_indices
        word = next((word for word in outside if word not in vocabulary), None)
        if word and missing_slots:
            return f"missing slot: no value of {min(missing_slots)!r} was found, and no example has the word {word!r}"
        return None

    def _find_unlisted_value(self, filled: Sequence[FilledSlot]) -> str | None:
        for span, probability, readings in filled:
            if not readings and 1 - probability < self.threshold:
                return f"unlisted value: {self.filler.format_span(span)!r} is not a value of the slot {span.name!r}"
        return None

    def _reject(self, hypothesis: Hypothesis, cause: str | None) -> Hypothesis:
        nearest = f"nearest command: {hypothesis.intent or 'no intent'}, {join_words(self.filler.words)!r}"
        return replace(hypothesis, rejection_reason=cause and f"{cause}; {nearest}")


def assemble_hypothesis(
    filler: SlotFiller, intent_class: IntentClass, filled: Sequence[FilledSlot], confidence: float
) -> Hypothesis:
    """Each decoded slot's words replace the transcript's. An unlisted value is left out, and lowers the confidence."""
    words, slots = list(filler.words), []
    for span, probability, readings in reversed(filled):
        if not readings:
            confidence = min(confidence, 1 - probability)
            continue
        slot, slot_words, _ = readings[0]
        start, end = filler.get_word_range(span)
        first_word = type(words[start])(**vars(slot_words[0]))  # stays attached to an elided article before it
        words[start:end] = [first_word, *slot_words[1:]]
        slots.append(replace(slot, confidence=slot.confidence * probability))
        confidence = min(confidence, slot.confidence)
    slots.reverse()
    spoken_names = {slot.name for slot in slots}
    slots += [
        SlotSpan(name, tags=(make_value_tag(value),))
        for name, value in intent_class.fixed_slots.items()
        if name not in spoken_names
    ]
    return Hypothesis(tuple(words), intent_class.intent, tuple(slots), confidence, response=intent_class.response)


def _are_compatible(first: IntentClass, second: IntentClass) -> bool:
    """Whether two classes have one intent, and fix no slot to different values."""
    has_conflict = any(second.fixed_slots.get(name, value) != value for name, value in first.fixed_slots.items())
    return first.intent == second.intent and not has_conflict


def _is_reversal(first: IntentClass, second: IntentClass, side: str) -> bool:
    """Whether `second` can be the action of `first` in the direction that the antonym `side` names."""
    return bool(second.intent) and side in second.usage.dominant_polarities and set(first.slots) == set(second.slots)
