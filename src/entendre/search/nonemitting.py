"""The non-emitting step of the beam search: word labels, semantic tags, calls and returns.

It follows the arcs that consume no frame.
"""

from numba import njit

from entendre.automaton import ANY_WORD, CALL, EPSILON, RETURN
from entendre.lm.query import advance
from entendre.search.hypotheses import (
    EMPTY_STACK,
    NO_BUCKET,
    NOT_STORED,
    Workspace,
    append_event,
    extend_hash,
    merge_hypothesis,
    push_frame,
)
from entendre.search.space import SearchTables
from entendre.search.state_key import pack_state_key, unpack_state_key

OVERFLOW = -1
EVENTS_PER_ROW = 4  # a row gets another event each time its score improves


@njit(cache=True)
def process_nonemitting(
    space: SearchTables,
    workspace: Workspace,
    active_count: int,
    event_count: int,
    frame_index: int,
    cutoffs: tuple[float, float],
) -> tuple[int, int]:
    """Put the epsilon closure of the active hypotheses in `workspace.expanded`.

    `cutoffs` are the scores under which no first unit of a word could survive: without a word boundary before it, and
    with one. Return the row count, or OVERFLOW if a buffer filled, and the event count.
    """
    graph, labels, config = space.graph, space.labels, space.config
    (rows, buckets), pending_rows, stacks = workspace.expanded, workspace.pending_rows, workspace.stacks
    row_count, pending_count, active_index = 0, 0, 0
    max_event_count = event_count + EVENTS_PER_ROW * len(rows)
    while pending_count or active_index < active_count:
        if pending_count:
            pending_count -= 1
            source, word_bonus = rows[pending_rows[pending_count]], 0.0
        else:
            source, word_bonus = workspace.active[active_index], config.word_bonus
            active_index += 1
        # `source` is a view of a row that a merge may overwrite.
        source_score, source_event = source.score, source.event
        node, source_stack_id, last_unit, follows_boundary = unpack_state_key(source.state_key)
        cutoff = cutoffs[1] if follows_boundary else cutoffs[0]
        if source_score + word_bonus <= cutoff:
            continue
        if source.bucket == NO_BUCKET and graph.is_state[node]:  # the initial hypothesis, which may start a word
            identity = source.state_key, source.lm_state, source.history_hash
            row_count, row = merge_hypothesis(rows, buckets, row_count, identity, source_score, source_event)
            if row != NOT_STORED:
                pending_rows[pending_count], pending_count = row, pending_count + 1
            continue
        for arc_index in range(graph.nonemitting_offsets[node], graph.nonemitting_offsets[node + 1]):
            arc = graph.nonemitting_arcs[arc_index]
            label, target, stack_id = arc.label, arc.target, source_stack_id
            score = source_score + word_bonus + config.lm_weight * arc.weight
            lm_state, history_hash = source.lm_state, source.history_hash
            if label >= ANY_WORD:
                score += labels.bonus[label]
                if labels.lm_word[label] >= 0:
                    log_prob, lm_state = advance(space.lm, lm_state, labels.lm_word[label])
                    score += config.lm_weight * log_prob
                if labels.is_distinguishing[label]:
                    history_hash = extend_hash(history_hash, label + 1)
            if score <= cutoff or (label == RETURN and stack_id == EMPTY_STACK):
                continue
            if label == RETURN:
                target, stack_id = stacks.frames[stack_id].return_node, stacks.frames[stack_id].parent
            elif label < EPSILON:
                target, stack_id = graph.entries[CALL - label], push_frame(stacks, stack_id, target)
            if stack_id == NOT_STORED or event_count == max_event_count or pending_count == len(pending_rows):
                return OVERFLOW, event_count
            identity = pack_state_key(target, stack_id, last_unit, follows_boundary), lm_state, history_hash
            row_count, row = merge_hypothesis(rows, buckets, row_count, identity, score, source_event)
            if row != NOT_STORED:
                pending_rows[pending_count], pending_count = row, pending_count + 1
                if label >= ANY_WORD:
                    rows[row].event = event_count
                    event_count = append_event(workspace.events, event_count, source_event, ~label, frame_index)
    for row in range(row_count):
        buckets[rows[row].bucket] = 0
    return OVERFLOW if row_count == len(rows) else row_count, event_count
