"""The frame loop of the beam search: Viterbi token passing over a `Graph`, for CTC and HMM topologies alike.

A hypothesis sits at the node that its last unit led to. It follows the non-emitting arcs there only in a frame where
the next word could begin, so the n-gram model does not score every prefix that is also a word, and silence is cheap.
The kernels only read their `SearchTables`, and keep the search state in a `Workspace`.
"""

import numpy as np
from numba import njit

from entendre.automaton import RETURN
from entendre.lm.query import advance
from entendre.search.emitting import TOP_UNIT_COUNT, process_emitting, rank_units
from entendre.search.hypotheses import EMPTY_STACK, NO_BUCKET, Workspace, append_event
from entendre.search.nonemitting import EVENTS_PER_ROW, OVERFLOW, process_nonemitting
from entendre.search.space import SearchTables
from entendre.search.state_key import unpack_state_key

_HISTOGRAM_BIN_COUNT = 128
MAX_EVENTS_PER_ROW = EVENTS_PER_ROW + 1  # in one frame; pruning adds one for each survivor


@njit(cache=True, nogil=True)
def advance_frames(
    log_probs: np.ndarray,
    space: SearchTables,
    workspace: Workspace,
    first_frame: int,
    active_count: int,
    event_count: int,
) -> tuple[int, int, int]:
    """Return the number of frames consumed, and the active and event counts after them.

    It stops early, before a frame that the buffers of `workspace` are too small for.
    """
    active, emitted, config = workspace.active, workspace.emitted, space.config
    top_units = np.empty(TOP_UNIT_COUNT + 1, np.int32)
    for index in range(len(log_probs)):
        if event_count + MAX_EVENTS_PER_ROW * len(active) > len(workspace.events):
            return index, active_count, event_count
        frame, frame_index = rank_units(log_probs[index], space.units.flags, top_units), first_frame + index
        # Typed variables, because numba compiles a kernel again for each literal argument.
        continues, starts, no_rows = np.bool_(False), np.bool_(True), np.int64(0)
        row_count, cutoff = process_emitting(active[:active_count], continues, frame, space, emitted, no_rows, -np.inf)
        best_without_boundary = max(frame.best_word_start_log_prob, frame.best_log_prob - config.join_penalty)
        cutoffs = cutoff - best_without_boundary, cutoff - frame.best_log_prob
        expanded_count, next_event_count = process_nonemitting(
            space, workspace, active_count, event_count, frame_index, cutoffs
        )
        if expanded_count == OVERFLOW:
            return index, active_count, event_count
        expanded = workspace.expanded.rows[:expanded_count]
        row_count, cutoff = process_emitting(expanded, starts, frame, space, emitted, row_count, cutoff)
        if row_count == len(emitted.rows):
            return index, active_count, event_count
        cutoff = _tighten_cutoff(emitted.rows[:row_count], cutoff, config.max_active)
        active_count, event_count = _prune_hypotheses(workspace, row_count, cutoff, frame_index, next_event_count)
    return len(log_probs), active_count, event_count


@njit(cache=True)
def _tighten_cutoff(hypotheses: np.ndarray, cutoff: float, max_active: int) -> float:
    """Histogram pruning: one pass finds the cutoff that keeps about `max_active`, and ties are never separated."""
    if len(hypotheses) <= max_active:
        return cutoff
    survivor_count, best_score = 0, -np.inf
    for hypothesis in hypotheses:
        survivor_count += hypothesis.score > cutoff
        best_score = max(best_score, hypothesis.score)
    if survivor_count <= max_active:
        return cutoff
    counts = np.zeros(_HISTOGRAM_BIN_COUNT + 1, np.int32)
    bin_width = (best_score - cutoff) / _HISTOGRAM_BIN_COUNT
    for hypothesis in hypotheses:
        counts[min(int((best_score - hypothesis.score) / bin_width), _HISTOGRAM_BIN_COUNT)] += 1
    bin_count, kept_count = 0, 0
    while kept_count < max_active:
        bin_count, kept_count = bin_count + 1, kept_count + counts[bin_count]
    return best_score - bin_width * bin_count


@njit(cache=True)
def _prune_hypotheses(
    workspace: Workspace, row_count: int, cutoff: float, frame_index: int, event_count: int
) -> tuple[int, int]:
    """Move the emitted hypotheses over `cutoff` to `active`, the best first so that the next cutoff starts high."""
    (rows, buckets), active, events = workspace.emitted, workspace.active, workspace.events
    best_score, active_count = -np.inf, 0
    for hypothesis in rows[:row_count]:
        buckets[hypothesis.bucket] = 0
        best_score = max(best_score, hypothesis.score)
    for hypothesis in rows[:row_count]:
        if hypothesis.score > cutoff:
            _, _, last_unit, _ = unpack_state_key(hypothesis.state_key)
            if events[hypothesis.event].symbol != last_unit:
                event_count = append_event(events, event_count, hypothesis.event, last_unit, frame_index)
                hypothesis.event = event_count - 1
            hypothesis.bucket = NO_BUCKET
            active[active_count] = hypothesis
            if hypothesis.score == best_score:
                active[active_count] = active[0]
                active[0] = hypothesis
            active_count += 1
    return active_count, event_count


@njit(cache=True, nogil=True)
def find_final_hypotheses(
    space: SearchTables, workspace: Workspace, frame_count: int, active_count: int, event_count: int
) -> int:
    """Put the hypotheses that can end here first in `workspace.expanded`; return their count, or OVERFLOW.

    Their last events lie past `event_count` and the active hypotheses do not change, so the search can continue.
    """
    if event_count + MAX_EVENTS_PER_ROW * len(workspace.active) > len(workspace.events):
        return OVERFLOW
    row_count, _ = process_nonemitting(space, workspace, active_count, event_count, frame_count, (-np.inf, -np.inf))
    if row_count == OVERFLOW:
        return OVERFLOW
    graph, config, rows, final_count = space.graph, space.config, workspace.expanded.rows, 0
    for hypothesis in rows[:row_count]:
        node, stack_id, _, _ = unpack_state_key(hypothesis.state_key)
        is_final = False
        for arc_index in range(graph.nonemitting_offsets[node], graph.nonemitting_offsets[node + 1]):
            is_final |= stack_id == EMPTY_STACK and graph.nonemitting_arcs[arc_index].label == RETURN
        if is_final:
            if config.lm_end_word >= 0:
                hypothesis.score += config.lm_weight * advance(space.lm, hypothesis.lm_state, config.lm_end_word)[0]
            rows[final_count] = hypothesis
            final_count += 1
    return final_count
