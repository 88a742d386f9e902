"""Reading a Picovoice Rhino context. `[a, b]` is a required choice and `(a, b)` an optional one, unlike in hassil."""

import re
import string
from collections.abc import Iterator
from typing import Any

from entendre.domain.ambiguity import WrittenEntry, check_list_entries
from entendre.domain.fields import list_at, mapping_at
from entendre.domain.templates import (
    MAX_RULE_DEPTH,
    Choice,
    Domain,
    ListUse,
    Rule,
    Sentence,
    Series,
    Template,
    ValueList,
    number_entries,
)
from entendre.errors import InputError, LimitError, format_suggestion
from entendre.io.yaml_file import Text, check_keys
from entendre.text.numbers import number_readings

_PIECE = re.compile(r"[\[\](),]|[$@][^\s\[\](),]*|[^\[\](),$@]+")
_CLOSING = {"[": "]", "(": ")"}
_BUILT_IN = {
    "pv.SingleDigitInteger": range(10),
    "pv.TwoDigitInteger": range(100),
    "pv.SingleDigitOrdinal": range(1, 10),
    "pv.TwoDigitOrdinal": range(1, 100),
    "pv.Percent": range(101),
    "pv.Alphabetic": range(0),
    "pv.Alphanumeric": range(10),
}


def read_rhino(document: dict[Any, Any], language: str) -> Domain:
    check_keys(document, ("context", "language"))
    context = mapping_at(document, "context")
    check_keys(context, ("expressions", "slots", "macros"))
    parser = _RhinoParser(context, language)
    expressions = mapping_at(context, "expressions")
    for intent in expressions:
        if not list_at(expressions, intent):
            raise InputError(f"{intent.source_location}: the intent {str(intent)!r} has no expressions")
    return Domain(
        language,
        [
            Sentence(parser.template(text), str(intent), text.source_location)
            for intent in expressions
            for text in list_at(expressions, intent)
        ],
    )


class _RhinoParser:
    def __init__(self, context: dict[Any, Any], language: str) -> None:
        self._slots, self._macros = mapping_at(context, "slots"), mapping_at(context, "macros")
        self._language = language
        self._lists: dict[str, ValueList] = {}
        self._rules: dict[str, Rule | None] = {}  # None while a macro is being read

    def template(self, text: Text, depth: int = 0) -> Template:
        return self._group(iter(_PIECE.findall(text)), None, text.source_location, depth)[0]

    def _group(self, pieces: Iterator[str], closing: str | None, source_location: str, depth: int) -> list[Template]:
        """The alternatives up to the `closing` bracket, or for None the one series up to the end."""
        if depth > MAX_RULE_DEPTH:
            raise LimitError(f"{source_location}: brackets and macros may nest {MAX_RULE_DEPTH} deep at most")
        choices: list[list[Template]] = [[]]
        for piece in pieces:
            if piece == closing:
                break
            if piece in _CLOSING:
                inner = self._group(pieces, _CLOSING[piece], source_location, depth + 1)
                choices[-1] += [" ", Choice((*inner, "") if piece == "(" else tuple(inner)), " "]
            elif piece in "])":
                raise InputError(f"{source_location}: {piece!r} closes no bracket")
            elif piece == "," and closing:
                choices.append([])
            elif piece[0] in "$@":
                choices[-1].append(
                    self._slot(piece, source_location)
                    if piece[0] == "$"
                    else self._macro(piece[1:], source_location, depth)
                )
            else:
                choices[-1].append(piece)
        else:
            if closing:
                raise InputError(f"{source_location}: a {closing!r} is missing")
        return [Series(tuple(items)) for items in choices]

    def _slot(self, piece: str, source_location: str) -> ListUse:
        kind, _, name = piece[1:].partition(":")
        if not name:
            raise InputError(f"{source_location}: write a slot as $type:name, not {piece}")
        if kind not in self._slots and kind not in _BUILT_IN:
            known = [*self._slots, *_BUILT_IN]
            raise InputError(
                f"{source_location}: the slot type {kind!r} is not under slots; "
                f"define it, or {format_suggestion(kind, known)}"
            )
        if kind not in self._lists:
            texts = list_at(self._slots, kind)
            check_list_entries(kind, [WrittenEntry(text, str(text), str(text)) for text in texts], self._language)
            phrases = [(str(text), str(text)) for text in texts]
            self._lists[kind] = ValueList(kind, self._built_in(kind) if kind in _BUILT_IN else [*phrases])
        return ListUse(self._lists[kind], name)

    def _built_in(self, kind: str) -> list[tuple[Template, Any]]:
        numbers, language = _BUILT_IN[kind], self._language
        if kind.endswith("Ordinal"):
            return [(said, number) for number in numbers for said in number_readings(number, language, ordinal=True)]
        entries = number_entries(numbers, language)
        if kind == "pv.Percent":
            return [(f"{said} %", number) for said, number in entries]
        return entries + [(letter, letter) for letter in string.ascii_lowercase if kind.startswith("pv.Alpha")]

    def _macro(self, name: str, source_location: str, depth: int) -> Rule:
        if name not in self._macros:
            raise InputError(
                f"{source_location}: the macro @{name} is not under macros; {format_suggestion(name, self._macros)}"
            )
        if name not in self._rules:
            self._rules[name] = None
            self._rules[name] = Rule(
                Choice(tuple(self.template(text, depth + 1) for text in list_at(self._macros, name)))
            )
        if (rule := self._rules[name]) is None:
            raise InputError(
                f"{source_location}: the macro @{name} calls itself; write the repetitions out, as optional parts"
            )
        return rule
