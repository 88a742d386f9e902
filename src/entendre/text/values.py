"""What a slot's words mean: a number, or the value that a corpus gave the same words."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from entendre.text.builtin_types import TypeSpec
from entendre.text.builtin_types.evaluators import compute_number, to_json_number
from entendre.text.builtin_types.parsing import find_matches
from entendre.text.builtin_types.type_rules import get_type_rules
from entendre.text.normalise import normalise_text
from entendre.text.numbers import get_number_engine
from entendre.text.tags import parse_tagged, words_and_spans
from entendre.text.written_forms import MINUS, normalise_signs

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?")


class _Label(Protocol):
    name: str
    value: Any
    heard: str | None


class _Labelled(Protocol):
    @property
    def text(self) -> str | None: ...

    @property
    def slots(self) -> Sequence[_Label] | None: ...


def learn_values(rows: Iterable[_Labelled], language: str = "") -> dict[str, Any]:
    """Learn from rows that give both a slot's words and its value. The result can be stored as JSON.

    For each slot name, "phrases" maps words to their most frequent value, and "kind" says what to make of other words:
    "number" and "digits" read a number and give it as such or as text, "category" looks for a known phrase inside,
    and "text" keeps the words.
    """
    seen: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        for name, heard, value in _examples(row):
            if value is not None and (phrase := _phrase(heard, language)):
                seen[name][phrase].append(value)
    learned = {}
    for name, values in seen.items():
        phrases = {phrase: _most_frequent(given) for phrase, given in values.items()}
        learned[name] = {"kind": _kind(phrases, language), "phrases": phrases}
    return learned


def normalised_value(name: str, heard: str, values: Mapping[str, Any], language: str) -> Any:
    """The value of the slot `name` when `heard` is said, given what `learn_values` returned.

    For a slot that the corpus gave no values, words that are just a number become that number.
    """
    if name not in values:
        number = _parse_number(heard, language, alone=True)
        return heard if number is None else number
    kind, phrases = values[name]["kind"], values[name]["phrases"]
    if (phrase := _phrase(heard, language)) in phrases:
        return phrases[phrase]
    if kind in ("number", "digits") and (number := _parse_number(heard, language, alone=False)) is not None:
        return number if kind == "number" else str(number)
    if kind == "category" and (inside := [known for known in phrases if f" {known} " in f" {phrase} "]):
        return phrases[max(inside, key=len)]
    return heard


def _examples(row: _Labelled) -> Iterator[tuple[str, str, Any]]:
    """A slot's words are its own `heard`, or those in the next tag of its name."""
    words, spans = words_and_spans(parse_tagged(row.text or "", strict=False))
    for slot in row.slots or ():
        span = next((span for span in spans if span.name == slot.name), None)
        if span:
            spans.remove(span)
        yield slot.name, slot.heard or (" ".join(words[span.start : span.end]) if span else ""), slot.value


def _phrase(text: str, language: str) -> str:
    return " ".join(normalise_text(text, language)).replace("-", " ")


def _most_frequent(values: list[Any]) -> Any:
    counts = Counter(map(repr, values))  # a value may be a list or an object
    return max(values, key=lambda value: counts[repr(value)])


def _kind(phrases: Mapping[str, Any], language: str) -> str:
    numbers = [value for value in phrases.values() if _NUMBER.fullmatch(str(value))]
    if 2 * len(numbers) > len(phrases):
        return "digits" if isinstance(numbers[0], str) else "number"
    copied = sum(phrase == _phrase(str(value), language) for phrase, value in phrases.items())
    return "text" if 2 * copied > len(phrases) else "category"


def _parse_number(heard: str, language: str, *, alone: bool) -> int | float | None:
    """The one number in some words, or with `alone` the number that they are."""
    words = heard.split()
    if get_number_engine(language) is None:
        numerals = [word for word in normalise_signs(heard).replace(MINUS, "-").split() if _NUMBER.fullmatch(word)]
        return json.loads(numerals[0]) if len(numerals) == 1 and (not alone or len(words) == 1) else None
    matches = list(find_matches(words, TypeSpec("number"), get_type_rules(language).get_rule("plain_number"), language))
    if len(matches) != 1 or (alone and matches[0][:2] != (0, len(words))):
        return None
    return to_json_number(compute_number(matches[0][2][0]))
