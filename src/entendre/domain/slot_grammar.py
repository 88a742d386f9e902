"""The automaton under which a statistical model decodes one slot: each slot's lists, without any carrier sentence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from pydantic import BaseModel, ConfigDict

from entendre.automaton import CALL, Automaton
from entendre.domain.compile import compile_domain
from entendre.domain.replacements import list_parts
from entendre.domain.templates import AnyOrder, Choice, Domain, ListUse, Rule, Sentence, Series, Template
from entendre.text.tags import SemanticTag


class SlotType(BaseModel):
    """The lists of one slot under some intents. Templates may give a slot other lists under other intents."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    slot: str
    intents: list[str]
    lists: list[str]
    wildcard_lists: list[str]  # those of `lists` that take any words
    builtin_types: list[str] = []  # of `lists`


def compile_slot_grammar(uses: Iterable[tuple[ListUse, str | None]], language: str) -> tuple[Automaton, list[SlotType]]:
    """Each use comes with its intent. A path holds one slot, whose tag is named by the index of its type."""
    uses_by_intent: dict[tuple[str, str | None], dict[ListUse, None]] = defaultdict(dict)
    for use, intent in uses:
        uses_by_intent[str(use.slot), intent][use] = None
    intents: dict[tuple[str, tuple[ListUse, ...]], list[str]] = defaultdict(list)
    for (slot, intent), own in uses_by_intent.items():
        intents[slot, tuple(own)] += [intent] if intent else []
    types, sentences = [], []
    for index, ((slot, slot_uses), names) in enumerate(intents.items()):
        list_names = sorted({use.values.name for use in slot_uses})
        wildcards = sorted({use.values.name for use in slot_uses if use.values.entries is None})
        builtins = sorted({use.values.builtin.name for use in slot_uses if use.values.builtin})
        types.append(
            SlotType(slot=slot, intents=names, lists=list_names, wildcard_lists=wildcards, builtin_types=builtins)
        )
        sentences += [Sentence(replace(use, slot=str(index)), "", f"list {use.values.name!r}") for use in slot_uses]
    return compile_domain(Domain(language, sentences)), types


def find_type_nonterminals(automaton: Automaton, type_count: int) -> list[list[str]]:
    """The nonterminals that each type's slot calls."""
    arcs, names = automaton.arcs, list(automaton.nonterminals)
    list_nonterminals = {nonterminal for own in list_parts(automaton).values() for nonterminal in own}
    labels = {token: label for label, token in enumerate(automaton.tokens)}
    nonterminals = []
    for index in range(type_count):
        [state] = arcs["target"][arcs["label"] == labels[SemanticTag("open", str(index))]]
        called = [names[CALL - label] for label in arcs["label"][arcs["source"] == state].tolist() if label <= CALL]
        nonterminals.append([name for name in called if name in list_nonterminals])
    return nonterminals


def find_list_uses(template: Template, visited: set[Rule] | None = None) -> Iterator[ListUse]:
    """The lists that a template refers to, directly or through rules."""
    visited = set() if visited is None else visited
    if isinstance(template, ListUse):
        yield template
    elif isinstance(template, Series | Choice | AnyOrder):
        for item in template.items:
            yield from find_list_uses(item, visited)
    elif isinstance(template, Rule) and template not in visited:
        visited.add(template)
        yield from find_list_uses(template.body, visited)
