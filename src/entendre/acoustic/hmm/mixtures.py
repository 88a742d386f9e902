"""Gaussian mixtures with diagonal covariances, one for each HMM state."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

_BLOCK_FRAMES = 256  # a block of component scores stays in the processor's cache
_NEGLIGIBLE = -9.0  # a component this far below the best adds about a ten-thousandth to the sum


@dataclass(frozen=True)
class Mixtures:
    """State s owns the components from `offsets[s]` up to `offsets[s + 1]`."""

    offsets: np.ndarray  # (states + 1,)
    weights: np.ndarray  # (components,)
    means: np.ndarray  # (components, dimensions)
    variances: np.ndarray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def components(self, state: int) -> slice:
        return slice(self.offsets[state], self.offsets[state + 1])

    def compute_log_probs(self, features: np.ndarray, states: np.ndarray | None = None) -> np.ndarray:
        """Natural log likelihoods, (frames, states), under all states or the chosen ones."""
        offsets, coefficients = self.offsets, self._coefficients
        if states is not None:
            sizes = np.diff(offsets)[states]
            offsets = np.r_[0, sizes.cumsum()]
            coefficients = coefficients[np.repeat(self.offsets[states] - offsets[:-1], sizes) + np.arange(offsets[-1])]
        log_probs = np.empty((len(features), len(offsets) - 1), np.float32)
        for start in range(0, len(features), _BLOCK_FRAMES):
            block = slice(start, start + _BLOCK_FRAMES)
            _logsumexp_components(powers(features[block]) @ coefficients.T, offsets, log_probs[block])
        return log_probs

    def responsibilities(self, state: int, frame_powers: np.ndarray) -> np.ndarray:
        """The posterior of each of a state's components, (frames, components)."""
        log_probs = frame_powers @ self._coefficients[self.components(state)].T
        log_probs -= log_probs.max(axis=1, keepdims=True)
        posteriors = np.exp(
            np.maximum(log_probs, -40, out=log_probs), out=log_probs
        )  # denormal numbers are slow to multiply
        return posteriors / posteriors.sum(axis=1, keepdims=True)

    @cached_property
    def _coefficients(self) -> np.ndarray:
        """A component's weighted log density is linear in `powers`, so that scoring is one matrix product."""
        precisions = 1 / self.variances.astype(np.float64)
        constant = np.log(self.weights) + 0.5 * (np.log(precisions / (2 * np.pi)) - self.means**2 * precisions).sum(1)
        return np.column_stack([constant, self.means * precisions, -0.5 * precisions]).astype(np.float32)


def powers(features: np.ndarray) -> np.ndarray:
    """Each frame as [1, x, x²]. Summed over frames, these are the sufficient statistics of a Gaussian."""
    return np.hstack([np.ones((len(features), 1), np.float32), features, features**2], dtype=np.float32)


def frames_by_state(states: np.ndarray, batch_size: int = 8192) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each state of an alignment with the indices of its frames, `batch_size` at a time."""
    order = np.argsort(states, kind="stable")
    counts = np.bincount(states)
    for state, end in enumerate(counts.cumsum()):
        for start in range(end - counts[state], end, batch_size):
            yield state, order[start : min(start + batch_size, end)]


@njit(cache=True, nogil=True, fastmath=True)
def _logsumexp_components(components: np.ndarray, offsets: np.ndarray, log_probs: np.ndarray) -> None:
    for frame, row in enumerate(components):
        for state in range(len(offsets) - 1):
            first, end = np.uint64(offsets[state]), np.uint64(offsets[state + 1])  # unsigned: no wrap-around checks
            best = row[first]
            for component in range(first, end):
                best = max(best, row[component])
            total = np.float32(0)
            for component in range(first, end):
                if row[component] - best > _NEGLIGIBLE:
                    total += np.exp(row[component] - best)
            log_probs[frame, state] = best + np.log(total)
