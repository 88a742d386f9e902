"""Forced alignment for training: the best path through one transcript, with no pruning and no language model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

_INSIDE = -1


@dataclass(frozen=True)
class Chains:
    """Left-to-right chains of nodes between junctions. A path runs from junction 0 to the last one."""

    labels: np.ndarray  # (nodes,) what each node stands for
    entries: np.ndarray  # (nodes,) the junction before the first node of a chain, -1 for the other nodes
    exits: np.ndarray  # (nodes,) the junction after its last node

    @classmethod
    def of(cls, words: Sequence[Sequence[Sequence[int]]], pauses: Sequence[int]) -> "Chains":
        """Each word is a choice of label sequences. Any run of pauses may come before, between and after words."""
        nodes: list[tuple[int, int, int]] = []
        for junction, variants in enumerate([*words, []]):
            nodes += [(pause, junction, junction) for pause in pauses]
            for labels in variants:
                inside = [_INSIDE] * (len(labels) - 1)
                nodes += zip(labels, [junction, *inside], [*inside, junction + 1], strict=True)
        return cls(*np.array(nodes, np.int32).T.copy())

    def best_path(self, scores: np.ndarray, columns: np.ndarray, stay: np.ndarray) -> np.ndarray:
        """A node for each frame; none if the frames are too few.

        Node n scores `scores[frame, columns[n]]`, and loops with the probability `stay[n]`.
        """
        return _viterbi(scores, columns, np.log(stay), np.log1p(-stay), self.entries, self.exits)


@njit(cache=True, nogil=True)
def _viterbi(
    scores: np.ndarray, columns: np.ndarray, stay: np.ndarray, leave: np.ndarray, entries: np.ndarray, exits: np.ndarray
) -> np.ndarray:
    # best[t, n] = scores[t, n] + max(best[t-1, n] + stay[n], best[t-1, m] + leave[m]) for the nodes m before n
    frames, nodes, junctions = len(scores), len(columns), exits.max() + 1
    best, at_junction = np.full(nodes, -np.inf), np.full(junctions, -np.inf)
    at_junction[0] = 0
    moved = np.empty((frames, nodes), np.bool_)
    arrived_from = np.empty((frames, junctions), np.int32)
    for frame in range(frames):
        for node in range(nodes - 1, -1, -1):  # backwards, so that best[node - 1] is still the last frame's
            held = best[node] + stay[node]
            entered = best[node - 1] + leave[node - 1] if entries[node] == _INSIDE else at_junction[entries[node]]
            moved[frame, node] = entered > held
            best[node] = max(held, entered) + scores[frame, columns[node]]
        at_junction[:] = -np.inf
        for node in range(nodes):
            if exits[node] != _INSIDE and best[node] + leave[node] > at_junction[exits[node]]:
                at_junction[exits[node]] = best[node] + leave[node]
                arrived_from[frame, exits[node]] = node
    if not frames or at_junction[-1] == -np.inf:
        return np.empty(0, np.int32)
    return _trace_back(moved, arrived_from, entries)


@njit(cache=True, nogil=True)
def _trace_back(moved: np.ndarray, arrived_from: np.ndarray, entries: np.ndarray) -> np.ndarray:
    path = np.empty(len(moved), np.int32)
    path[-1] = node = arrived_from[-1, -1]
    for frame in range(len(moved) - 1, 0, -1):
        if moved[frame, node]:
            node = node - 1 if entries[node] == _INSIDE else arrived_from[frame - 1, entries[node]]
        path[frame - 1] = node
    return path
