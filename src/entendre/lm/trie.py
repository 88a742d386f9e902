"""Which n-grams a model has, apart from their weights. The layout is described in `query`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from entendre.errors import LimitError

_MAX_NODES = 2**32 - 1
_SHIFT, _LOW_HALF = np.uint64(32), np.uint64(_MAX_NODES)
_FEW = 24  # up to this many, an insertion sort beats a call to quicksort


@dataclass(frozen=True, eq=False)
class Trie:
    starts: tuple[int, ...]  # the n-grams of length n are the nodes starts[n] to starts[n + 1]
    suffixes: np.ndarray
    children: np.ndarray

    @property
    def order(self) -> int:
        return len(self.starts) - 2

    @property
    def history_count(self) -> int:
        return self.starts[-2]

    def __len__(self) -> int:
        return self.starts[-1]

    def level(self, length: int) -> slice:
        return slice(self.starts[length], self.starts[length + 1])

    def prefixes(self, length: int) -> np.ndarray:
        """For each n-gram of that length, its node without the last word."""
        first, end = self.starts[length - 1 : length + 1]
        return np.repeat(np.arange(first, end, dtype=np.uint32), np.diff(self.children[first : end + 1]))

    def last_words(self) -> np.ndarray:
        """For each node, the unigram node of its last word."""
        words = np.arange(len(self), dtype=np.uint32)
        for length in range(2, self.order + 1):
            words[self.level(length)] = words[self.suffixes[self.level(length)]]
        return words

    def subset(self, wanted: np.ndarray) -> tuple["Trie", np.ndarray]:
        """Keep the `wanted` n-grams, their prefixes and suffixes, and every word. Also returns the mask of those."""
        kept = wanted.copy()
        kept[: self.starts[2]] = True
        for length in range(self.order, 2, -1):
            here = kept[self.level(length)]
            kept[self.prefixes(length)[here]] = kept[self.suffixes[self.level(length)][here]] = True
        kept_before = np.zeros(len(self) + 1, np.uint32)
        np.cumsum(kept, out=kept_before[1:])
        starts = tuple(kept_before[list(self.starts)].tolist())
        children = self.children[np.append(kept[: self.history_count], True)]
        return Trie(starts, kept_before[self.suffixes[kept]], kept_before[children]), kept


class TrieBuilder:
    """Takes the n-grams of each length in turn, from bigrams up."""

    def __init__(self, word_count: int) -> None:
        self._starts = [0, 1, word_count + 1]
        self._suffixes, self._children = [np.zeros(word_count + 1, np.uint32)], [np.ones(1, np.uint32)]

    def add_level(self, prefixes: np.ndarray, suffixes: np.ndarray) -> np.ndarray:
        """N-grams come in any order and may repeat, as the nodes of their prefixes and suffixes. Return their own."""
        first, end = self._starts[-2:]
        distinct, ranks = np.unique(prefixes << _SHIFT | suffixes, return_inverse=True)
        sizes = np.bincount((distinct >> _SHIFT).astype(np.int64) - first, minlength=end - first)
        self._children.append((end + np.cumsum(sizes) - sizes).astype(np.uint32))
        self._suffixes.append(distinct.astype(np.uint32))
        self._starts.append(end + len(distinct))
        return (end + ranks).astype(np.uint32)

    def trie(self) -> Trie:
        children = np.concatenate([*self._children, np.array(self._starts[-1:], np.uint32)])
        return Trie(tuple(self._starts), np.concatenate(self._suffixes), children)


def union(tries: Sequence[Trie], renumberings: Sequence[np.ndarray], word_count: int) -> tuple[Trie, list[np.ndarray]]:
    """All the n-grams of `tries`, whose unigram nodes are renumbered first. Also returns where each node went."""
    moves = [np.resize(words, len(trie)) for trie, words in zip(tries, renumberings, strict=True)]
    builder = TrieBuilder(word_count)
    for length in range(2, max(trie.order for trie in tries) + 1):
        present = [(trie, moved) for trie, moved in zip(tries, moves, strict=True) if trie.order >= length]
        nodes = builder.add_level(
            np.concatenate([moved[trie.prefixes(length)] for trie, moved in present]),
            np.concatenate([moved[trie.suffixes[trie.level(length)]] for trie, moved in present]),
        )
        for trie, moved in present:
            moved[trie.level(length)], nodes = np.split(nodes, [trie.starts[length + 1] - trie.starts[length]])
    return builder.trie(), moves


def count_ngrams(nodes: np.ndarray, word_count: int, order: int) -> tuple[Trie, np.ndarray]:
    """The n-grams of a text of unigram nodes, in which a 0 ends each sentence, and how often each occurs."""
    # Room for the case where nothing repeats. Pages that are never written take no memory.
    room = word_count + 2 + len(nodes) * (order - 1)
    if room > _MAX_NODES:
        raise LimitError(f"{len(nodes):,} tokens are too many at order {order}; the limit is {_MAX_NODES:,} n-grams")
    suffixes, children, counts = (np.zeros(room, np.uint32) for _ in range(3))
    starts, children[0] = [0, 1, word_count + 1], 1
    places = _group_by_word(nodes, counts[: word_count + 1])
    for _ in range(order - 1):
        nodes, end = _lengthen(nodes, places, starts[-2], starts[-1], suffixes, children, counts)
        starts.append(end)
    children[starts[-2]] = starts[-1]
    return Trie(tuple(starts), suffixes[: starts[-1]], children[: starts[-2] + 1]), counts[: starts[-1]]


@njit(cache=True)
def _group_by_word(nodes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Count the words, and return their places in the text, sorted by word."""
    for node in nodes:
        counts[node] += node != 0
    free, total = np.empty(len(counts), np.uint32), 0
    for node in range(len(counts)):
        free[node] = total
        total += counts[node]
    places = np.empty(total, np.uint32)
    for place, node in enumerate(nodes):
        if node:
            places[free[node]] = place
            free[node] += 1
    return places


@njit(cache=True)
def _lengthen(
    nodes: np.ndarray,
    places: np.ndarray,
    first: int,
    end: int,
    suffixes: np.ndarray,
    children: np.ndarray,
    counts: np.ndarray,
) -> tuple[np.ndarray, int]:
    """Add the n-grams that continue nodes `first` to `end`; return the one at each place, and the new end.

    `places` lists where each of those nodes occurs, node by node, and is left in that order for the new ones.
    The suffix of the longer n-gram at a place is the shorter one at the next place.
    """
    total, largest = 0, 0
    for history in range(first, end):
        total, largest = total + counts[history], max(largest, counts[history])
    # Scattered reads and writes get loops of their own, where their cache misses overlap.
    following = np.empty(total, np.uint32)
    for index in range(total):
        following[index] = nodes[places[index] + 1]

    keys, read, written, node = np.empty(largest, np.uint64), 0, 0, end - 1
    for history in range(first, end):
        size = int(np.int64(counts[history]))
        for index in range(size):
            keys[index] = np.uint64(following[read + index]) << _SHIFT | places[read + index]
        _sort(keys, size)
        children[history], read, previous = node + 1, read + size, 0
        for index in range(size):
            suffix = int(np.int64(keys[index] >> _SHIFT))
            if suffix == 0:  # the sentence ends here
                continue
            if suffix != previous:
                node, previous = node + 1, suffix
                suffixes[node] = suffix
            counts[node] += 1
            places[written], following[written] = keys[index] & _LOW_HALF, node
            written += 1

    longer = np.zeros(len(nodes), np.uint32)
    for index in range(written):
        longer[places[index]] = following[index]
    return longer, node + 1


@njit(cache=True, inline="always")
def _sort(keys: np.ndarray, size: int) -> None:
    if size > _FEW:
        keys[:size].sort()
    else:
        for index in range(1, size):
            key, gap = keys[index], index
            while gap and keys[gap - 1] > key:
                keys[gap] = keys[gap - 1]
                gap -= 1
            keys[gap] = key
