"""Estimating the mixtures from frames whose states are known."""

import numpy as np

from entendre.acoustic.hmm.mixtures import Mixtures, frames_by_state, powers

MAX_COMPONENTS = 1024
VARIANCE_FLOOR = 0.05  # as a share of the variance of all frames
_MIN_OCCUPANCY = 5.0  # a component with fewer frames keeps its mean and variance
_SPLIT_DEVIATIONS = 0.3


def flat_mixtures(features: np.ndarray, states: int) -> Mixtures:
    """Every state as one Gaussian over all frames, which is what a state that gets no frames remains."""
    means, variances = np.tile(features.mean(axis=0), (states, 1)), np.tile(spread(features), (states, 1))
    return Mixtures(np.arange(states + 1), np.ones(states, np.float32), means, variances)


def spread(features: np.ndarray) -> np.ndarray:
    """The variance in each dimension, never zero."""
    return np.maximum(features.var(axis=0), np.float32(1e-8))


def em_step(mixtures: Mixtures, features: np.ndarray, states: np.ndarray, floor: np.ndarray) -> Mixtures:
    """One step of expectation-maximisation. The likelihood of the frames given their states cannot fall."""
    dimensions = features.shape[1]
    totals = np.zeros((len(mixtures.weights), 1 + 2 * dimensions))
    for state, frames in frames_by_state(states):
        frame_powers = powers(features[frames])
        totals[mixtures.components(state)] += mixtures.responsibilities(state, frame_powers).T @ frame_powers
    occupancy = totals[:, :1] + 1e-6
    means, squares = np.hsplit(totals[:, 1:] / occupancy, 2)
    weights = occupancy[:, 0] / np.add.reduceat(occupancy[:, 0], mixtures.offsets[:-1]).repeat(
        np.diff(mixtures.offsets)
    )
    enough = occupancy >= _MIN_OCCUPANCY
    return Mixtures(
        mixtures.offsets,
        weights.astype(np.float32),
        np.where(enough, means, mixtures.means).astype(np.float32),
        np.where(enough, np.maximum(squares - means**2, floor), mixtures.variances).astype(np.float32),
    )


def affordable_sizes(counts: np.ndarray) -> np.ndarray:
    """The components that each state's frames can support: 6 for four seconds, 1024 for six hours of silence."""
    return np.clip(counts**0.6 / 6, 1, MAX_COMPONENTS).astype(int)


def split(mixtures: Mixtures, sizes: np.ndarray, rng: np.random.Generator) -> Mixtures:
    """Grow each mixture towards its size, at most doubling it, by halving its heaviest components."""
    copies = np.ones(len(mixtures.weights), int)
    for state, missing in enumerate(sizes - np.diff(mixtures.offsets)):
        own = mixtures.components(state)
        copies[own][np.argsort(-mixtures.weights[own])[: max(missing, 0)]] = 2
    means, variances = mixtures.means.repeat(copies, axis=0), mixtures.variances.repeat(copies, axis=0)
    twins = copies.cumsum()[copies == 2] - 1
    shifts = _SPLIT_DEVIATIONS * np.sqrt(variances[twins]) * rng.choice([-1, 1], means[twins].shape)
    means[twins] += shifts
    means[twins - 1] -= shifts
    weights = (mixtures.weights / copies).repeat(copies).astype(np.float32)
    return Mixtures(np.r_[0, copies.cumsum()][mixtures.offsets], weights, means, variances)
