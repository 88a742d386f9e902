"""Feature-space MLLR (Gales 1998): the affine map of a speaker's features that makes them most likely."""

import numpy as np
from numba import njit

from entendre.acoustic.hmm.mixtures import Mixtures, frames_by_state, powers
from entendre.acoustic.hmm.tree import PAUSES

MIN_SPEECH_FRAMES = 100  # with less, the prior leaves too little change to be worth a second pass
_PRIOR_FRAMES = 150.0
_PAUSE_WEIGHT = 0.1  # pauses say little about a voice, but the transform must not carry them off
_SWEEPS = 20


def apply_transform(transform: np.ndarray, features: np.ndarray) -> np.ndarray:
    """`transform` is [A b], shaped (dimensions, dimensions + 1)."""
    return features @ transform[:, :-1].T + transform[:, -1]


def inverse_transform(transform: np.ndarray) -> np.ndarray:
    matrix = np.linalg.inv(transform[:, :-1])
    return np.column_stack([matrix, -matrix @ transform[:, -1]])


class Adapter:
    """Estimates speakers' transforms towards one set of mixtures."""

    def __init__(self, mixtures: Mixtures, prior_frames: float = _PRIOR_FRAMES) -> None:
        self._mixtures = mixtures
        self._prior_frames = prior_frames
        self._precisions = 1 / mixtures.variances
        self._scaled_means = mixtures.means * self._precisions
        self._prior = self._compute_prior_statistics()

    def estimate(self, features: np.ndarray, states: np.ndarray, start: np.ndarray | None = None) -> np.ndarray | None:
        """The transform for aligned frames, or None if they hold too little speech. `start` is an earlier estimate."""
        weights = np.where(states < len(PAUSES), _PAUSE_WEIGHT, 1).astype(np.float32)[:, None]
        if np.count_nonzero(states >= len(PAUSES)) < MIN_SPEECH_FRAMES:
            return None
        current = powers(features if start is None else apply_transform(start, features))
        precisions, scaled_means = np.empty_like(features), np.empty_like(features)
        for state, frames in frames_by_state(states):
            shares = self._mixtures.responsibilities(state, current[frames]) * weights[frames]
            precisions[frames] = shares @ self._precisions[self._mixtures.components(state)]
            scaled_means[frames] = shares @ self._scaled_means[self._mixtures.components(state)]
        quadratic, linear = _accumulate_statistics(features, precisions, scaled_means)
        quadratic += self._prior_frames * self._prior[0]
        linear += self._prior_frames * self._prior[1]
        return _solve_rows(np.linalg.inv(quadratic), linear, weights.sum() + self._prior_frames).astype(np.float32)

    def _compute_prior_statistics(self) -> tuple[np.ndarray, np.ndarray]:
        """The statistics of one frame drawn from the model. Added to a speaker's, they pull towards the identity."""
        mixtures = self._mixtures
        shares = mixtures.weights[:, None] / len(mixtures)
        quadratic, linear = _accumulate_statistics(
            mixtures.means, shares * self._precisions, shares * self._scaled_means
        )
        diagonal = np.arange(len(linear))
        quadratic[:, diagonal, diagonal] += (shares * self._precisions).T @ mixtures.variances
        return quadratic, linear


def _accumulate_statistics(
    features: np.ndarray, precisions: np.ndarray, scaled_means: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Gales's G (dimensions, n, n) and k (dimensions, n), where n = dimensions + 1."""
    extended = np.hstack([features, np.ones((len(features), 1), features.dtype)])
    quadratic = np.array([(extended * column[:, None]).T @ extended for column in precisions.T], np.float64)
    return quadratic, (scaled_means.T @ extended).astype(np.float64)


@njit(cache=True, nogil=True)
def _solve_rows(inverse_quadratic: np.ndarray, linear: np.ndarray, count: float) -> np.ndarray:
    # Maximises count * log|det A| + sum over rows i of (w_i . k_i - w_i G_i w_i / 2), one row at a time.
    size = len(linear)
    transform, inverse = np.eye(size, size + 1), np.eye(size)
    cofactors = np.zeros(size + 1)
    for _ in range(_SWEEPS):
        for row in range(size):
            cofactors[:size] = inverse[:, row]
            direction = inverse_quadratic[row] @ cofactors
            a, b = direction @ cofactors, direction @ linear[row]
            scale = (np.sqrt(b * b + 4 * a * count) - b) / (2 * a)  # the root that keeps det A positive
            updated = scale * direction + inverse_quadratic[row] @ linear[row]
            change = (updated - transform[row])[:size] @ inverse
            inverse -= np.outer(cofactors[:size], change / (1 + change[row]))  # Sherman-Morrison
            transform[row] = updated
    return transform
