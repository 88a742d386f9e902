"""The values that each slot is known to take: those of its lists, and those that the examples show."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from entendre.automaton import MAIN, Automaton
from entendre.domain.replacements import Replacement, list_parts
from entendre.domain.slot_grammar import SlotType, find_type_nonterminals
from entendre.nlu.statistical.phrase_matcher import PhraseMatcher

Matches = dict[str, set[tuple[int, int]]]  # the (start, end) word spans of each slot's known values
_MAX_PHRASE_WORDS = 12


@dataclass(frozen=True)
class SlotLexicon:
    automaton: Automaton  # from `compile_slot_grammar`
    types: Sequence[SlotType]
    example_values: Mapping[str, Mapping[str, Any]]  # by slot, then by normalised phrase
    matcher: PhraseMatcher
    nonterminals: Sequence[Sequence[str]]  # of each type's lists
    replacements: Mapping[str, PhraseMatcher] = field(default_factory=dict)  # by nonterminal

    @classmethod
    def create(
        cls, automaton: Automaton, types: Sequence[SlotType], example_values: Mapping[str, Mapping[str, Any]]
    ) -> SlotLexicon:
        nonterminals = find_type_nonterminals(automaton, len(types))
        return cls(automaton, types, example_values, PhraseMatcher(automaton), nonterminals)

    @cached_property
    def list_names(self) -> dict[str, str]:
        """The name of the list that each nonterminal stands for."""
        return {nonterminal: name for name, own in list_parts(self.automaton).items() for nonterminal in own}

    def replace_nonterminals(self, replacements: Sequence[Replacement]) -> SlotLexicon:
        matchers = dict(self.replacements)
        for names, automaton in replacements:
            [entry] = automaton.nonterminals.values()
            matchers |= dict.fromkeys(names, PhraseMatcher(replace(automaton, nonterminals={MAIN: entry})))
        return replace(self, replacements=matchers)

    def find_types(self, slot: str, intent: str | None) -> list[int]:
        """The indices of the slot's types under `intent`, or under any intent if it is None."""
        indices = [index for index, own in enumerate(self.types) if own.slot == slot]
        return [index for index in indices if intent in self.types[index].intents] or indices

    def is_open(self, type_index: int) -> bool:
        """Whether a type takes any words."""
        kept = (self.list_names[own] for own in self.nonterminals[type_index] if own not in self.replacements)
        return any(name in self.types[type_index].wildcard_lists for name in kept)

    def find_matches(self, words: Sequence[str]) -> Matches:
        spans = {
            nonterminal: self.replacements[nonterminal].find_spans(MAIN, words)
            if nonterminal in self.replacements
            else self.matcher.find_spans(nonterminal, words)
            for nonterminal in set().union(*self.nonterminals)
        }
        phrases = {
            (start, end): " ".join(words[start:end])
            for start in range(len(words))
            for end in range(start + 1, min(start + _MAX_PHRASE_WORDS, len(words)) + 1)
        }
        matches: Matches = {}
        for index, slot_type in enumerate(self.types):
            own = matches.setdefault(slot_type.slot, set())
            own.update(*(spans[nonterminal] for nonterminal in self.nonterminals[index]))
            if self.is_open(index) and (known := self.example_values.get(slot_type.slot)):
                own.update(span for span, phrase in phrases.items() if phrase in known)
        return matches
