"""Training the MLP on the mixtures' alignment, by cross-entropy and Adam."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit

from entendre.acoustic.hmm.fmllr import apply_transform, inverse_transform
from entendre.acoustic.hmm.mlp import CONTEXT, Mlp, windows
from entendre.acoustic.hmm.plp import STATICS
from entendre.acoustic.hmm.tree import SILENCE
from entendre.runtime.progress import track
from entendre.training.hmm.corpus import Corpus
from entendre.training.hmm.em import spread

_HIDDEN = (384, 384, 384)
_BATCH = 256
_FRAMES_IN_ALL, _FEWEST_EPOCHS, _MOST_EPOCHS = 1_600_000, 3, 20
_PEAK_RATE, _WARM_UP, _DECAY = 2e-3, 0.1, 0.05
_SILENCE_SHARE = 0.15  # of an epoch's frames, at most
_FRAME_NOISE, _CLIP_NOISE = 0.4, 0.3  # in standard deviations; the second imitates a change of channel
_VOICES = {"adapted": 0.3, "recorded": 0.2, "borrowed": 0.5}


class Targets(NamedTuple):
    """What the mixtures found out about a corpus."""

    states: np.ndarray  # (frames,)
    size: int  # the number of states
    transforms: Sequence[np.ndarray | None]  # for each speaker


def train_mlp(
    corpus: Corpus,
    targets: Targets,
    epochs: int | None,
    deadline: float,
    rng: np.random.Generator,
    on_epoch: Callable[[float], None],
) -> Mlp:
    """One network learns plain and adapted features alike, so that it serves both decoding passes.

    The schedule runs faster if it would otherwise pass `deadline`, a time on the monotonic clock.
    """
    feed = _FrameSampler(corpus, targets, rng)
    mlp = _initialise_mlp([len(CONTEXT) * len(feed.mean), *_HIDDEN, targets.size], feed.priors, rng)
    epochs = epochs or int(np.clip(round(_FRAMES_IN_ALL / (feed.batches * _BATCH)), _FEWEST_EPOCHS, _MOST_EPOCHS))
    optimiser, began = _Adam([*mlp.weights, *mlp.biases]), time.monotonic()
    for epoch in track(range(epochs), "MLP"):
        losses = []
        for step, batch in enumerate(feed.epoch(), epoch * feed.batches + 1):
            loss, slopes = gradients(mlp, *batch)
            losses.append(loss)
            progress = max(step / (epochs * feed.batches), (time.monotonic() - began) / max(deadline - began, 1))
            if progress >= 1:
                break
            optimiser.step(slopes, _PEAK_RATE * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP)))
        on_epoch(float(np.mean(losses)))
        if progress >= 1:
            break
    # The first layer takes over the standardisation of its inputs.
    mlp.weights[0] /= np.tile(feed.deviation, len(CONTEXT))[:, None]
    mlp.biases[0] -= np.tile(feed.mean, len(CONTEXT)) @ mlp.weights[0]
    return mlp


class _FrameSampler:
    """Shuffled batches of standardised windows and their states, disturbed afresh for each epoch."""

    def __init__(self, corpus: Corpus, targets: Targets, rng: np.random.Generator) -> None:
        self._corpus, self._targets, self._rng = corpus, targets, rng
        self.mean, self.deviation = corpus.features.mean(axis=0), np.sqrt(spread(corpus.features))
        counts = np.bincount(targets.states, minlength=targets.size)
        self._silent_frames = counts[SILENCE] = min(counts[SILENCE], round(_SILENCE_SHARE * counts.sum()))
        self.priors = (counts / counts.sum()).astype(np.float32)
        self.batches = -(-int(counts.sum()) // _BATCH)

    def epoch(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        rng, states = self._rng, self._targets.states
        bounds = np.array([(clip.start, clip.stop - 1) for clip in self._corpus.clips])
        clip_of = np.arange(len(bounds)).repeat(bounds[:, 1] + 1 - bounds[:, 0])
        features = (self._augment_speakers() - self.mean) / self.deviation
        features += _FRAME_NOISE * rng.standard_normal(features.shape, np.float32)
        features[:, :STATICS] += _CLIP_NOISE * rng.standard_normal((len(bounds), STATICS), np.float32)[clip_of]
        silent = rng.choice(np.flatnonzero(states == SILENCE), self._silent_frames, replace=False)
        for frames in np.array_split(rng.permutation(np.r_[np.flatnonzero(states != SILENCE), silent]), self.batches):
            yield windows(features, frames, *bounds[clip_of[frames]].T), states[frames]

    def _augment_speakers(self) -> np.ndarray:
        """Each clip adapted, as recorded, or adapted and then put through the inverse of any speaker's transform."""
        corpus, transforms, rng = self._corpus, self._targets.transforms, self._rng
        features, voices = corpus.features.copy(), []
        for frames, transform in zip(corpus.speakers, transforms, strict=True):
            if transform is not None:
                features[frames] = apply_transform(transform, features[frames])
                voices.append(inverse_transform(transform))
        kinds = rng.choice(list(_VOICES), len(corpus.clips), p=list(_VOICES.values()))
        for clip, kind in zip(corpus.clips, kinds, strict=True):
            if kind == "recorded":
                features[clip] = corpus.features[clip]
            elif kind == "borrowed" and voices:
                features[clip] = apply_transform(voices[rng.integers(len(voices))], features[clip])
        return features


def _initialise_mlp(sizes: Sequence[int], priors: np.ndarray, rng: np.random.Generator) -> Mlp:
    weights = [rng.standard_normal(shape, np.float32) / shape[0] ** 0.5 for shape in pairwise(sizes)]
    return Mlp(weights, [np.zeros(size, np.float32) for size in sizes[1:]], priors)


def gradients(mlp: Mlp, inputs: np.ndarray, targets: np.ndarray) -> tuple[float, list[np.ndarray]]:
    """The mean cross-entropy, and its gradient for each layer's weights and then each layer's biases."""
    *layers, logits = mlp.activations(inputs)
    logits -= logits.max(axis=1, keepdims=True)
    errors = np.exp(np.maximum(logits, -30, out=logits), out=logits)  # denormal numbers are slow to multiply
    errors /= errors.sum(axis=1, keepdims=True)
    chosen = np.arange(len(targets)), targets
    loss = -np.log(errors[chosen]).mean()
    errors[chosen] -= 1
    errors /= len(targets)
    for_weights, for_biases = [], []
    for layer, weights in zip(layers[::-1], mlp.weights[::-1], strict=True):
        for_weights.append(layer.T @ errors)
        for_biases.append(errors.sum(axis=0))
        if layer is not inputs:
            errors = errors @ weights.T
            errors *= layer > 0
    return float(loss), for_weights[::-1] + for_biases[::-1]


class _Adam:
    """Adam with decoupled weight decay. The rate's warm-up stands in for bias correction."""

    def __init__(self, parameters: list[np.ndarray]) -> None:
        self._slots = [(each.reshape(-1), *np.zeros((2, each.size), np.float32)) for each in parameters]

    def step(self, slopes: list[np.ndarray], rate: float) -> None:
        for slot, slope in zip(self._slots, slopes, strict=True):
            _update(*slot, slope.reshape(-1), np.float32(rate), np.float32(1 - rate * _DECAY))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _update(
    values: np.ndarray, means: np.ndarray, squares: np.ndarray, slopes: np.ndarray, rate: np.float32, kept: np.float32
) -> None:
    for index in range(len(values)):
        slope = slopes[index] + np.float32(1e-15)  # an idle unit's moments would decay into slow denormal numbers
        means[index] += np.float32(0.1) * (slope - means[index])
        squares[index] += np.float32(0.01) * (slope * slope - squares[index])
        values[index] = kept * values[index] - rate * means[index] / (np.sqrt(squares[index]) + np.float32(1e-8))
