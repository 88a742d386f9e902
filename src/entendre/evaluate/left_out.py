"""Leaving values out of a model's lists, so that the recordings that say them test its rejection."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from entendre.automaton import RETURN, Automaton
from entendre.corpus import Row
from entendre.domain.replacements import list_parts
from entendre.errors import InputError, format_suggestion
from entendre.model.model import Model
from entendre.nlu.schema import DomainSchema
from entendre.nlu.statistical.phrase_matcher import PhraseMatcher
from entendre.scoring import Conventions
from entendre.text.normalise import normalise_text
from entendre.text.tags import SemanticTag, parse_tagged, words_and_spans


@dataclass(frozen=True)
class LeftOutValues:
    """Values are in the form in which `conventions` compares them."""

    by_list: Mapping[str, Collection[str]]
    schema: DomainSchema
    conventions: Conventions
    # For each automaton: the nonterminals of each list, and matchers with and without the values.
    matchers: Sequence[tuple[dict[str, list[str]], PhraseMatcher, PhraseMatcher]]

    def relabel_row(self, row: Row) -> Row | None:
        """The row labelled as outside the domain, or None if it says none of the values."""
        try:
            words, spans = words_and_spans(parse_tagged(row.text or ""))
        except InputError as error:
            raise InputError(f"{row.source_location or row.id}: {error}") from error
        values = [(slot.name, slot.value) for slot in row.slots or () if slot.value is not None]
        phrases = [(slot.name, slot.heard) for slot in row.slots or () if slot.value is None and slot.heard]
        if not row.slots:
            phrases = [(name, " ".join(words[start:end])) for name, start, end in spans]
        has_value = any(
            self.conventions.value(value) in self.by_list.get(name, ())
            for slot, value in values
            for name in self.schema.slots.get(slot, ())
        )
        if not (has_value or any(self._is_removed_phrase(slot, phrase) for slot, phrase in phrases)):
            return None
        return row.model_copy(update={"text": row.text and " ".join(words), "intent": None, "slots": []})

    def _is_removed_phrase(self, slot: str, phrase: str) -> bool:
        words = normalise_text(phrase, self.conventions.language)
        return any(
            (0, len(words)) in full.find_spans(nonterminal, words) - reduced.find_spans(nonterminal, words)
            for nonterminals, full, reduced in self.matchers
            for name in self.schema.slots.get(slot, ())
            for nonterminal in nonterminals.get(name, ())
        )


def leave_out_values(model: Model, specs: Iterable[str], conventions: Conventions) -> tuple[Model, LeftOutValues]:
    """A copy of `model` without the values, each given as VALUE or SLOT=VALUE."""
    automata = [automaton for component in model.pipeline.components if (automaton := component.get_automaton())]
    listed: dict[str, set[str]] = defaultdict(set)
    for automaton in automata:
        for name, arcs_by_value in _index_value_arcs(automaton, conventions).items():
            listed[name].update(arcs_by_value)
    by_list: dict[str, set[str]] = defaultdict(set)
    for spec in specs:
        value, list_names = _resolve_spec(spec, listed, model.schema, conventions)
        for name in list_names:
            by_list[name].add(value)
    matchers = []

    def remove_values(automaton: Automaton) -> Automaton:
        indices = [
            index
            for name, arcs_by_value in _index_value_arcs(automaton, conventions).items()
            for value in by_list.get(name, ())
            for index in arcs_by_value.get(value, ())
        ]
        reduced = _remove_arcs(automaton, indices)
        matchers.append((list_parts(automaton), PhraseMatcher(automaton), PhraseMatcher(reduced)))
        return reduced

    return model.map_automata(remove_values), LeftOutValues(by_list, model.schema, conventions, matchers)


def _resolve_spec(
    spec: str, listed: Mapping[str, Collection[str]], schema: DomainSchema, conventions: Conventions
) -> tuple[str, list[str]]:
    """The value that `spec` names, and the lists to remove it from."""
    list_names, text, subject = list(listed), spec, "the domain"
    slot, separator, suffix = (part.strip() for part in spec.partition("="))
    if separator and not any(conventions.value(spec) in values for values in listed.values()):
        if slot not in schema.slots:
            raise InputError(
                f"--leave-out {spec}: the domain has no slot {slot!r}; {format_suggestion(slot, schema.slots)}"
            )
        list_names, text, subject = schema.slots[slot], suffix, f"the slot {slot!r}"
    choices = {value for name in list_names for value in listed.get(name, ())}
    if not choices:
        raise InputError(
            f"--leave-out {spec}: {subject} has no list of values; "
            "wildcards, built-in types and fixed slots have none to leave out"
        )
    if (value := conventions.value(text)) not in choices:
        raise InputError(f"--leave-out {spec}: {subject} lists no value {text!r}; {format_suggestion(value, choices)}")
    return value, [name for name in list_names if value in listed.get(name, ())]


def _index_value_arcs(automaton: Automaton, conventions: Conventions) -> dict[str, dict[str, list[int]]]:
    """The indices of the arcs that emit each value of each list."""
    arcs = automaton.arcs
    sources, labels = arcs["source"].tolist(), arcs["label"].tolist()
    values = {
        label: conventions.value(json.loads(token.name))
        for label, token in enumerate(automaton.tokens)
        if isinstance(token, SemanticTag) and token.kind == "value"
    }
    value_arcs = [index for index, label in enumerate(labels) if label in values]
    successors = _build_adjacency(arcs["source"], arcs["target"])
    index_by_list: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for name, nonterminals in list_parts(automaton).items():
        states = _find_reachable_states(successors, [automaton.nonterminals[own] for own in nonterminals])
        for index in value_arcs:
            if sources[index] in states:
                index_by_list[name][values[labels[index]]].append(index)
    return index_by_list


def _remove_arcs(automaton: Automaton, indices: list[int]) -> Automaton:
    """Dead-end paths go too: they would push the remaining sentences out of the beam, and hide false accepts."""
    arcs = np.delete(automaton.arcs, indices)
    final_states = arcs["source"][arcs["label"] == RETURN].tolist()
    live_states = _find_reachable_states(_build_adjacency(arcs["target"], arcs["source"]), final_states)
    return replace(automaton, arcs=arcs[np.isin(arcs["target"], list(live_states))])


def _build_adjacency(sources: np.ndarray, targets: np.ndarray) -> dict[int, list[int]]:
    adjacency = defaultdict(list)
    for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
        adjacency[source].append(target)
    return adjacency


def _find_reachable_states(adjacency: Mapping[int, list[int]], initial_states: list[int]) -> set[int]:
    reached, pending = set(initial_states), list(initial_states)
    while pending:
        unvisited = set(adjacency.get(pending.pop(), ())) - reached
        reached |= unvisited
        pending += unvisited
    return reached
