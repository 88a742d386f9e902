"""Finding the spans of a sentence that a list's automaton accepts."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from entendre.automaton import ANY_WORD, CALL, FILLERS, RETURN, Automaton
from entendre.text.clitics import is_attached

_Stack = tuple[int, ...]  # the states to return to, then the current state
_MAX_SAMPLED_ARCS = 500
_CACHED_CLOSURES = 10_000


class PhraseMatcher:
    """Simulates the automaton over words. Wildcards and fillers match nothing, and tags consume no word."""

    def __init__(self, automaton: Automaton) -> None:
        self._automaton = automaton
        self._entries = list(automaton.nonterminals.values())
        filler_calls = [CALL - index for index, name in enumerate(automaton.nonterminals) if name == FILLERS]
        arcs = automaton.arcs[~np.isin(automaton.arcs["label"], [ANY_WORD, *filler_calls])]
        self._arcs = arcs[np.argsort(arcs["source"], kind="stable")]
        self._offsets = np.searchsorted(self._arcs["source"], np.arange(automaton.state_count + 1))
        self._indexed_arcs: dict[int, tuple[dict[str, list[int]], list[tuple[int, int]]]] = {}
        self._close_stack = lru_cache(_CACHED_CLOSURES)(self._compute_closure)
        self._initial_steps: dict[str, dict[str, list[_Stack]]] = {}

    def find_spans(self, nonterminal: str, words: Sequence[str]) -> set[tuple[int, int]]:
        """Every (start, end) such that `nonterminal` accepts `words[start:end]`."""
        if nonterminal not in self._initial_steps:
            steps: dict[str, list[_Stack]] = defaultdict(list)
            for stack in self._close([(self._automaton.nonterminals[nonterminal],)]) - {()}:
                for key, targets in self._index_arcs(stack[-1])[0].items():
                    steps[key] += [(*stack[:-1], target) for target in targets]
            self._initial_steps[nonterminal] = dict(steps)
        initial_steps = self._initial_steps[nonterminal]
        active: list[dict[int, set[_Stack]]] = [defaultdict(set) for _ in range(len(words) + 1)]  # by end, then start
        for index in range(len(words)):
            for (first_key, *other_keys), end in _list_spellings(words, index):
                advanced = {start: self._advance(stacks, first_key) for start, stacks in active[index].items()}
                advanced[index] = self._close(initial_steps.get(first_key, ()))
                for start, stacks in advanced.items():
                    for key in other_keys:
                        stacks = self._advance(stacks, key)
                    if stacks:
                        active[end][start] |= stacks
        return {(start, end) for end, starts in enumerate(active) for start, stacks in starts.items() if () in stacks}

    def sample_phrase(self, nonterminal: str, rng: random.Random) -> list[str]:
        """The words of a random path; none if the path needs a wildcard or an empty list."""
        words, stack = [], [self._automaton.nonterminals[nonterminal]]
        for _ in range(_MAX_SAMPLED_ARCS):
            if not stack or not (indices := range(*self._offsets[stack[-1] : stack[-1] + 2])):
                break
            _, label, stack[-1], _ = self._arcs[rng.choice(indices)].tolist()
            if label == RETURN:
                stack.pop()
            elif label <= CALL:
                stack.append(self._entries[CALL - label])
            elif label > ANY_WORD and isinstance(word := self._automaton.tokens[label], str):
                words.append(word)
        return [] if stack else words

    def _advance(self, stacks: Iterable[_Stack], key: str) -> set[_Stack]:
        return self._close(
            (*stack[:-1], target) for stack in stacks if stack for target in self._index_arcs(stack[-1])[0].get(key, ())
        )

    def _close(self, stacks: Iterable[_Stack]) -> set[_Stack]:
        """The stacks in the epsilon closure that can read a word, and the empty stack, which accepts."""
        return set().union(*map(self._close_stack, stacks))

    def _compute_closure(self, initial: _Stack) -> frozenset[_Stack]:
        reached, pending = {initial}, [initial]
        while pending:
            stack = pending.pop()
            for label, target in self._index_arcs(stack[-1])[1] if stack else ():
                callee = [self._entries[CALL - label]] if label <= CALL else []
                following = stack[:-1] if label == RETURN else (*stack[:-1], target, *callee)
                if following not in reached:
                    reached.add(following)
                    pending.append(following)
        return frozenset(stack for stack in reached if not stack or self._index_arcs(stack[-1])[0])

    def _index_arcs(self, state: int) -> tuple[dict[str, list[int]], list[tuple[int, int]]]:
        """A state's targets by word, and the labels and targets of its arcs that consume no word."""
        if state not in self._indexed_arcs:
            by_word: dict[str, list[int]] = {}
            nonconsuming = []
            for _, label, target, _ in self._arcs[self._offsets[state] : self._offsets[state + 1]].tolist():
                if label > ANY_WORD and isinstance(word := self._automaton.tokens[label], str):
                    by_word.setdefault(_to_key(word), []).append(target)
                else:
                    nonconsuming.append((label, target))
            self._indexed_arcs[state] = by_word, nonconsuming
        return self._indexed_arcs[state]


def _list_spellings(words: Sequence[str], index: int) -> Iterator[tuple[list[str], int]]:
    """The ways to read the text at `index` as words of a list, each with the index after it."""
    word = words[index]
    yield [_to_key(word)], index + 1
    if "-" in word:
        yield list(map(_to_key, word.split("-"))), index + 1
    if index + 1 < len(words) and is_attached(word, words[index + 1]):
        yield [_to_key(word + words[index + 1])], index + 2


def _to_key(word: str) -> str:
    return word.replace("-", "").replace("'", "")
