"""Inverse text normalisation of a transcript: spoken numbers, amounts, times and dates in their written form."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from string import Formatter
from typing import Any

from entendre.text.builtin_types.parsing import find_matches
from entendre.text.builtin_types.type_rules import get_type_rules
from entendre.text.builtin_types.type_spec import TypeSpec
from entendre.text.locale import get_locale
from entendre.text.numbers import get_number_engine

_MIN_GROUPED_NUMBER = 10_000  # a smaller one may be a year
_SCALE_NUMERAL = re.compile(r"1[0\W]{2,}")  # a lone scale word stays a word: "a few hundred"


class _ValueFormatter(Formatter):
    """Adds the format specifiers of `transcript_formats` to those of `str.format`."""

    def __init__(self, language: str) -> None:
        self._language, self._locale = language, get_locale(language)

    def format_field(self, value: Any, format_spec: str) -> str:
        locale = self._locale
        match format_spec:
            case "numeral" | "amount":
                is_grouped = locale.group_separators and (format_spec == "amount" or value >= _MIN_GROUPED_NUMBER)
                group_separator = locale.group_separators[0].replace(" ", "\u00a0") if is_grouped else ""
                separators = str.maketrans({",": group_separator, ".": locale.decimal_separator})
                has_subunits = format_spec == "amount" and value % 1 and not 100 * value % 1
                return format(Decimal(value), ",.2f" if has_subunits else ",f").translate(separators)
            case "decimals":
                return locale.decimal_separator + f"{value:f}".partition(".")[2]
            case "code":
                layout = next((own for own in locale.code_formats if own.count("#") == len(value)), "#" * len(value))
                return layout.replace("#", "{}").format(*value)
            case "month":
                return locale.month_names[int(value) - 1]
            case "Month":
                return locale.capitalise_word(locale.month_names[int(value) - 1])
            case "ordinal":
                engine = get_number_engine(self._language)
                assert engine is not None
                return "".join(engine.iter_format_number(value, "digits-ordinal"))
        return format(value, format_spec)


def find_written_forms(words: Sequence[str], language: str) -> Iterator[tuple[int, int, str]]:
    """The start index, end index and written form of each span of `words` that is usually written with digits."""
    if get_number_engine(language) is None:
        return
    formatter = _ValueFormatter(language)
    grammar = get_type_rules(language).get_transcript_grammar()
    for start, end, (fields, *_) in find_matches(words, TypeSpec("number"), grammar, language):
        values = dict(fields)
        if "preposition" in values and set(words[end + 1 : end + 2]) & set(get_locale(language).street_types):
            yield start + 1, end, "{hour}{minute:02}".format(**values)
            continue
        written = formatter.format(values["format"], **values)
        if end - start > 1 or not _SCALE_NUMERAL.fullmatch(written):
            yield start, end, written
