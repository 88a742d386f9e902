"""The NLU component around a text tagger that was trained from scratch."""

from __future__ import annotations

import json
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from entendre.domain.tagger import NETWORK_FILE, SETTINGS_FILE, Concept, Tagger
from entendre.nlu.component import ComponentContext, DomainSources, NluComponent
from entendre.nlu.hypothesis import Hypothesis, SlotSpan, Utterance, compute_mean_confidence
from entendre.nlu.schema import DomainSchema
from entendre.records import Word
from entendre.text.tags import SemanticTag


@dataclass(frozen=True)
class TaggerComponent(NluComponent):
    tagger: Tagger
    directory: Path
    schema: DomainSchema
    temporary_directory: tempfile.TemporaryDirectory[str] | None = None  # holds a built tagger's files until `save`

    @classmethod
    def build(cls, sources: DomainSources, context: ComponentContext) -> Self | None:
        if not sources.train_tagger:
            return None
        temporary_directory = tempfile.TemporaryDirectory()
        directory = Path(temporary_directory.name)
        sources.train_tagger(directory)
        return cls(Tagger(directory), directory, DomainSchema.from_examples(sources.examples), temporary_directory)

    @classmethod
    def load(cls, directory: Path, settings: dict[str, Any], context: ComponentContext) -> Self:
        tagger = Tagger(directory, context.threads)
        return cls(tagger, directory, DomainSchema.from_names(tagger.settings.intents, tagger.settings.slots))

    def save(self, directory: Path) -> dict[str, Any]:
        for name in (SETTINGS_FILE, NETWORK_FILE):
            shutil.copyfile(self.directory / name, directory / name)
        return {}

    def get_schema(self) -> DomainSchema:
        return self.schema

    def process(self, utterance: Utterance, hypothesis_count: int = 1) -> list[Hypothesis]:
        if hypothesis_count == 1:
            return [self.tag_words(utterance.words)]
        return [replace(self.tag_words(own.words), confidence=own.confidence) for own in utterance.hypotheses]

    def tag_words(self, words: tuple[Word, ...]) -> Hypothesis:
        tagging = self.tagger.tag([word.text for word in words])
        if not words or (tagging.intent is None and self.tagger.settings.intents):
            return Hypothesis(words, confidence=0.0, rejection_reason="out of scope: unlike the examples of any intent")
        slots = tuple(self._make_slot(concept, words) for concept in tagging.concepts)
        confidence = tagging.confidence if tagging.intent else compute_mean_confidence(words)
        return Hypothesis(words, tagging.intent, slots, confidence)

    def _make_slot(self, concept: Concept, sentence: tuple[Word, ...]) -> SlotSpan:
        name, start, end = concept.span
        words = sentence[start:end]
        value = self.tagger.get_value(name, " ".join(word.text for word in words))
        tags = (SemanticTag("value", json.dumps(value)),)
        return SlotSpan(name, words, tags, concept.confidence * compute_mean_confidence(words))
