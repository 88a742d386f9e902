"""Fitting a linear-chain conditional random field over BIO tags, by L-BFGS in numpy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

_FORBIDDEN = -1e4


class CrfData(NamedTuple):
    """Rows are the words of all sentences, in order. Tag 0 is outside; 2n + 1 and 2n + 2 begin and continue slot n."""

    dense: np.ndarray  # (distinct_word_count, dense_size)
    dense_rows: np.ndarray  # (word_count,): copies of a sentence share their rows of `dense`
    indicators: sparse.csr_array  # (word_count, indicator_count)
    tags: np.ndarray  # (word_count,)
    lengths: Sequence[int]  # of each sentence
    tag_count: int


class CrfWeights(NamedTuple):
    dense: np.ndarray  # (dense_size, tag_count)
    indicators: np.ndarray  # (indicator_count, tag_count)
    transitions: np.ndarray  # (from, to); a sentence starts as if after tag 0


def fit_crf(data: CrfData, l2_penalty: float, iteration_count: int) -> CrfWeights:
    """Maximise the conditional log-likelihood of `data.tags`, less `l2_penalty` / 2 times the squared weights."""
    tag_count = data.tag_count
    sharing, structure = _build_sharing_matrix(tag_count), _build_transition_mask(tag_count)
    sizes = np.cumsum([data.dense.shape[1], data.indicators.shape[1]])
    lengths = np.asarray(data.lengths)
    starts = np.cumsum(lengths) - lengths
    steps = [starts[lengths > step] + step for step in range(lengths.max())]
    rows = np.arange(len(data.tags))
    copies = sparse.csr_array((np.ones(len(rows), np.float32), (data.dense_rows, rows)))
    previous_tags = np.roll(data.tags, 1)
    previous_tags[starts] = 0
    transition_counts = np.zeros((tag_count, tag_count))
    np.add.at(transition_counts, (previous_tags, data.tags), 1)

    def unpack_weights(vector: np.ndarray) -> CrfWeights:
        dense, indicators, transitions = np.split(vector.reshape(-1, tag_count).astype(np.float32) @ sharing, sizes)
        return CrfWeights(dense, indicators, transitions + structure)

    def compute_loss(vector: np.ndarray) -> tuple[float, np.ndarray]:
        weights = unpack_weights(vector)
        emissions = (data.dense @ weights.dense)[data.dense_rows] + data.indicators @ weights.indicators
        log_partition, errors, expected_counts = _run_forward_backward(emissions, weights.transitions, steps)
        score = emissions[rows, data.tags].sum(dtype=np.float64) + (transition_counts * weights.transitions).sum()
        errors[rows, data.tags] -= 1
        gradients = [data.dense.T @ (copies @ errors), data.indicators.T @ errors, expected_counts - transition_counts]
        gradient = (np.vstack(gradients, dtype=np.float32) @ sharing.T).ravel() + l2_penalty * vector
        return log_partition - score + l2_penalty / 2 * vector @ vector, gradient

    initial = np.zeros((sizes[-1] + tag_count) * tag_count)
    options = {"maxiter": iteration_count, "maxcor": 5, "ftol": 1e-4}
    return unpack_weights(minimize(compute_loss, initial, jac=True, method="L-BFGS-B", options=options).x)


def _build_sharing_matrix(tag_count: int) -> np.ndarray:
    """A square root of the tags' prior covariance: a slot's two tags share weights, as do all B and all I tags."""
    tags = np.arange(tag_count)
    slots, roles = (tags + 1) // 2, np.where(tags == 0, 2, tags % 2)
    covariance = 0.3 * np.eye(tag_count) + (slots[:, None] == slots) + 0.7 * (roles[:, None] == roles)
    return np.linalg.cholesky(covariance).T.astype(np.float32)


def _build_transition_mask(tag_count: int) -> np.ndarray:
    tags = np.arange(tag_count)
    slots = (tags + 1) // 2
    continues = (tags > 0) & (tags % 2 == 0)
    return np.where(continues & (slots[:, None] != slots), _FORBIDDEN, 0).astype(np.float32)


def _run_forward_backward(
    emissions: np.ndarray, transitions: np.ndarray, steps: list[np.ndarray]
) -> tuple[float, np.ndarray, np.ndarray]:
    """The summed log partition, each word's tag posteriors, and the expected count of each transition.

    `steps[t]` holds the row of word t of every sentence that is long enough.
    """
    peaks = emissions.max(axis=1, keepdims=True)
    # The floor keeps a row from summing to zero, and the arithmetic clear of slow subnormal numbers.
    likelihoods = np.exp(np.maximum(emissions - peaks, -60), dtype=np.float64)
    moves = np.exp(transitions, dtype=np.float64)
    forward, backward, totals = np.empty_like(likelihoods), np.ones_like(likelihoods), np.empty(peaks.shape)
    for step, rows in enumerate(steps):
        scores = (forward[rows - 1] @ moves if step else moves[0]) * likelihoods[rows]
        totals[rows] = scores.sum(axis=1, keepdims=True)
        forward[rows] = scores / totals[rows]
    counts = np.zeros_like(moves)
    for rows in reversed(steps[1:]):
        following = likelihoods[rows] * backward[rows] / totals[rows]
        backward[rows - 1] = following @ moves.T
        counts += forward[rows - 1].T @ following
    counts *= moves
    posteriors = forward * backward
    counts[0] += posteriors[steps[0]].sum(axis=0)
    posteriors[posteriors < 1e-12] = 0
    return float(np.log(totals).sum() + peaks.sum(dtype=np.float64)), posteriors.astype(np.float32), counts
