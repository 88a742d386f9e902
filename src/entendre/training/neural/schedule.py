"""The batch size and the number of epochs for a corpus."""

from typing import NamedTuple

import numpy as np

from entendre.training.options import TrainOptions

CPU_BATCH_S = 32  # a larger batch is no faster on a CPU
_MAX_BATCH_S = 512  # a larger batch is little faster on a GPU, and means fewer updates
_MIN_BATCHES_PER_EPOCH = 8
_DEFAULT_STEPS = 3000
# The pseudo-label schedule, since a longer one fits their errors; and the least to which a large batch may shrink any.
_MIN_STEPS = 1500
_MIN_EPOCHS, _MAX_EPOCHS = 8, 100


class Schedule(NamedTuple):
    batch_s: float  # seconds of audio in a batch, for each process
    epochs: int


def choose_schedule(corpus_s: float, capacity_s: float, options: TrainOptions, noisy: bool) -> Schedule:
    """Choose the largest batch within the device's `capacity_s` that leaves enough updates to converge."""
    convergent_s = corpus_s * (options.epochs or _MAX_EPOCHS) / (_MIN_STEPS * options.processes)
    batch_s = min(max(convergent_s, CPU_BATCH_S), capacity_s, _MAX_BATCH_S, corpus_s / _MIN_BATCHES_PER_EPOCH)
    step_count = _MIN_STEPS if noisy else _DEFAULT_STEPS
    default_epochs = int(np.clip(round(step_count * batch_s / corpus_s), _MIN_EPOCHS, _MAX_EPOCHS))
    return Schedule(batch_s, options.epochs or default_epochs)
