"""One call of `fit`, written down in a folder so that any number of processes can run it, or take it up again."""

from dataclasses import dataclass, field
from pathlib import Path

import safetensors
import safetensors.torch
from pydantic import BaseModel
from torch import Tensor

from entendre.io.outputs import write_atomically
from entendre.training.neural.batches import TrainingItem
from entendre.training.neural.config import NetworkConfig
from entendre.training.trainer import Epoch

JOB_FILE, START_FILE, CHECKPOINT_FILE = "job.json", "start.safetensors", "checkpoint.safetensors"


class TrainingJob(BaseModel):
    network_config: NetworkConfig
    train: list[TrainingItem]
    dev: list[TrainingItem]
    seed: int
    epochs: int
    seconds: float | None
    learning_rate: float
    batch_frames: int  # for each process
    masking: float


class Progress(BaseModel):
    epoch: int = 0
    batch: int = 0  # the next one in the epoch
    seconds: float = 0.0
    audio_s: float = 0.0  # trained on so far, in all processes
    done: float = 0.0  # the share of the schedule, by epochs or by the time budget, whichever is further on
    losses: list[float] = []  # of this epoch so far
    history: list[Epoch] = []
    best_error: float | None = None


@dataclass
class TrainingCheckpoint:
    """Everything that training needs in order to go on, in one file that is replaced whole."""

    progress: Progress = field(default_factory=Progress)
    groups: dict[str, dict[str, Tensor]] = field(default_factory=dict)  # "network", "best", "optimiser 0", ...

    def save(self, directory: Path) -> None:
        tensors = {f"{group}/{name}": value for group, named in self.groups.items() for name, value in named.items()}
        with write_atomically(directory / CHECKPOINT_FILE) as draft:
            draft.write_bytes(safetensors.torch.save(tensors, {"progress": self.progress.model_dump_json()}))

    @classmethod
    def load(cls, directory: Path) -> "TrainingCheckpoint":
        """The last checkpoint, or the job's start."""
        if not (directory / CHECKPOINT_FILE).exists():
            return cls(groups={"network": safetensors.torch.load_file(directory / START_FILE)})
        with safetensors.safe_open(directory / CHECKPOINT_FILE, "pt") as file:
            checkpoint = cls(Progress.model_validate_json(file.metadata()["progress"]))
            for key in file.keys():  # noqa: SIM118 (not a dict)
                group, name = key.split("/")
                checkpoint.groups.setdefault(group, {})[name] = file.get_tensor(key)
        return checkpoint
