"""The emitting step of the beam search: every hypothesis consumes one frame.

`beam` calls it once for each frame.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from entendre.search.graph import ANY_UNIT
from entendre.search.hypotheses import HypothesisTable, extend_hash, merge_hypothesis
from entendre.search.space import ENDS_WORD, SPELLS, STARTS_WORD, SearchTables
from entendre.search.state_key import NO_UNIT, pack_state_key, unpack_state_key

# An out-of-vocabulary word is spelt only from each frame's top units.
TOP_UNIT_COUNT, _TOP_UNIT_BEAM = 24, 7.0


class FrameScores(NamedTuple):
    log_probs: np.ndarray  # (unit_count,)
    top_units: np.ndarray  # the candidates for an ANY_UNIT arc, best first
    best_log_prob: float  # over all units but the blank and the pauses
    best_word_start_log_prob: float


@njit(cache=True)
def rank_units(log_probs: np.ndarray, unit_flags: np.ndarray, top_units: np.ndarray) -> FrameScores:
    """`top_units` is a buffer of TOP_UNIT_COUNT + 1 integers, which the result refers to."""
    count, best, best_word_start, cutoff = 0, -np.inf, -np.inf, -np.inf
    for unit in range(len(log_probs)):
        flags, log_prob = unit_flags[unit], log_probs[unit]
        if flags:
            best = max(best, log_prob)
            if flags & STARTS_WORD:
                best_word_start = max(best_word_start, log_prob)
            if flags & SPELLS and log_prob > cutoff:
                index = count
                while index and log_probs[top_units[index - 1]] < log_prob:
                    top_units[index] = top_units[index - 1]
                    index -= 1
                top_units[index] = unit
                count = min(count + 1, TOP_UNIT_COUNT)
                cutoff = log_probs[top_units[0]] - _TOP_UNIT_BEAM
    while count and log_probs[top_units[count - 1]] < cutoff:
        count -= 1
    return FrameScores(log_probs, top_units[:count], best, best_word_start)


@njit(cache=True)
def process_emitting(
    hypotheses: np.ndarray,
    starts_word: bool,
    frame: FrameScores,
    space: SearchTables,
    table: HypothesisTable,
    row_count: int,
    cutoff: float,
) -> tuple[int, float]:
    """Extend `hypotheses` by `frame` into `table`; return its row count and the cutoff, which is best score - beam.

    With `starts_word`, they come from `process_nonemitting` and must enter a word. Otherwise they are the active
    hypotheses, which may also repeat their unit or take the blank or a pause.
    """
    graph, units, config = space.graph, space.units, space.config
    log_probs, top_units, (rows, buckets) = frame.log_probs, frame.top_units, table
    flags, blank, beam, offsets = units.flags, units.blank, config.beam, graph.emitting_offsets
    boundary_penalty = config.join_penalty if starts_word else config.split_penalty
    for index in range(len(hypotheses)):
        source = hypotheses[index]
        state_key, lm_state, history_hash, event = source.state_key, source.lm_state, source.history_hash, source.event
        node, stack_id, last_unit, follows_boundary = unpack_state_key(state_key)
        exit_score = source.score if last_unit == NO_UNIT else source.score + units.exit_log_probs[last_unit]
        if not starts_word:
            if last_unit != NO_UNIT and last_unit != blank:
                score = source.score + units.self_loop_log_probs[last_unit] + log_probs[last_unit]
                if score > cutoff:
                    cutoff, identity = max(cutoff, score - beam), (state_key, lm_state, history_hash)
                    row_count, _ = merge_hypothesis(rows, buckets, row_count, identity, score, event)
            if blank >= 0:
                score = source.score + log_probs[blank] - config.blank_penalty
                if score > cutoff:
                    cutoff = max(cutoff, score - beam)
                    identity = pack_state_key(node, stack_id, blank, follows_boundary), lm_state, history_hash
                    row_count, _ = merge_hypothesis(rows, buckets, row_count, identity, score, event)
            for pause in units.pauses:
                score = exit_score + log_probs[pause]
                if score <= cutoff or pause == last_unit:
                    continue
                ends_word = graph.nonemitting_offsets[node] < graph.nonemitting_offsets[node + 1]
                if config.split_penalty < np.inf or ends_word or graph.is_state[node]:
                    cutoff = max(cutoff, score - beam)
                    identity = pack_state_key(node, stack_id, pause, 1), lm_state, history_hash
                    row_count, _ = merge_hypothesis(rows, buckets, row_count, identity, score, event)
            if graph.is_state[node]:  # only the initial hypothesis; `process_nonemitting` forwards it
                continue
        for arc_index in range(offsets[node], offsets[node + 1]):
            arc = graph.emitting_arcs[arc_index]
            is_wildcard = arc.label == ANY_UNIT
            for rank in range(len(top_units) if is_wildcard else 1):
                unit = top_units[rank] if is_wildcard else arc.label
                score = exit_score + log_probs[unit] + config.lm_weight * arc.weight
                score -= is_wildcard * config.unknown_penalty
                if score <= cutoff:
                    break
                if unit == last_unit and blank >= 0:
                    continue
                if bool(follows_boundary or flags[unit] & STARTS_WORD) != starts_word:
                    score -= np.inf if is_wildcard else boundary_penalty
                    if score <= cutoff:
                        continue
                cutoff = max(cutoff, score - beam)
                target_key = pack_state_key(arc.target, stack_id, unit, flags[unit] & ENDS_WORD > 0)
                is_distinguishing = is_wildcard and config.distinguishes_spellings
                identity = target_key, lm_state, extend_hash(history_hash, unit) if is_distinguishing else history_hash
                row_count, _ = merge_hypothesis(rows, buckets, row_count, identity, score, event)
    return row_count, cutoff
