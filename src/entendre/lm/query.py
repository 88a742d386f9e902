"""Scoring one word at a time, with the state held by the caller.

The n-grams are the nodes of a trie, numbered by length and then by their words. Node 0 is the empty history, and
word `w` alone is node `w + 1`. A longer node stores no word, only the node of its suffix: the suffixes of siblings are
siblings too, in the same order, so one number is both the key that a search compares and the way to back off.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

EMPTY_HISTORY = 0
COMPACT_STEP = 2.0**-10  # 16 bits then span ±32 nats, with an error of 0.05% at most


class Tables(NamedTuple):
    """A back-off model. Every prefix and every suffix of an n-gram is in it."""

    suffixes: np.ndarray  # uint32 per node: the n-gram without its first word
    children: np.ndarray  # uint32 per history, and one more: h is continued by nodes children[h] to children[h + 1]
    log_probs: np.ndarray  # per node: its last word, given the others
    backoffs: np.ndarray  # per history, which is any node below the highest order
    step: float  # the natural logarithm that a 1 stands for in the two arrays above


def compact_tables(suffixes: np.ndarray, children: np.ndarray, log_probs: np.ndarray, backoffs: np.ndarray) -> Tables:
    """Tables with int16 weights. They are read-only, so that built and memory-mapped ones share a numba type."""
    suffixes, children, log_probs, backoffs = views = [
        array.view(np.ndarray) for array in (suffixes, children, log_probs, backoffs)
    ]
    for view in views:
        view.flags.writeable = False
    return Tables(suffixes, children, log_probs, backoffs, COMPACT_STEP)


NO_TABLES = compact_tables(*(np.empty(0, dtype) for dtype in (np.uint32, np.uint32, np.int16, np.int16)))


@njit(cache=True)
def advance(tables: Tables, state: int, word: int) -> tuple[float, int]:
    """The natural log probability of `word` in `state`, and the next state. NO_TABLES gives (0.0, 0).

    A state is the shortest history that predicts what the whole one does, so that hypotheses merge early.
    """
    suffixes, children, log_probs, backoffs, step = tables
    if len(suffixes) == 0:
        return 0.0, EMPTY_HISTORY

    unmatched, history = 0, np.int64(state)
    while history != EMPTY_HISTORY:
        unmatched, history = unmatched + 1, np.int64(suffixes[history])

    # Lengthen the match by one word of history at a time. After a miss, nothing longer can match.
    node = np.int64(word) + 1
    while unmatched:
        history = np.int64(state)
        for _ in range(unmatched - 1):
            history = np.int64(suffixes[history])
        longer = _find(suffixes, np.int64(children[history]), np.int64(children[history + 1]), node)
        if longer < 0:
            break
        node, unmatched = longer, unmatched - 1

    steps, history = np.float64(log_probs[node]), np.int64(state)
    for _ in range(unmatched):
        steps, history = steps + backoffs[history], np.int64(suffixes[history])

    while node != EMPTY_HISTORY and (
        node >= len(backoffs) or (children[node] == children[node + 1] and backoffs[node] == 0)
    ):
        node = np.int64(suffixes[node])
    return steps * step, int(node)


@njit(cache=True, inline="always")
def _find(keys: np.ndarray, start: int, end: int, key: int) -> int:
    """Where `key` is in the sorted `keys[start:end]`, or -1. The loop compiles without a branch to mispredict."""
    size = end - start
    while size > 1:
        half = size >> 1
        start += half * (keys[np.uint64(start + half)] <= key)
        size -= half
    return start if size and keys[np.uint64(start)] == key else -1
