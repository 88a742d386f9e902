"""A grammar as a minimal deterministic acceptor of word sequences.

With a deterministic acceptor, the beam search holds one hypothesis for each word prefix, not one for each derivation.
"""

from collections.abc import Iterable
from functools import cache, reduce
from typing import NamedTuple

from entendre.text.builtin_types.grammar import Alternation, Code, Concatenation, Node, TerminalSet


class AcceptorState(NamedTuple):
    is_final: bool
    arcs: tuple[tuple[str, int], ...]  # each word and its target state, sorted


class AcceptorBuilder:
    """An acyclic acceptor is named by its start state. Equal states are stored once, which keeps it minimal."""

    def __init__(self) -> None:
        self.states: list[AcceptorState] = []
        self._state_ids: dict[AcceptorState, int] = {}
        self._empty_language = self._add_state(False, {})
        self._empty_sequence = self._add_state(True, {})
        self._unite = cache(self._compute_union)
        self._concatenate = cache(self._compute_concatenation)
        self.compile_node = cache(self._compute_node)

    def _add_state(self, is_final: bool, arcs: dict[str, int]) -> int:
        state = AcceptorState(is_final, tuple(sorted(arcs.items())))
        if state not in self._state_ids:
            self._state_ids[state] = len(self.states)
            self.states.append(state)
        return self._state_ids[state]

    def unite_all(self, starts: Iterable[int]) -> int:
        return reduce(self._unite, starts, self._empty_language)

    def _compute_union(self, first: int, second: int) -> int:
        if first == second or self._empty_language in (first, second):
            return max(first, second)
        arcs = dict(self.states[first].arcs)
        for word, target in self.states[second].arcs:
            arcs[word] = self._unite(arcs[word], target) if word in arcs else target
        return self._add_state(self.states[first].is_final or self.states[second].is_final, arcs)

    def _compute_concatenation(self, first: int, second: int) -> int:
        if self._empty_language in (first, second):
            return self._empty_language
        is_final, arcs = self.states[first]
        continued = self._add_state(False, {word: self._concatenate(target, second) for word, target in arcs})
        return self._unite(continued, second) if is_final else continued

    def _compile_phrases(self, phrases: list[list[str]]) -> int:
        suffixes: dict[str, list[list[str]]] = {}
        for words in filter(None, phrases):
            suffixes.setdefault(words[0], []).append(words[1:])
        return self._add_state([] in phrases, {word: self._compile_phrases(rest) for word, rest in suffixes.items()})

    def _compute_node(self, node: Node) -> int:
        match node:
            case TerminalSet():
                return self._compile_phrases([phrase.split() for phrase, _ in node.entries])
            case Alternation():
                return self.unite_all(map(self.compile_node, node.items))
            case Concatenation():
                start = self._empty_sequence
                for item in reversed(node.items):
                    start = self._concatenate(self.compile_node(item), start)
                return start
            case Code():
                continuations: dict[int, int] = {}  # by the number of characters so far
                for count in range(node.max_length, -1, -1):
                    starts = [
                        self._concatenate(self.compile_node(group), continuations[count + length])
                        for length, group in node.groups.items()
                        if count + length <= node.max_length
                    ]
                    continuations[count] = self.unite_all(starts + [self._empty_sequence] * (count >= node.min_length))
                return continuations[0]
