"""Confidence intervals: by resampling utterances (Bisani and Ney, 2004), and Wilson's for a share of them."""

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 2000
_BATCH = 100
_MAX_ENUMERATED = 16  # differing utterances, up to which the permutation test is exact
_MOST_KINDS = 400  # it takes thousands of utterances to differ in more ways, and their ratio is then normal
_Z = 1.959964  # 95% of a normal distribution lies within this many deviations


def bootstrap(parts: ArrayLike, wholes: ArrayLike) -> tuple[float, float]:
    """The 95% interval of `sum(parts) / sum(wholes)`, given one part and one whole per utterance.

    For a paired comparison, give the differences between two systems' errors as `parts`.
    """
    low, high = np.percentile(resampled_ratios(parts, wholes), [2.5, 97.5])
    return float(low), float(high)


def resampled_ratios(parts: ArrayLike, wholes: ArrayLike) -> np.ndarray:
    """The ratio on each of many seeded resamplings. One that draws only empty references is left out."""
    # Utterances with equal counts are interchangeable, so drawing how many of each kind there are is the same
    # bootstrap, at a cost that does not grow with the corpus. A complex number holds the pair for np.unique.
    kinds, sizes = np.unique(np.asarray(parts, float) + 1j * np.asarray(wholes, float), return_counts=True)
    rng = np.random.default_rng(0)
    if len(kinds) > _MOST_KINDS:
        whole = sizes @ kinds.imag
        ratio = sizes @ kinds.real / whole
        return rng.normal(ratio, np.sqrt(sizes @ (kinds.real - ratio * kinds.imag) ** 2) / whole, 10 * _RESAMPLES)
    draws = (rng.multinomial(sizes.sum(), sizes / sizes.sum(), _BATCH) for _ in range(_RESAMPLES // _BATCH))
    sums = np.concatenate([draw @ kinds for draw in draws])
    sums = sums[sums.imag > 0]
    return sums.real / sums.imag


def compute_p_value(differences: ArrayLike) -> float:
    """Two-sided, from a paired permutation test: each utterance's difference is as likely to have the other sign."""
    values = np.asarray(differences, float)
    magnitudes, sizes = np.unique(np.abs(values[values != 0]), return_counts=True)
    if sizes.sum() <= _MAX_ENUMERATED:
        sums = np.zeros(1)
        for magnitude in np.repeat(magnitudes, sizes):
            sums = np.concatenate([sums + magnitude, sums - magnitude])
        return float(np.mean(np.abs(sums) >= abs(values.sum()) - 1e-9))
    rng = np.random.default_rng(0)
    draws = (2 * rng.binomial(sizes, 0.5, (_BATCH, len(sizes))) - sizes for _ in range(_RESAMPLES // _BATCH))
    extreme_count = sum(int((np.abs(draw @ magnitudes) >= abs(values.sum()) - 1e-9).sum()) for draw in draws)
    return (extreme_count + 1) / (_RESAMPLES + 1)


def wilson(right: float, total: float) -> tuple[float, float]:
    """The 95% interval of an accuracy. Unlike the bootstrap's, it does not shrink to a point when nothing is wrong."""
    centre = right + _Z**2 / 2
    margin = _Z * (right * (total - right) / total + _Z**2 / 4) ** 0.5
    return max((centre - margin) / (total + _Z**2), 0.0), min((centre + margin) / (total + _Z**2), 1.0)
