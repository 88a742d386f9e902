"""What a search graph allows after the last frame: whether the sentence can end there, and whether it can go on."""

from dataclasses import dataclass

import numpy as np

from entendre.automaton import CALL, FILLERS, RETURN
from entendre.search.decoder import Decoder
from entendre.search.graph import Graph
from entendre.search.hypotheses import EMPTY_STACK
from entendre.search.state_key import unpack_state_key

_PARSE_MARGIN = 4.0  # nats; hypotheses this close to the best count as other parses of the same words

_Position = tuple[int, tuple[int, ...]]  # a node, and the nodes that its calls return to


@dataclass(frozen=True)
class Lookahead:
    prefix_cost: float  # nats by which the best path, wherever in the graph it ends, is below the unconstrained one
    can_end: bool
    can_continue: bool  # with a word other than a filler


def compute_lookahead(decoder: Decoder, log_probs: np.ndarray) -> Lookahead:
    state = decoder.with_options(blank_penalty=0.0).create_state()  # so that the score compares with a free path's
    decoder.advance(state, log_probs)
    hypotheses, stack_frames = state.get_active_hypotheses()
    prefix_score = float(hypotheses["score"].max(initial=-np.inf))
    positions = set()
    for state_key in hypotheses["state_key"][hypotheses["score"] >= prefix_score - _PARSE_MARGIN].tolist():
        node, stack_id, _, _ = unpack_state_key.py_func(state_key)
        stack: tuple[int, ...] = ()
        while stack_id != EMPTY_STACK:
            return_node, stack_id = stack_frames[stack_id].tolist()
            stack = (return_node, *stack)
        positions.add((node, stack))
    filler_calls = {CALL - index for index, name in enumerate(decoder.automaton.nonterminals) if name == FILLERS}
    return Lookahead(
        float(log_probs.max(axis=1).sum()) - prefix_score,
        *_follow_nonemitting_arcs(state.space.graph, positions, filler_calls),
    )


def _follow_nonemitting_arcs(graph: Graph, positions: set[_Position], excluded_labels: set[int]) -> tuple[bool, bool]:
    """Whether `positions` lead to the end of the sentence, and whether they lead to the start of a word."""
    can_end = can_continue = False
    pending = list(positions)
    while pending and not (can_end and can_continue):
        node, stack = pending.pop()
        can_continue |= bool(graph.is_state[node] and graph.emitting_offsets[node] < graph.emitting_offsets[node + 1])
        arcs = graph.nonemitting_arcs[graph.nonemitting_offsets[node] : graph.nonemitting_offsets[node + 1]]
        for _, label, target, _ in arcs.tolist():
            if label in excluded_labels or (label == RETURN and not stack):
                can_end |= label == RETURN
                continue
            if label == RETURN:
                position = stack[-1], stack[:-1]
            else:
                position = (int(graph.entries[CALL - label]), (*stack, target)) if label <= CALL else (target, stack)
            if position not in positions:
                positions.add(position)
                pending.append(position)
    return can_end, can_continue
