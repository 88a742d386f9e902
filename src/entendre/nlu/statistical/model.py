"""A trained statistical model, and its files in a model directory."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from entendre.automaton import Automaton
from entendre.domain.slot_grammar import SlotType
from entendre.errors import InputError
from entendre.io.outputs import link_or_copy
from entendre.nlu.statistical.hard_negatives import UsageProfile
from entendre.nlu.statistical.intent_classifier import IntentClassifier
from entendre.nlu.statistical.slot_lexicon import SlotLexicon
from entendre.nlu.statistical.slot_tagger import SlotTagger
from entendre.nlu.statistical.text_encoder import ENCODER_FILE, TOKENIZER_FILE, TextEncoder

_SETTINGS_FILE, _CLASSIFIER_FILE, _TAGGER_FILE = "settings.json", "intents.safetensors", "slots.safetensors"


class IntentClass(BaseModel):
    """One output of the classifier. Templates that fix different slot values give an intent several."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    intent: str | None  # None for answers, which have slots only, and for background text
    fixed_slots: dict[str, Any] = {}
    condition: str = ""  # on the caller's context, as `ContextCondition.to_json` gives it
    response: str | None = None
    slots: list[str] = []
    usual_slots: list[str] = []  # those that all of its examples have
    typical_values: dict[str, list[str]] = {}  # the words that each open slot most often has in its sentences
    usage: UsageProfile = UsageProfile()


class _StoredSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    classes: list[IntentClass]
    ngrams: list[str]
    slots: list[str]
    indicators: list[str]
    slot_types: list[SlotType]
    example_values: dict[str, dict[str, Any]]
    carrier_words: list[str]
    repeatable_slots: list[str]


@dataclass(frozen=True)
class StatisticalModel:
    encoder: TextEncoder
    classes: list[IntentClass]
    classifier: IntentClassifier
    lexicon: SlotLexicon
    tagger: SlotTagger | None  # None if the domain has no slots
    carrier_words: frozenset[str]  # those that the examples have outside slots only
    repeatable_slots: frozenset[str]  # those that an example has twice

    def save(self, directory: Path) -> None:
        directory.mkdir()
        for name in (ENCODER_FILE, TOKENIZER_FILE):
            link_or_copy(self.encoder.directory / name, directory / name)
        self.lexicon.automaton.save(directory)
        for name, part in ((_CLASSIFIER_FILE, self.classifier), (_TAGGER_FILE, self.tagger)):
            if part:
                arrays = {key: np.ascontiguousarray(array) for key, array in part.to_arrays().items()}
                (directory / name).write_bytes(save(arrays))
        settings = _StoredSettings(
            classes=self.classes,
            ngrams=list(self.classifier.featuriser.ngram_indices),
            slots=list(self.tagger.slots) if self.tagger else [],
            indicators=list(self.tagger.featuriser.indicator_indices) if self.tagger else [],
            slot_types=list(self.lexicon.types),
            example_values={slot: dict(values) for slot, values in self.lexicon.example_values.items()},
            carrier_words=sorted(self.carrier_words),
            repeatable_slots=sorted(self.repeatable_slots),
        )
        (directory / _SETTINGS_FILE).write_text(settings.model_dump_json(), encoding="utf-8")

    @classmethod
    def load(cls, directory: Path, threads: int | None) -> StatisticalModel:
        try:
            settings = _StoredSettings.model_validate_json((directory / _SETTINGS_FILE).read_bytes())
            classifier = IntentClassifier.from_arrays(load_file(directory / _CLASSIFIER_FILE), settings.ngrams)
            tagger = None
            if settings.slots:
                arrays = load_file(directory / _TAGGER_FILE)
                tagger = SlotTagger.from_arrays(arrays, settings.slots, settings.indicators)
        except (ValidationError, SafetensorError, KeyError) as error:
            raise InputError(f"{directory}: damaged, or from another version; build the model again") from error
        return cls(
            TextEncoder(directory, threads),
            settings.classes,
            classifier,
            SlotLexicon.create(Automaton.load(directory), settings.slot_types, settings.example_values),
            tagger,
            frozenset(settings.carrier_words),
            frozenset(settings.repeatable_slots),
        )
