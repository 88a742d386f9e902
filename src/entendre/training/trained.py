"""The result of a training run, which `train` saves and the report describes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from entendre.training.data import Data
from entendre.training.decoding import Decoding
from entendre.training.options import TrainOptions
from entendre.training.self_training import Outcome
from entendre.training.trainer import AcousticTrainer, Epoch


@dataclass(frozen=True)
class Trained:
    """A model that is ready to save, and how it came about."""

    trainer: AcousticTrainer
    options: TrainOptions
    data: Data
    curves: Mapping[str, list[Epoch]]  # by stage
    decodings: list[Decoding]  # the first is the one that the model uses
    self_training: Outcome | None = None
    documents: Mapping[str, str] = field(default_factory=dict)  # text files for the model folder, by name
