"""What a model can find: its intents, their slots, and the slots' types."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from pydantic import BaseModel, ConfigDict

from entendre.automaton import CALL, Automaton
from entendre.domain.replacements import list_parts
from entendre.text.tags import SemanticTag, Token, format_tagged

MAX_EXAMPLES_PER_INTENT = 5


class DomainSchema(BaseModel):
    """Stored in model.json, so that no caller needs to know which components a model has."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    intents: dict[str, list[str]] = {}  # the slot names of each intent
    slots: dict[str, list[str]] = {}  # the names of the lists that type each slot; none for free text
    lists: list[str] = []  # the lists that `RequestOptions.lists` may replace
    written_phrases: list[str] = []  # list entries as the domain writes them, where a slot's value does not show it
    examples: dict[str, list[str]] = {}  # the first few of each intent, as tagged text, to show to a user
    rejection_response: str | None = None  # what to answer when a command is rejected

    def merge(self, other: DomainSchema) -> DomainSchema:
        return DomainSchema(
            intents=_merge_names(self.intents, other.intents),
            slots=_merge_names(self.slots, other.slots),
            lists=list(dict.fromkeys(self.lists + other.lists)),
            written_phrases=self.written_phrases + other.written_phrases,
            examples=_merge_names(self.examples, other.examples),
            rejection_response=self.rejection_response or other.rejection_response,
        )

    @classmethod
    def from_names(cls, intents: Iterable[str], slots: Iterable[str]) -> DomainSchema:
        """A schema in which any intent may have any slot."""
        names = list(slots)
        return cls(intents=dict.fromkeys(intents, names), slots={name: [] for name in names})

    @classmethod
    def from_tags(cls, tokens: Sequence[Token | None]) -> DomainSchema:
        """The schema of a network or an n-gram model whose vocabulary is `tokens`."""
        return cls.from_names(_get_tag_names(tokens, "intent"), _get_tag_names(tokens, "open"))

    @classmethod
    def from_examples(cls, examples: Iterable[Sequence[Token]]) -> DomainSchema:
        intents: dict[str, dict[str, None]] = {}
        slots: dict[str, None] = {}
        for tokens in examples:
            names = dict.fromkeys(_get_tag_names(tokens, "open"))
            slots |= names
            for intent in _get_tag_names(tokens, "intent"):
                intents.setdefault(intent, {}).update(names)
        return cls(intents={name: list(own) for name, own in intents.items()}, slots={name: [] for name in slots})

    @classmethod
    def from_automaton(cls, automaton: Automaton) -> DomainSchema:
        nonterminals = list(automaton.nonterminals)
        lists = list_parts(automaton)
        list_names = {nonterminal: name for name, own in lists.items() for nonterminal in own}
        outgoing: dict[int, list[tuple[int, int]]] = defaultdict(list)
        incoming: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for source, label, target, _ in automaton.arcs.tolist():
            outgoing[source].append((label, target))
            incoming[target].append((label, source))
        labels = {label: token for label, token in enumerate(automaton.tokens) if isinstance(token, SemanticTag)}
        slot_labels = {label: tag.name for label, tag in labels.items() if tag.kind == "open"}
        callee_slots: dict[int, set[str]] = {}

        def collect_slots(states: Iterable[int], arcs: dict[int, list[tuple[int, int]]]) -> set[str]:
            """The slots on the arcs that are reachable from `states`, and in the nonterminals that they call."""
            visited, names = set(states), set()
            stack = list(visited)
            while stack:
                for label, state in arcs.get(stack.pop(), ()):
                    if label in slot_labels:
                        names.add(slot_labels[label])
                    elif label <= CALL:
                        if label not in callee_slots:
                            entry = automaton.nonterminals[nonterminals[CALL - label]]
                            callee_slots[label] = collect_slots([entry], outgoing)
                        names |= callee_slots[label]
                    if state not in visited:
                        visited.add(state)
                        stack.append(state)
            return names

        def get_targets(label: int) -> list[int]:
            return automaton.arcs["target"][automaton.arcs["label"] == label].tolist()

        intents = {
            tag.name: sorted(collect_slots(get_targets(label), incoming))
            for label, tag in labels.items()
            if tag.kind == "intent"
        }
        slots = {}
        for label, name in slot_labels.items():
            calls = (call for state in get_targets(label) for call, _ in outgoing[state] if call <= CALL)
            slots[name] = sorted({list_names.get(nonterminals[CALL - call], "") for call in calls} - {""})
        return cls(intents=intents, slots=slots, lists=list(lists))


def select_examples(examples: Iterable[Sequence[Token]]) -> dict[str, list[str]]:
    """The value for `DomainSchema.examples`."""
    selected: dict[str, list[str]] = defaultdict(list)
    for tokens in examples:
        for intent in _get_tag_names(tokens, "intent"):
            if len(selected[intent]) < MAX_EXAMPLES_PER_INTENT:
                selected[intent].append(format_tagged(tokens))
    return selected


def _get_tag_names(tokens: Iterable[Token | None], kind: str) -> list[str]:
    return [token.name for token in tokens if isinstance(token, SemanticTag) and token.kind == kind]


def _merge_names(first: dict[str, list[str]], second: dict[str, list[str]]) -> dict[str, list[str]]:
    return {key: list(dict.fromkeys(first.get(key, []) + second.get(key, []))) for key in first | second}
