"""A decoding graph read at the level of words, for a search that does its own spelling."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from entendre.automaton import ANY_WORD, CALL, EPSILON, RETURN
from entendre.search.graph import ANY_UNIT, Graph
from entendre.text.tags import Token

Position = tuple[int, tuple[int, ...]]  # an automaton state and its call stack
Positions = frozenset[Position]


class WordAcceptor:
    """Determinises on demand. Wildcards are left out, as are the tags whose bonus is -inf; weights are ignored."""

    def __init__(self, graph: Graph, tokens: Sequence[Token], bonuses: np.ndarray) -> None:
        self._graph, self._tokens, self._bonuses = graph, tokens, bonuses
        self._arcs: dict[int, list[tuple[int, int]]] = {}
        self.start: Positions = frozenset({(int(graph.entries[0]), ())})

    def expand(self, positions: Positions) -> tuple[dict[str, Positions], bool]:
        """Each word that can come next with the positions after it, and whether a sentence can end here."""
        successors: dict[str, set[Position]] = defaultdict(set)
        pending, visited, is_final = list(positions), set(positions), False
        while pending:
            state, stack = pending.pop()
            if state not in self._arcs:
                self._arcs[state] = list(self._find_arcs(state))
            for label, target in self._arcs[state]:
                if label > ANY_WORD and isinstance(word := self._tokens[label], str):
                    successors[word].add((target, stack))
                    continue
                if label == RETURN and not stack:
                    is_final = True
                    continue
                position = (stack[-1], stack[:-1]) if label == RETURN else (target, stack)
                if label <= CALL:
                    position = int(self._graph.entries[CALL - label]), (*stack, target)
                if position not in visited:
                    visited.add(position)
                    pending.append(position)
        return {word: frozenset(targets) for word, targets in successors.items()}, is_final

    def _find_arcs(self, state: int) -> Iterator[tuple[int, int]]:
        """The automaton's arcs from `state`, as (label, target): the non-emitting arcs of its prefix tree."""
        graph, pending, visited = self._graph, [state], {state}
        while pending:
            node = pending.pop()
            first, end = graph.nonemitting_offsets[node : node + 2].tolist()
            for _, label, target, _ in graph.nonemitting_arcs[first:end].tolist():
                if label <= EPSILON or self._bonuses[label] > -np.inf:
                    yield label, target
            first, end = graph.emitting_offsets[node : node + 2].tolist()
            for _, unit, child, _ in graph.emitting_arcs[first:end].tolist():
                if unit != ANY_UNIT and child not in visited:
                    visited.add(child)
                    pending.append(child)
