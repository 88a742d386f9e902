"""A trie from n-grams that are listed in any order, and perhaps without their prefixes and suffixes."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from entendre.lm.trie import Trie, TrieBuilder

_MIX = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio
_HALF = np.uint64(32)


class DigestIndex:
    """Finds where 64-bit digests stand in an array."""

    def __init__(self, digests: np.ndarray) -> None:
        self._slots = np.zeros((1 << (3 * len(digests) // 2 + 1).bit_length(), 2), np.uint64)
        _insert(self._slots, digests)

    def find(self, digests: np.ndarray) -> np.ndarray:
        """The position of each, or -1."""
        return _look_up(self._slots, digests.ravel()).reshape(digests.shape)


def trie_of(ngrams: Sequence[np.ndarray], word_count: int) -> tuple[Trie, np.ndarray]:
    """`ngrams` has an array for each length, of rows of unigram nodes. Also returns the node of each row in turn.

    As in KenLM, an n-gram is known by a 64-bit digest.
    """
    rows, links = list(ngrams), {}  # for each length, where the prefix and the suffix of each row are among the shorter
    for length in range(len(rows), 2, -1):
        links[length], rows[length - 2] = _linked(rows[length - 1], rows[length - 2])
    builder, nodes = TrieBuilder(word_count), [rows[0][:, 0]]
    for length in range(2, len(rows) + 1):
        prefixes, suffixes = rows[1].T if length == 2 else nodes[-1][links.pop(length)]
        nodes.append(builder.add_level(prefixes, suffixes))
    return builder.trie(), np.concatenate([own[: len(listed)] for own, listed in zip(nodes, ngrams, strict=True)])


def _linked(longer: np.ndarray, shorter: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each prefix and each suffix is in `shorter`, and `shorter` with those that it lacked at its end."""
    width = shorter.shape[1]
    digests = np.stack([_digests(longer, first, width) for first in (0, 1)])
    links = DigestIndex(_digests(shorter, 0, width)).find(digests)
    sides, lacking = np.nonzero(links < 0)
    if not len(lacking):
        return links, shorter
    _, firsts, ranks = np.unique(digests[sides, lacking], return_index=True, return_inverse=True)
    links[sides, lacking] = len(shorter) + ranks
    return links, np.concatenate([shorter, longer[lacking[firsts, None], sides[firsts, None] + np.arange(width)]])


@njit(cache=True)
def _digests(rows: np.ndarray, first: int, width: int) -> np.ndarray:
    digests = np.empty(len(rows), np.uint64)
    for row in range(len(rows)):
        digest = _MIX
        for column in range(first, first + width):
            digest = (digest ^ rows[row, column]) * _MIX
            digest ^= digest >> _HALF
        digests[row] = digest
    return digests


@njit(cache=True, inline="always")
def _slot(slots: np.ndarray, digest: np.uint64) -> np.uint64:
    """A slot holds a digest and its position plus one. Return the one with this digest, or else a free one."""
    mask = np.uint64(len(slots) - 1)
    slot = (digest * _MIX >> _HALF) & mask
    while slots[slot, 1] and slots[slot, 0] != digest:
        slot = (slot + np.uint64(1)) & mask
    return slot


@njit(cache=True)
def _insert(slots: np.ndarray, digests: np.ndarray) -> None:
    for position, digest in enumerate(digests):
        slot = _slot(slots, digest)
        slots[slot, 0], slots[slot, 1] = digest, position + 1


@njit(cache=True)
def _look_up(slots: np.ndarray, digests: np.ndarray) -> np.ndarray:
    positions = np.empty(len(digests), np.int32)
    for index, digest in enumerate(digests):
        positions[index] = np.int64(slots[_slot(slots, digest), 1]) - 1
    return positions
