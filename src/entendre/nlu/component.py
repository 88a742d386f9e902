"""The protocol of NLU components. A new one subclasses `NluComponent` and gets a line in `registry`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict

from entendre.acoustic.base import Units
from entendre.automaton import Automaton
from entendre.nlu.hypothesis import Hypothesis, SlotSpan, Utterance
from entendre.nlu.options import RequestOptions
from entendre.nlu.schema import DomainSchema
from entendre.search.decoder import Decoder
from entendre.search.options import SearchOptions
from entendre.text.tags import Token

if TYPE_CHECKING:
    from entendre.lm import NgramModel
    from entendre.nlu.statistical.model import StatisticalModel


class ComponentEntry(BaseModel):
    """A component in model.json."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: str  # its name in the registry
    files: list[str] = []  # those that its `save` wrote
    settings: dict[str, Any] = {}  # what its `save` returned


@dataclass(frozen=True)
class ComponentContext:
    """The parts of a model that its components share."""

    language: str
    units: Units
    frame_s: float
    search: SearchOptions | None = None
    lm: NgramModel | None = None
    threads: int | None = None
    grammar_search: SearchOptions | None = None  # for automata, where `search` is for the open vocabulary
    calibration: Mapping[str, float] = field(default_factory=dict)  # for `Verifier`


@dataclass(frozen=True)
class DomainSources:
    """What the user's files gave. Each component builds from the parts that it can use."""

    automaton: Automaton | None = None
    examples: Sequence[Sequence[Token]] = ()
    # Trains a tagger on `examples` into a directory. It needs torch, which this package never imports.
    train_tagger: Callable[[Path], None] | None = None
    statistical_model: StatisticalModel | None = None


class NluComponent(ABC):
    """Instances are immutable, so threads share them."""

    classifies_intent: ClassVar[bool] = True  # it takes any utterance for one command or none
    accepted_options: ClassVar[frozenset[str]] = frozenset()  # which of `lists` and `boost` its `configure` applies

    @classmethod
    @abstractmethod
    def build(cls, sources: DomainSources, context: ComponentContext) -> Self | None:
        """The component for `sources`, or None if they hold nothing for it."""

    @classmethod
    @abstractmethod
    def load(cls, directory: Path, settings: dict[str, Any], context: ComponentContext) -> Self: ...

    def save(self, directory: Path) -> dict[str, Any]:
        """Write the component's files into `directory`, and return the settings for `load`."""
        return {}

    @abstractmethod
    def get_schema(self) -> DomainSchema: ...

    def get_automaton(self) -> Automaton | None:
        """The automaton that holds the component's lists, if it has any."""
        return None

    def map_automaton(self, transform: Callable[[Automaton], Automaton], context: ComponentContext) -> Self:
        """The component with `transform` applied to that automaton, and not yet configured."""
        return self

    def configure(self, options: RequestOptions) -> Self:
        """The component under `options`, which are applied on top of any earlier ones."""
        return self

    @abstractmethod
    def process(self, utterance: Utterance, hypothesis_count: int = 1) -> list[Hypothesis]:
        """Up to `hypothesis_count` hypotheses, best first. With a count over 1, their confidences sum to 1.

        A component that only annotates `utterance` returns none.
        """

    def find_slots(self, utterance: Utterance, names: Collection[str], intent: str | None = None) -> list[SlotSpan]:
        """The slots among `names` that the utterance holds, whatever its own intent. `intent` selects their lists."""
        return []

    def read_answer(self, utterance: Utterance, name: str, intent: str | None) -> SlotSpan | None:
        """The slot `name`, if the utterance answers a question for it: with a bare value, or an unmistakable one."""
        return None

    def find_command_boundaries(self, utterance: Utterance) -> list[float]:
        """The times that separate commands, if the utterance may hold several."""
        return []

    @property
    def decoder(self) -> Decoder | None:
        """The search that the component runs over the audio, if it has one."""
        return None
