"""Batches of similar lengths, each utterance at a tempo of its own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

_TEMPO = 0.12  # an utterance is stretched or squeezed by up to this share
_FRAME_MULTIPLE = 16  # few distinct shapes, since oneDNN and cuDNN choose a kernel for each


class TrainingItem(NamedTuple):
    """An utterance, ready to learn from."""

    copies: list[tuple[str, int]]  # each file of features, and its frames
    target: list[int]
    fewest_frames: int  # that leave CTC room for the target


class SampledItem(NamedTuple):
    """An utterance as one epoch sees it."""

    file: str
    frames: int
    target: list[int]


class CtcBatch(NamedTuple):
    """Tensors in host memory."""

    features: Tensor  # float16 (batch, frames, width)
    lengths: Tensor
    targets: Tensor  # all the targets, end to end
    target_lengths: Tensor


def sample_epoch(items: Sequence[TrainingItem], batch_frames: int, rng: np.random.Generator) -> list[list[SampledItem]]:
    """Every item once, in one of its copies, in batches that come in random order."""
    samples = []
    for item, choice, tempo in zip(items, rng.random(len(items)), rng.uniform(-1, 1, len(items)), strict=True):
        file, frames = item.copies[int(choice * len(item.copies))]
        samples.append(SampledItem(file, max(round(frames * (1 + _TEMPO * tempo)), item.fewest_frames, 1), item.target))
    batches = bucket_by_length(samples, batch_frames)
    return [batches[index] for index in rng.permutation(len(batches))]


def bucket_by_length(samples: Sequence[SampledItem], batch_frames: int) -> list[list[SampledItem]]:
    """Batches of at most `batch_frames`, padding included, or of one utterance that is longer than that."""
    batches: list[list[SampledItem]] = []
    for sample in sorted(samples, key=lambda sample: sample.frames):
        if not batches or (len(batches[-1]) + 1) * sample.frames > batch_frames:
            batches.append([])
        batches[-1].append(sample)
    return batches


def load_batch(samples: Sequence[SampledItem], pin_memory: bool = False) -> CtcBatch:
    """Read and time-stretch the features. `pin_memory` lets a GPU copy them asynchronously."""
    stored = [np.load(sample.file, mmap_mode="r") for sample in samples]
    padded_length = _pad_length(max(sample.frames for sample in samples))
    features = torch.empty(len(samples), padded_length, stored[0].shape[1], dtype=torch.float16, pin_memory=pin_memory)
    for row, original, sample in zip(features.numpy(), stored, samples, strict=True):
        nearest = (2 * np.arange(sample.frames) + 1) * len(original) // (2 * sample.frames)
        np.take(original, nearest, axis=0, out=row[: sample.frames], mode="clip")
        row[sample.frames :] = 0
    return CtcBatch(
        features,
        torch.tensor([sample.frames for sample in samples]),
        torch.tensor([unit for sample in samples for unit in sample.target], dtype=torch.long),
        torch.tensor([len(sample.target) for sample in samples]),
    )


def _pad_length(frame_count: int) -> int:
    return -(-frame_count // _FRAME_MULTIPLE) * _FRAME_MULTIPLE
