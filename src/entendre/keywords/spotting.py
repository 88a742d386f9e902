"""Viterbi keyword spotting, against a filler model that is the best unit of each frame."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from entendre.acoustic.base import Topology

_MAX_BOUNDARY_COST = 8.0  # for a CTC model that puts a word boundary where the keyword has none, or the reverse
_MAX_SYMBOL_S = 0.5  # the time that a symbol may take, with the blanks after it


class Match(NamedTuple):
    first_frame: int
    stop_frame: int
    cost: float  # natural log: how much worse the keyword fits than the best units do
    boundary_cost: float  # the same for a word boundary on each side


class KeywordGraph:
    """Every way to spell a keyword in a model's units. Node n lies after the keyword's nth symbol."""

    def __init__(self, spellings: Sequence[str], topology: Topology, frame_s: float) -> None:
        """`spellings` has the symbols of each of the keyword's words."""
        symbols = "".join(spellings)
        word_starts = set(np.cumsum([0, *map(len, spellings[:-1])]).tolist())
        arcs = [
            (node, node + len(letters), unit, _MAX_BOUNDARY_COST * (letters != piece and node not in word_starts))
            for unit, piece in enumerate(topology.pieces)
            if piece and (letters := piece.lstrip())
            for node in range(len(symbols))
            if symbols.startswith(letters, node)
        ]
        self.symbol_count = len(symbols)
        self._arcs = np.array([arc[:3] for arc in arcs], np.int64).reshape(-1, 3)
        self._arc_costs = np.array([arc[3] for arc in arcs], np.float32)
        self._is_word_start = np.array([node in word_starts for node in range(len(symbols))])
        self._topology = topology
        self._separators = [unit for unit, piece in enumerate(topology.pieces) if piece == " "]
        self._word_initial = [unit for unit, piece in enumerate(topology.pieces) if piece and piece.startswith(" ")]
        self._max_frames = round(len(symbols) * _MAX_SYMBOL_S / frame_s)

    def find_matches(self, scores: np.ndarray, max_cost: float) -> Iterator[Match]:
        """The best matches that do not overlap. `scores` are relative to the best unit of each frame."""
        topology = self._topology
        blank = _get_best(scores, [] if topology.blank is None else [topology.blank])
        separator = _get_best(scores, [*self._separators, *topology.pauses])
        # Between two symbols lies a blank, or a separator: free between words, and never in a word of an HMM.
        inner_cost = np.inf if topology.blank is None else _MAX_BOUNDARY_COST
        gaps = np.maximum(blank[:, None], separator[:, None] - np.where(self._is_word_start, 0, inner_cost))
        ends, starts = _search_keyword(scores, self._arcs, self._arc_costs, gaps.astype(np.float32))
        candidates = np.flatnonzero((ends > -max_cost) & (np.arange(len(ends)) - starts < self._max_frames))
        if not len(candidates):
            return
        boundary_costs = np.zeros(len(candidates))
        if topology.blank is not None and self._word_initial:
            initial = _get_best(scores, self._word_initial)
            first_frames = starts[candidates]
            # A separator precedes a word; where there is none, the word's first piece carries the space.
            before = _score_boundaries(separator, blank)[first_frames] if self._separators else initial[first_frames]
            after = _score_boundaries(initial[::-1].copy(), blank[::-1].copy())[len(scores) - 1 - candidates]
            boundary_costs = np.minimum(-before, _MAX_BOUNDARY_COST) + np.minimum(-after, _MAX_BOUNDARY_COST)
        is_taken = np.zeros(len(scores), bool)
        for index in np.argsort(boundary_costs - ends[candidates], kind="stable"):
            last = int(candidates[index])
            if not is_taken[(first := int(starts[last])) : last + 1].any():
                is_taken[first : last + 1] = True
                yield Match(first, last + 1, -float(ends[last]), float(boundary_costs[index]))


def _get_best(scores: np.ndarray, units: Sequence[int]) -> np.ndarray:
    return scores[:, units].max(axis=1, initial=-np.inf)


@njit(cache=True, nogil=True)
def _score_boundaries(boundary: np.ndarray, blank: np.ndarray) -> np.ndarray:
    """For each frame, the best score of a boundary unit, or the segment's start, then blanks up to that frame."""
    best = np.zeros(len(blank) + 1, np.float32)
    for frame in range(len(blank)):
        best[frame + 1] = max(boundary[frame], best[frame] + blank[frame])
    return best


@njit(cache=True, nogil=True)
def _search_keyword(
    scores: np.ndarray, arcs: np.ndarray, arc_costs: np.ndarray, gaps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each frame, the score and the first frame of the best path whose last unit ends there.

    `arcs` is (arc_count, 3): source node, target node, unit. `gaps` is (frame_count, node_count).
    """
    frame_count, node_count = gaps.shape
    ends, starts = np.full(frame_count, -np.inf), np.zeros(frame_count, np.int64)
    in_arc, arc_start = np.full(len(arcs), -np.inf), np.zeros(len(arcs), np.int64)
    in_gap, gap_start = np.full(node_count, -np.inf), np.zeros(node_count, np.int64)
    # The best arc that ended at each node in the previous frame: its score, first frame and unit.
    arrived, arrived_start = np.full(node_count + 1, -np.inf), np.zeros(node_count + 1, np.int64)
    arrived_unit = np.full(node_count + 1, -1)
    for frame in range(frame_count):
        in_gap[0], gap_start[0] = 0.0, frame
        for arc in range(len(arcs)):
            source, unit = arcs[arc, 0], arcs[arc, 2]
            entry, entry_start = in_gap[source], gap_start[source]
            if arrived[source] > entry and arrived_unit[source] != unit:  # CTC needs a blank between equal units
                entry, entry_start = arrived[source], arrived_start[source]
            if entry - arc_costs[arc] > in_arc[arc]:
                in_arc[arc], arc_start[arc] = entry - arc_costs[arc], entry_start
            in_arc[arc] += scores[frame, unit]
        for node in range(1, node_count):
            if arrived[node] > in_gap[node]:
                in_gap[node], gap_start[node] = arrived[node], arrived_start[node]
            in_gap[node] += gaps[frame, node]
        arrived[:] = -np.inf
        for arc in range(len(arcs)):
            target = arcs[arc, 1]
            if in_arc[arc] > arrived[target]:
                arrived[target], arrived_start[target], arrived_unit[target] = in_arc[arc], arc_start[arc], arcs[arc, 2]
        ends[frame], starts[frame] = arrived[node_count], arrived_start[node_count]
    return ends, starts
