"""What the search needs to know about an acoustic model. CTC networks and HMMs differ only in this data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from entendre.text.tags import Token


@dataclass(frozen=True)
class Topology:
    """The columns of a log_probs matrix. A unit lasts one frame or more, and spells a string of symbols."""

    # The symbols that each unit spells, None for a unit that spells nothing. A leading space starts a word, and a
    # space alone separates words. An HMM state is one symbol of its own.
    pieces: tuple[str | None, ...]
    blank: int | None = None  # may come between any two units, and must between two equal ones
    pauses: tuple[int, ...] = ()  # may come between words: silence, breath
    whole_words: tuple[int, ...] = ()  # are a word in themselves, with or without spaces around: tags
    self_loop_log_probs: np.ndarray | None = None  # (unit_count,) of repeating a unit; zeros by default
    exit_log_probs: np.ndarray | None = None  # (unit_count,) of leaving a unit; zeros by default


class Units(Protocol):
    """An inventory of units, and how words are spelt in it."""

    topology: Topology

    def spell(self, token: Token) -> Sequence[str]:
        """Each way to write a token in symbols: none if it has no pronunciation, [""] for a non-emitting tag."""

    def write(self, units: Sequence[int]) -> str:
        """Convert the units of an out-of-vocabulary word to text."""


class AcousticModel(Protocol):
    frame_s: float

    @property
    def units(self) -> Units: ...

    def compute_log_probs(self, samples: np.ndarray) -> np.ndarray:
        """Natural log, float32 (frame_count, unit_count), for 16 kHz samples of any length, none included."""


@runtime_checkable
class Adaptable(Protocol):
    """An acoustic model that supports speaker adaptation between two decoding passes."""

    def adapted(self, clips: Sequence[np.ndarray], best_units: Callable[[np.ndarray], np.ndarray]) -> AcousticModel:
        """A model for the speaker of `clips`. `best_units` maps log_probs to one unit per frame, or to none."""
