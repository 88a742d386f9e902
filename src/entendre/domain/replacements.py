"""The nonterminals that a call replaces: its lists, and the conditions that its context decides."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, product
from typing import Any, NamedTuple

from entendre.automaton import Automaton, AutomatonBuilder, phrases
from entendre.domain.context import ContextCondition
from entendre.errors import InputError, LimitError
from entendre.text.locale import get_locale
from entendre.text.normalise import normalise_text, readings, split_written
from entendre.text.tags import CLOSE, SemanticTag, Token

MAX_LIST_ENTRIES = 100_000
_MAX_READINGS = 12
_MAX_SHORT_PHRASE_CHARACTERS = 32
ENTITY_LIST = "name"  # Home Assistant's list of entities

# These weights only break ties between sentences that have the same words.
ENTITY_WORD_WEIGHT = 0.01  # an entity's name beats an area's, and a longer name a shorter one
_UNMET_CONTEXT_WEIGHT = -0.2

# The names of nonterminals are "list NUMBER NAME" and "context", followed by this and a condition in JSON.
CONDITION_SEPARATOR = "\n"
CONTEXT_PREFIX = f"context{CONDITION_SEPARATOR}"

Replacement = tuple[list[str], Automaton]  # the names of nonterminals, and what stands in for them


class ListEntry(NamedTuple):
    phrase: str
    value: Any
    context: Mapping[str, Any]


def make_value_tag(value: Any) -> SemanticTag:
    return SemanticTag("value", json.dumps(value))


def list_parts(automaton: Automaton) -> dict[str, list[str]]:
    """The nonterminals of each list. A list has one for each condition that it is used under."""
    parts: dict[str, list[str]] = {}
    for part in automaton.nonterminals:
        if part.startswith("list "):
            parts.setdefault(part.partition(CONDITION_SEPARATOR)[0].split(" ", 2)[2], []).append(part)
    return parts


def parse_list_entries(name: str, values: Any) -> list[ListEntry]:
    """`values` maps phrases to values, or holds phrases and hassil's `{"in", "out", "context"}` entries."""
    if isinstance(values, Mapping):
        values = [{"in": phrase, "out": value} for phrase, value in values.items()]
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"the list {name!r} must be several phrases, or a mapping from phrases to values")
    entries = [_parse_entry(name, value) for value in values]
    if len(entries) > MAX_LIST_ENTRIES:
        raise LimitError(f"the list {name!r} has {len(entries):,} entries; the limit is {MAX_LIST_ENTRIES:,}")
    return entries


def _parse_entry(name: str, value: Any) -> ListEntry:
    if isinstance(value, str):
        return ListEntry(value, value, {})
    if (
        isinstance(value, Mapping)
        and value.keys() <= {"in", "out", "context", "metadata"}
        and isinstance(value.get("in"), str)
        and isinstance(context := value.get("context") or {}, Mapping)
    ):
        return ListEntry(value["in"], value.get("out", value["in"]), context)
    raise InputError(
        f"the list {name!r} must be several phrases, or entries with the keys in, out and context; got {value!r:.60}"
    )


def compile_list(name: str, values: Any, nonterminals: list[str], language: str) -> Iterator[Replacement]:
    """One replacement for each subset of `values` that the conditions of `nonterminals` select."""
    entries = parse_list_entries(name, values)
    spoken_forms = [list_spoken_forms(entry.phrase, language) for entry in entries]
    for first, second in find_collisions(entries, spoken_forms):
        raise InputError(
            f"in the list {name!r}, {entries[first].phrase!r} and {entries[second].phrase!r} cannot be told apart in "
            "speech; map distinct phrases to their values"
        )
    subsets: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for nonterminal in nonterminals:
        condition = ContextCondition.from_json(nonterminal.partition(CONDITION_SEPARATOR)[2])
        indices: Iterable[int] = range(len(entries))
        if condition.required or condition.excluded:
            indices = (index for index in indices if _meets_condition(entries[index], condition))
        subsets[tuple(indices)].append(nonterminal)
    for indices, names in subsets.items():
        sentences: Iterable[list[Token]] = (
            [*words, make_value_tag(entries[i].value)] for i in indices for words in spoken_forms[i] if words
        )
        yield names, phrases(name, sentences, ENTITY_WORD_WEIGHT * (name == ENTITY_LIST))


def _meets_condition(entry: ListEntry, condition: ContextCondition) -> bool:
    """An entry without any context could be just what `excludes_context` is there to keep out."""
    return bool(entry.context or not condition.mandatory_keys) and not condition.find_unmet_key(entry.context)


def list_spoken_forms(phrase: str, language: str) -> list[list[str]]:
    """The most usual reading first. Only a short phrase gets others, which bounds the size of the automaton."""
    words = normalise_text(phrase, language)
    is_plain = phrase.replace(" ", "").isalpha() and get_locale(language).abbreviations.keys().isdisjoint(words)
    if is_plain or sum(map(len, words)) > _MAX_SHORT_PHRASE_CHARACTERS:
        return [words]
    choices = product(*(readings(piece, language) for piece in split_written(phrase, language)))
    return [list(chain(*choice)) for choice in islice(choices, _MAX_READINGS)]


def find_collisions(entries: list[ListEntry], spoken_forms: list[list[list[str]]]) -> Iterator[tuple[int, int]]:
    """The indices of entries that have the same usual spoken form and context, but different values."""
    first_indices: dict[tuple[str, str], int] = {}
    for index, entry in enumerate(entries):
        spoken_form = " ".join(spoken_forms[index][0])
        first = first_indices.setdefault((spoken_form, str(entry.context)), index)
        if spoken_form and first != index and str(entries[first].value).casefold() != str(entry.value).casefold():
            yield first, index


def compile_context(automaton: Automaton, context: Mapping[str, Any]) -> Iterator[Replacement]:
    for nonterminal in automaton.nonterminals:
        if nonterminal.startswith(CONTEXT_PREFIX):
            builder = AutomatonBuilder()
            define_context(builder, nonterminal, context)
            yield [nonterminal], builder.build()


def define_context(builder: AutomatonBuilder, nonterminal: str, context: Mapping[str, Any]) -> None:
    """It reads no word, and emits the slots that `context` fills.

    An unmet condition emits a tag that rejects the command. Removing the path instead would force another sentence.
    """
    condition = ContextCondition.from_json(nonterminal.removeprefix(CONTEXT_PREFIX))
    tags: list[Token] = []
    if unmet_key := condition.find_unmet_key(context):
        tags.append(SemanticTag("unmet_context", unmet_key))
    else:
        for key, slot_name in condition.slots.items():
            tags += [SemanticTag("open", slot_name), make_value_tag(context[key]), CLOSE]
    end = builder.chain(builder.entry(nonterminal), tags)
    builder.finish(builder.arc(end, None, weight=_UNMET_CONTEXT_WEIGHT if unmet_key else 0.0))
