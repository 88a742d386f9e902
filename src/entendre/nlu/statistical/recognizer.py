"""The NLU component for any wording: an intent classifier, a slot tagger, and a grammar inside each listed slot."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from entendre.automaton import Automaton
from entendre.domain.replacements import compile_list, list_parts
from entendre.nlu.component import ComponentContext, DomainSources, NluComponent
from entendre.nlu.hypothesis import Hypothesis, SlotSpan, Utterance
from entendre.nlu.options import RequestOptions
from entendre.nlu.schema import DomainSchema
from entendre.nlu.slot_decoder import SlotDecoder
from entendre.nlu.statistical.hypothesis_builder import HypothesisBuilder, assemble_hypothesis
from entendre.nlu.statistical.model import IntentClass, StatisticalModel
from entendre.nlu.statistical.sentence import split_timed_words
from entendre.nlu.statistical.slot_filler import SlotFiller
from entendre.nlu.statistical.text_encoder import TextEmbedding, TextEncoder

_DIRECTORY = "statistical"
_CACHED_SENTENCES = 64  # a stream or a conversation interprets the same words several times
_MAX_DOUBTFUL_PROBABILITY = 0.8


@dataclass(frozen=True)
class StatisticalRecognizer(NluComponent):
    model: StatisticalModel
    slot_decoder: SlotDecoder
    language: str
    encode_sentence: Callable[[tuple[str, ...]], TextEmbedding]
    allowed_intents: Collection[str] | None = None
    caller_context: Mapping[str, Any] = field(default_factory=dict)

    accepted_options = frozenset({"lists"})

    @classmethod
    def create(cls, model: StatisticalModel, context: ComponentContext) -> Self:
        decoder = SlotDecoder.create(model.lexicon.automaton, context)
        return cls(model, decoder, context.language, _memoise_encoder(model.encoder))

    @classmethod
    def build(cls, sources: DomainSources, context: ComponentContext) -> Self | None:
        return cls.create(sources.statistical_model, context) if sources.statistical_model else None

    @classmethod
    def load(cls, directory: Path, settings: dict[str, Any], context: ComponentContext) -> Self:
        return cls.create(StatisticalModel.load(directory / _DIRECTORY, context.threads), context)

    def save(self, directory: Path) -> dict[str, Any]:
        self.model.save(directory / _DIRECTORY)
        return {}

    def get_schema(self) -> DomainSchema:
        schema = DomainSchema(lists=list(list_parts(self.model.lexicon.automaton)))
        for own in self.model.classes:
            names = [*own.slots, *own.fixed_slots]
            intents = {own.intent: names} if own.intent else {}
            schema = schema.merge(DomainSchema(intents=intents, slots={name: [] for name in names}))
        for slot_type in self.model.lexicon.types:
            closed_lists = [name for name in slot_type.lists if name not in slot_type.wildcard_lists]
            schema = schema.merge(DomainSchema(slots={slot_type.slot: closed_lists}))
        return schema

    def get_automaton(self) -> Automaton:
        return self.model.lexicon.automaton

    def map_automaton(self, transform: Callable[[Automaton], Automaton], context: ComponentContext) -> Self:
        previous = self.model.lexicon
        lexicon = previous.create(transform(previous.automaton), previous.types, previous.example_values)
        return self.create(replace(self.model, lexicon=lexicon), context)

    def configure(self, options: RequestOptions) -> Self:
        nonterminals = list_parts(self.model.lexicon.automaton)
        replacements = [
            replacement
            for name, values in (options.lists or {}).items()
            if name in nonterminals
            for replacement in compile_list(name, values, nonterminals[name], self.language)
        ]
        return replace(
            self,
            model=replace(self.model, lexicon=self.model.lexicon.replace_nonterminals(replacements)),
            slot_decoder=self.slot_decoder.replace_nonterminals(replacements),
            allowed_intents=options.intents,
            caller_context=self.caller_context if options.context is None else options.context,
        )

    def process(self, utterance: Utterance, hypothesis_count: int = 1) -> list[Hypothesis]:
        """A rejected hypothesis keeps its slots, and `utterance.intent_probabilities` is always filled in."""
        if not (filler := self._create_slot_filler(utterance)):
            return []
        classes, probabilities = self.model.classes, self._classify_intent(filler)
        utterance.intent_probabilities = {
            intent: float(probabilities[[own.intent == intent for own in classes]].sum())
            for intent in dict.fromkeys(own.intent for own in classes)
            if intent
        }
        builder = HypothesisBuilder(
            filler, probabilities, utterance.threshold, self.allowed_intents, self.caller_context
        )
        return builder.list_alternatives(hypothesis_count) if hypothesis_count > 1 else [builder.build_best()]

    def find_slots(self, utterance: Utterance, names: Collection[str], intent: str | None = None) -> list[SlotSpan]:
        if not (filler := self._create_slot_filler(utterance)):
            return []
        filled = filler.fill_slots(IntentClass(intent=intent, slots=list(names)))
        return list(assemble_hypothesis(filler, IntentClass(intent=None), filled, 1.0).slots)

    def read_answer(self, utterance: Utterance, name: str, intent: str | None) -> SlotSpan | None:
        types = self.model.lexicon.find_types(name, intent)
        answer = self.slot_decoder.decode_answer(utterance.encoder_output, name, types)
        filler = None if answer else self._create_slot_filler(utterance)
        return filler.find_isolated_value(name, types) if filler else answer

    def _create_slot_filler(self, utterance: Utterance) -> SlotFiller | None:
        words, token_indices = split_timed_words(utterance.words, self.language)
        if not token_indices:
            return None
        embeddings = self.encode_sentence(tuple(words[index].text for index in token_indices)).words
        output = utterance.encoder_output
        return SlotFiller(self.model, self.slot_decoder, self.language, output, words, token_indices, embeddings)

    def _classify_intent(self, filler: SlotFiller) -> np.ndarray:
        """The probability of each class.

        An unfamiliar value in an open slot dominates a sentence's embedding. So a doubtful sentence is classified
        again with familiar values in its place, and the two results are averaged.
        """
        probabilities = self._compute_probabilities(filler.tokens)
        best = self.model.classes[int(probabilities.argmax())]
        if not best.typical_values or probabilities.max() > _MAX_DOUBTFUL_PROBABILITY:
            return probabilities
        tokens = list(filler.tokens)
        for (name, start, end), _, _ in reversed(filler.fill_slots(best)):
            tokens[start:end] = best.typical_values.get(name, tokens[start:end])
        return (probabilities + self._compute_probabilities(tokens)) / 2

    def _compute_probabilities(self, tokens: Sequence[str]) -> np.ndarray:
        return self.model.classifier.compute_probabilities(tokens, self.encode_sentence(tuple(tokens)).sentence)


def _memoise_encoder(encoder: TextEncoder) -> Callable[[tuple[str, ...]], TextEmbedding]:
    @lru_cache(_CACHED_SENTENCES)
    def encode_sentence(tokens: tuple[str, ...]) -> TextEmbedding:
        return encoder.encode([tokens])[0]

    return encode_sentence
