"""Non-recursive context-free grammars with semantic actions, and their parser."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

_IGNORED_CHARACTERS = str.maketrans("", "", " -'")


def compact_text(text: str) -> str:
    """Remove what writers and recognisers place inconsistently: "p m" equals "pm", and "oclock" equals "o'clock"."""
    return text.translate(_IGNORED_CHARACTERS)


@dataclass(frozen=True, eq=False)
class TerminalSet:
    """Terminal phrases and their values. A phrase may be empty."""

    entries: Sequence[tuple[str, Any]]
    whole_words: bool = False  # a phrase does not match part of a word

    @cached_property
    def entries_by_text(self) -> dict[str, list[tuple[frozenset[int], Any]]]:
        """For each compact text, the offsets of the word boundaries in its phrase, and the value."""
        index: dict[str, list[tuple[frozenset[int], Any]]] = {}
        for phrase, value in dict.fromkeys(self.entries):
            boundaries = frozenset(accumulate(map(len, phrase.replace("'", " ").split())))
            index.setdefault(compact_text(phrase), []).append((boundaries, value))
        return index

    @cached_property
    def text_lengths(self) -> list[int]:
        return sorted(set(map(len, self.entries_by_text)))

    @cached_property
    def prefixes(self) -> frozenset[str]:
        """The first two characters of each phrase."""
        return frozenset(text[:2] for text in self.entries_by_text)


@dataclass(frozen=True, eq=False)
class Concatenation:
    items: Sequence[Node]
    combine: Callable[[tuple[Any, ...]], Any]  # from the items' values to a hashable value

    @cached_property
    def prefixes(self) -> frozenset[str]:
        prefixes: set[str] = set()
        for item in self.items:
            prefixes |= item.prefixes
            if "" not in item.prefixes:
                return frozenset(prefixes - {""})
        return frozenset(prefixes | {""})


@dataclass(frozen=True, eq=False)
class Alternation:
    items: Sequence[Node]  # where several match the same span, the earlier one has priority

    @cached_property
    def prefixes(self) -> frozenset[str]:
        return frozenset().union(*(item.prefixes for item in self.items))


@dataclass(frozen=True, eq=False)
class Code:
    """A string of characters, spoken in groups: "three", "forty" is "340". The value is the string."""

    groups: Mapping[int, Node]  # by the length of the string that is the group's value
    min_length: int
    max_length: int

    @cached_property
    def prefixes(self) -> frozenset[str]:
        return frozenset().union(*(group.prefixes for group in self.groups.values()))


Node = TerminalSet | Concatenation | Alternation | Code
Parses = dict[int, list[Any]]  # values in order of priority, by end offset


class Parser:
    """A memoising top-down parser over the characters of `words`, so that a terminal may be part of a compound."""

    def __init__(self, words: Iterable[str]) -> None:
        texts = [compact_text(word) for word in words]
        self.text = "".join(texts)
        self.word_offsets = list(accumulate(map(len, texts), initial=0))
        self._boundaries = frozenset(self.word_offsets)
        # A spelt letter is not joined to its neighbours: "eight y" is not "eighty".
        letter_offsets = [self.word_offsets[index] for index, text in enumerate(texts) if re.fullmatch("[a-z]", text)]
        self._letter_boundaries = frozenset(offset + side for offset in letter_offsets for side in (0, 1))
        self._memo: dict[tuple[Node, int], Parses] = {}

    def parse_node(self, node: Node, start: int) -> Parses:
        if node.prefixes.isdisjoint(("", self.text[start : start + 1], self.text[start : start + 2])):
            return {}
        if (node, start) not in self._memo:
            parses: Parses = {}
            for end, value in dict.fromkeys(self._match_node(node, start)):
                parses.setdefault(end, []).append(value)
            self._memo[node, start] = parses
        return self._memo[node, start]

    def _match_node(self, node: Node, start: int) -> Iterable[tuple[int, Any]]:
        match node:
            case TerminalSet():
                return self._match_lexicon(node, start)
            case Alternation():
                return [match for item in node.items for match in self._list_matches(item, start)]
            case Concatenation():
                partials: list[tuple[int, tuple[Any, ...]]] = [(start, ())]
                for item in node.items:
                    partials = [
                        (end, (*values, value))
                        for offset, values in partials
                        for end, value in self._list_matches(item, offset)
                    ]
                return [(end, node.combine(values)) for end, values in partials]
            case Code():
                return self._match_code(node, start)

    def _match_lexicon(self, lexicon: TerminalSet, start: int) -> Iterator[tuple[int, Any]]:
        for end in (start + length for length in lexicon.text_lengths if start + length <= len(self.text)):
            if lexicon.whole_words and not self._boundaries.issuperset((start, end)):
                continue
            for boundaries, value in lexicon.entries_by_text.get(self.text[start:end], ()):
                required = self._letter_boundaries.intersection(range(start + 1, end))
                if all(offset - start in boundaries for offset in required):
                    yield end, value

    def _list_matches(self, node: Node, start: int) -> list[tuple[int, Any]]:
        return [(end, value) for end, values in self.parse_node(node, start).items() for value in values]

    def _match_code(self, code: Code, start: int) -> list[tuple[int, str]]:
        """For each end offset, the string with the fewest groups: "twenty one" is "21", or "201" for length 3."""
        matches: dict[int, str] = {}
        visited: set[tuple[int, int]] = set()
        frontier = [(start, "")]
        while frontier:  # breadth first, one group per step
            extended = [
                (end, prefix + group) for offset, prefix in frontier for end, group in self._match_group(code, offset)
            ]
            frontier = []
            for end, string in sorted(extended, key=lambda match: len(match[1])):
                if len(string) <= code.max_length and (end, len(string)) not in visited:
                    visited.add((end, len(string)))
                    frontier.append((end, string))
                    if len(string) >= code.min_length:
                        matches.setdefault(end, string)
        return list(matches.items())

    def _match_group(self, code: Code, start: int) -> list[tuple[int, str]]:
        """A number may be split only after a round part: "eight hundred", "five", but never "eight", "hundred"."""
        matches = [match for group in code.groups.values() for match in self._list_matches(group, start)]
        longest_end = max((end for end, string in matches if string.isdecimal() and end in self._boundaries), default=0)
        return [(end, string) for end, string in matches if end >= longest_end or string[-1] not in "123456789"]
