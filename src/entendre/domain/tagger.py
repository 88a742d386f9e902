"""Running a trained text tagger: words in, intent and slots out. Training lives in `entendre.tagging`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from entendre.errors import InputError
from entendre.io.files import PathLike, read_text
from entendre.runtime.onnx import open_network
from entendre.text.normalise import normalise_text
from entendre.text.tags import Span

SETTINGS_FILE, NETWORK_FILE = "tagger.json", "tagger.onnx"
UNKNOWN = 1  # the id of a word or a character that training never saw; 0 pads a word's characters
WORD_LENGTH = 16  # characters; a longer word loses its middle
_CLEARLY_UNRELATED = 0.6  # below this probability, rejection is left to the model's threshold


class TaggerSettings(BaseModel):
    """tagger.json. Tag 0 is outside any slot; tags 2n + 1 and 2n + 2 begin and continue slot n."""

    model_config = ConfigDict(extra="forbid")

    version: Literal[1] = 1
    language: str | None  # words are put in this language's spoken form; None takes them as they are written
    words: list[str]
    characters: list[str]
    slots: list[str]
    intents: list[str]  # the network's intent 0 is unrelated text, and these follow
    values: dict[str, dict[str, Any]]  # slot, then the words heard, then what they mean

    @cached_property
    def _ids(self) -> list[dict[str, int]]:
        return [{key: id_ for id_, key in enumerate(keys, UNKNOWN + 1)} for keys in (self.words, self.characters)]

    def encode(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The network's inputs: word ids (words,) and character ids (words, WORD_LENGTH)."""
        word_ids, character_ids = self._ids
        spellings = np.zeros((len(words), WORD_LENGTH), np.int64)
        for spelling, word in zip(spellings, words, strict=True):
            kept = word if len(word) <= WORD_LENGTH else word[: WORD_LENGTH // 2] + word[-WORD_LENGTH // 2 :]
            spelling[: len(kept)] = [character_ids.get(character, UNKNOWN) for character in kept]
        return np.array([word_ids.get(word.lower(), UNKNOWN) for word in words], np.int64), spellings


class Concept(NamedTuple):
    span: Span
    confidence: float = 1.0


@dataclass(frozen=True)
class Tagging:
    """What a tagger found in one sentence."""

    concepts: Sequence[Concept] = ()
    intent: str | None = None
    confidence: float = 0.0  # of the intent

    @property
    def spans(self) -> list[Span]:
        return [concept.span for concept in self.concepts]


class Tagger:
    def __init__(self, folder: PathLike, threads: int | None = None) -> None:
        path = Path(folder) / SETTINGS_FILE
        try:
            self.settings = TaggerSettings.model_validate_json(read_text(path))
        except ValidationError as error:
            raise InputError(f"{path}: damaged, or from another version of Entendre; train it again") from error
        self._network = open_network(Path(folder) / NETWORK_FILE, threads)

    def tag(self, words: Sequence[str]) -> Tagging:
        """Tag one sentence. The spans count in `words`, even where one of them is read out as several."""
        language = self.settings.language
        readings = [normalise_text(word, language) if language else [word] for word in words]
        origins = [index for index, reading in enumerate(readings) for _ in reading]
        if not origins:
            return Tagging()
        ids, spellings = self.settings.encode([word for reading in readings for word in reading])
        inputs = {port.name: x[None] for port, x in zip(self._network.get_inputs(), (ids, spellings), strict=True)}
        emissions, intents, transitions = self._network.run(None, inputs)
        unrelated, *shares = intents[0].tolist()
        if shares and unrelated > _CLEARLY_UNRELATED:
            return Tagging()
        confidence, intent = max(zip(shares, self.settings.intents, strict=True), default=(0.0, None))
        concepts: list[Concept] = []
        for (name, start, end), probability in self._concepts(emissions[0], transitions):
            start, end = max(origins[start], concepts[-1].span.end if concepts else 0), origins[end - 1] + 1
            if start < end:
                concepts.append(Concept(Span(name, start, end), probability))
        return Tagging(concepts, intent, confidence)

    def _concepts(self, emissions: np.ndarray, transitions: np.ndarray) -> list[Concept]:
        tags = best_tags(emissions, transitions)
        probabilities = tag_probabilities(emissions, transitions)[np.arange(len(tags)), tags]
        concepts = []
        for start in (index for index, tag in enumerate(tags) if tag % 2):
            end = start + 1
            while end < len(tags) and tags[end] == tags[start] + 1:
                end += 1
            span = Span(self.settings.slots[tags[start] // 2], start, end)
            concepts.append(Concept(span, float(probabilities[start:end].min())))
        return concepts

    def get_value(self, slot_name: str, heard: str) -> Any:
        """The value that the examples give these words in this slot, or else the words."""
        key = " ".join(normalise_text(heard, self.settings.language)) if self.settings.language else heard
        return self.settings.values.get(slot_name, {}).get(key, heard)


def best_tags(emissions: np.ndarray, transitions: np.ndarray) -> list[int]:
    """Viterbi over natural log scores (words, tags) and (from, to). A sentence starts as if after tag 0."""
    best, pointers = transitions[0] + emissions[0], []
    for scores in emissions[1:]:
        candidates = best[:, None] + transitions
        pointers.append(candidates.argmax(axis=0))
        best = candidates.max(axis=0) + scores
    tags = [int(best.argmax())]
    for previous in reversed(pointers):
        tags.append(int(previous[tags[-1]]))
    return tags[::-1]


def tag_probabilities(emissions: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Each tag's probability at each word, by forward-backward with rescaling at every step."""
    likelihoods = np.exp(emissions - emissions.max(axis=1, keepdims=True), dtype=np.float64)
    moves = np.exp(transitions, dtype=np.float64)
    forward, backward = moves[0] * likelihoods, np.ones_like(likelihoods)
    for step in range(1, len(emissions)):
        forward[step] = forward[step - 1] / forward[step - 1].sum() @ moves * likelihoods[step]
        backward[-step - 1] = moves @ (likelihoods[-step] * backward[-step] / backward[-step].sum())
    joint = forward * backward
    return joint / joint.sum(axis=1, keepdims=True)
