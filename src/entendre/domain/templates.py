"""A domain as its readers deliver it: sentence templates with every reference resolved."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from entendre.text.builtin_types import TypeSpec
from entendre.text.locale import get_locale
from entendre.text.numbers import digits_readings, number_readings

MAX_RULE_DEPTH = 40
_ALL_READINGS_BELOW = 10_000  # nobody says a larger number digit by digit, or as a year


@dataclass(frozen=True)
class Series:
    items: tuple[Template, ...]


@dataclass(frozen=True)
class Choice:
    items: tuple[Template, ...]  # "" among them makes it optional


@dataclass(frozen=True)
class AnyOrder:
    items: tuple[Template, ...]


@dataclass(frozen=True, eq=False)
class Rule:
    """A template that is compiled once, and called from wherever it is used."""

    body: Template


@dataclass(frozen=True, eq=False)
class ValueList:
    name: str
    entries: list[tuple[Template, Any]] | None  # what is said, and what it means; None takes any words
    builtin: TypeSpec | None = None  # a built-in type, in place of entries


@dataclass(frozen=True)
class ListUse:
    values: ValueList
    slot: str | None  # None matches the list without making a slot
    condition: str = ""  # on the entries' context, as `ContextCondition.to_json` gives it


# Text keeps its spaces, since templates can join parts of a word: `light[s]`.
Template = str | Series | Choice | AnyOrder | Rule | ListUse


@dataclass(frozen=True)
class Sentence:
    template: Template
    intent: str
    source_location: str  # "file:line"
    fixed_slots: dict[str, Any] = field(default_factory=dict)
    condition: str = ""  # on the caller's context, as `ContextCondition.to_json` gives it
    response: str | None = None  # a template of what to answer
    is_preferred: bool = False  # over another sentence that has the same words


@dataclass(frozen=True)
class Domain:
    language: str
    sentences: list[Sentence]
    skip_words: list[str] = field(default_factory=list)
    written_phrases: list[str] = field(default_factory=list)  # list entries whose value is not their own text
    rejection_response: str | None = None  # what to answer when no sentence matches


def number_entries(
    numbers: Iterable[int | Decimal], language: str, scale: Decimal | int = 1
) -> list[tuple[Template, Any]]:
    """List entries that read each number in every usual way, and mean it times `scale`."""
    entries: list[tuple[Template, Any]] = []
    for number in numbers:
        whole = number == int(number)
        if whole and 0 <= number < _ALL_READINGS_BELOW:
            readings = digits_readings(str(int(number)), language)
        else:
            readings = number_readings(int(number) if whole else number, language)
        if abs(Decimal(number)) % 1 == Decimal("0.5") and int(number):
            integer_readings = number_readings(int(number), language)
            readings = readings + [
                form.format(own) for form in get_locale(language).half_readings for own in integer_readings
            ]
        value = number * scale
        entries += [(reading, int(value) if value == int(value) else float(value)) for reading in readings]
    return entries
