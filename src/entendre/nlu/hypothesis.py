"""What NLU components propose, before value normalisation and verification."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

from entendre.nlu.encoder_output import EncoderOutput
from entendre.records import Result, Word
from entendre.search.path import Path, join_words
from entendre.text.tags import SemanticTag


@dataclass(frozen=True)
class SlotSpan:
    """A slot's words. `nlu.values` turns it into a `Slot`."""

    name: str
    words: tuple[Word, ...] = ()  # none for a slot that the domain fixes
    tags: tuple[SemanticTag, ...] = ()  # the tags inside the slot that state its value
    confidence: float = 1.0  # the component's own, before verification

    @property
    def meaning(self) -> Hashable:
        """Equal for two spans that give one slot one value."""
        is_listed = any(tag.kind == "value" for tag in self.tags)
        return self.name, self.tags, () if is_listed else tuple(word.text for word in self.words)


@dataclass(frozen=True)
class Hypothesis:
    words: tuple[Word, ...]
    intent: str | None = None
    slots: tuple[SlotSpan, ...] = ()
    confidence: float = 1.0  # the component's own, before verification
    path: Path | None = None  # if a search found it
    is_forced: bool = False  # a grammar chose some of `words`, so verification compares them with the audio
    decoder_probability: float | None = None  # by the acoustic model's own decoder; it replaces verification's
    rejection_reason: str | None = None  # set by a component that rejects its own hypothesis
    response: str | None = None  # the sentence's response template

    @property
    def meaning(self) -> Hashable:
        return self.intent, tuple(slot.meaning for slot in self.slots)

    @property
    def text(self) -> str:
        return join_words(self.words)


@dataclass(frozen=True)
class Interpretation:
    """The pipeline's outcome for one encoder output."""

    result: Result
    encoder_output: EncoderOutput
    hypothesis: Hypothesis | None = None  # what `result` accepts or rejects
    intent_probabilities: dict[str, float] = field(default_factory=dict)  # where a classifier ran
    is_repaired: bool = False  # `hypothesis` is of the words that remain after a correction


@dataclass
class Utterance:
    """What the components share for one stretch of input, like spaCy's Doc."""

    encoder_output: EncoderOutput
    # What the previous component that proposed anything found, best first.
    hypotheses: list[Hypothesis] = field(default_factory=list)
    threshold: float = 0.5  # of the call; a component that rejects its own hypothesis respects it
    intent_probabilities: dict[str, float] = field(default_factory=dict)

    @property
    def words(self) -> tuple[Word, ...]:
        """The best open-vocabulary transcript so far."""
        unforced = (hypothesis.words for hypothesis in self.hypotheses if not hypothesis.is_forced)
        return next(unforced, None) or self.encoder_output.transcript


def compute_mean_confidence(words: tuple[Word, ...]) -> float:
    return sum(word.confidence for word in words) / len(words) if words else 0.0
