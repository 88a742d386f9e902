"""Where the neural trainer, the GMM-HMM trainer and the self-training loop meet."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from entendre.acoustic.base import Units
from entendre.audio.read import read_audio
from entendre.corpus import Row
from entendre.text.tags import Token


@dataclass(frozen=True)
class Example:
    """An utterance to learn from or to score. It is hashable; `dataclasses.replace` gives raw audio its tokens."""

    audio: Path
    start: float | None = None
    end: float | None = None
    channel: int | None = None
    speaker: str | None = None
    tokens: tuple[Token, ...] = ()  # normalised words and tags, then the intent
    id: str = field(default="", compare=False)
    source_location: str = field(default="", compare=False)  # "file:line", for messages
    user_fields: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def from_row(cls, row: Row, tokens: Sequence[Token] = ()) -> "Example":
        span = row.audio_path, row.start, row.stop, row.channel
        return cls(*span, row.speaker, tuple(tokens), row.id, row.source_location, row.user_fields)

    @property
    def span(self) -> tuple[Path, float | None, float | None, int | None]:
        """What identifies the audio, whatever its transcript: a key for cached features."""
        return self.audio, self.start, self.end, self.channel

    @property
    def words(self) -> list[str]:
        return [token for token in self.tokens if isinstance(token, str)]

    def samples(self) -> np.ndarray:
        return read_audio(*self.span)


@dataclass(frozen=True)
class Epoch:
    """One pass over the training data: a point on the report's curves."""

    loss: float  # per unit for CTC, minus the log likelihood per frame for an HMM
    dev_error: float | None  # None when it was not measured
    seconds: float  # since `fit` began


class AcousticTrainer(Protocol):
    """An acoustic model in training. Each kind is built as `Kind(options)`, and has units once it has been fitted."""

    @property
    def units(self) -> Units: ...

    @property
    def frame_s(self) -> float: ...

    def fit(self, examples: Sequence[Example], dev: Sequence[Example], *, noisy: bool = False) -> list[Epoch]:
        """Learn from `examples`, going on from the current state, and end in the state that did best on `dev`.

        `dev` may be empty. `noisy` says that a model wrote some of the transcripts, so the trainer should resist
        their errors. An example that cannot be learned from is named in the log and left out.
        """

    def scores(self, examples: Sequence[Example]) -> Iterator[np.ndarray]:
        """Natural log scores (frames, units) for each example in order, from features that are computed only once.

        The tokens are not read. Silence before and after the speech may have no frames.
        """

    def snapshot(self, directory: Path) -> None:
        """Write the current state into an existing folder."""

    def restore(self, directory: Path) -> None:
        """Take up the state that `snapshot` wrote, whether or not this trainer has been fitted."""

    def export(self, directory: Path) -> tuple[Any, dict[str, Path]]:
        """The `acoustic` entry of model.json and the files for `save_model`, by name. New files go in `directory`."""
