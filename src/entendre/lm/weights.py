"""Arithmetic on the weights of a whole back-off model at once, one length of n-gram at a time."""

import math
from typing import NamedTuple

import numpy as np

from entendre.lm.text import END_NODE, START_NODE
from entendre.lm.trie import Trie

LN_10 = math.log(10)  # ARPA files are in base 10, and everything else in natural logarithms
NEVER = -99 * LN_10  # ARPA's stand-in for the logarithm of zero
_ROUNDING = 1e-6  # probability mass that float32 weights cannot tell from none


class Weights(NamedTuple):
    """Natural logarithms in float32."""

    log_probs: np.ndarray  # per node
    backoffs: np.ndarray  # per history


def completed(trie: Trie, nodes: np.ndarray, given: Weights) -> Weights:
    """Weights for all of `trie` that predict what the `given` ones, of its `nodes`, do."""
    log_probs, backoffs = np.full(len(trie), np.nan, np.float32), np.zeros(trie.history_count, np.float32)
    log_probs[: trie.starts[2]] = NEVER
    log_probs[nodes], backoffs[nodes[: len(given.backoffs)]] = given
    for length in range(2, trie.order + 1):
        level = trie.level(length)
        backed_off = backoffs[trie.prefixes(length)] + log_probs[trie.suffixes[level]]
        np.copyto(log_probs[level], backed_off, where=np.isnan(log_probs[level]))
    return Weights(log_probs, backoffs)


def normalised(trie: Trie, log_probs: np.ndarray) -> Weights:
    """Add the back-off weights that make the words after each history sum to one."""
    backoffs = np.zeros(trie.history_count, np.float32)
    for length in range(2, trie.order + 1):
        left, left_below = unlisted_mass(trie, log_probs, length)
        backoffs[trie.level(length - 1)] = np.log(left / left_below)
    return Weights(log_probs, backoffs)


def unlisted_mass(trie: Trie, log_probs: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """For each history of the n-grams of that length: what they leave to other words, and what their suffixes do."""
    level, histories = trie.level(length), trie.level(length - 1)
    prefixes = trie.prefixes(length) - histories.start

    def left_by(listed: np.ndarray) -> np.ndarray:
        taken = np.bincount(prefixes, np.exp(listed, dtype=np.float64), histories.stop - histories.start)
        return np.maximum(1 - taken, _ROUNDING)

    return left_by(log_probs[level]), left_by(log_probs[trie.suffixes[level]])


def joint_probs(trie: Trie, log_probs: np.ndarray) -> np.ndarray:
    """The probability of each n-gram as a whole. A sentence starts as often as one ends."""
    joint = np.exp(log_probs, dtype=np.float64)
    joint[0], joint[START_NODE] = 1, joint[END_NODE]
    for length in range(2, trie.order + 1):
        joint[trie.level(length)] *= joint[trie.prefixes(length)]
    return joint


def pooled(trie: Trie, weights: Weights, merged: Trie, moved: np.ndarray) -> Weights:
    """Weights for `merged`, into whose nodes those of `trie` have `moved`, some of them together.

    Words that merge add their probabilities. Histories that merge are averaged, the frequent ones counting more.
    """
    own, backoffs = (np.exp(array, dtype=np.float64) for array in weights)
    history_probs, histories = joint_probs(trie, weights.log_probs)[: len(backoffs)], moved[: len(backoffs)]
    history_probs = np.maximum(history_probs, np.finfo(float).tiny)
    shares = history_probs / np.bincount(histories, history_probs)[histories]
    mean_backoffs = np.bincount(histories, shares * backoffs)
    probs = np.bincount(moved[: trie.starts[2]], own[: trie.starts[2]], len(merged))
    for length in range(2, trie.order + 1):
        # p(w | h) = backoff(h) p(w | suffix of h) + a surplus, which only listed n-grams have
        old, prefixes, new = trie.level(length), trie.prefixes(length), merged.level(length)
        surplus = shares[prefixes] * (own[old] - backoffs[prefixes] * own[trie.suffixes[old]])
        backed_off = mean_backoffs[merged.prefixes(length)] * probs[merged.suffixes[new]]
        probs[new] = backed_off + np.bincount(moved[old] - new.start, surplus)
    return normalised(merged, floored_log(probs))


def floored_log(probs: np.ndarray) -> np.ndarray:
    return np.log(probs.clip(math.exp(NEVER), 1)).astype(np.float32)


def pruning_costs(trie: Trie, weights: Weights) -> np.ndarray:
    """For each n-gram, the relative rise in perplexity if it alone were removed (Stolcke, 1998)."""
    joint, costs = joint_probs(trie, weights.log_probs), np.full(len(trie), np.inf, np.float32)
    for length in range(2, trie.order + 1):
        level, prefixes = trie.level(length), trie.prefixes(length)
        masses = unlisted_mass(trie, weights.log_probs, length)
        left, left_below = (mass[prefixes - trie.starts[length - 1]] for mass in masses)
        own, below = (weights.log_probs[nodes].astype(np.float64) for nodes in (level, trie.suffixes[level]))
        new_backoff = np.log((left + np.exp(own)) / (left_below + np.exp(below)))
        change = np.exp(own) * (below + new_backoff - own) + left * (new_backoff - np.log(left / left_below))
        costs[level] = np.expm1(-joint[prefixes] * change)
    return costs
