"""Grammars for ranges of cardinals and ordinals, made by inverting the CLDR spell-out rules of a language."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, partial
from typing import Any

from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import (
    PluralFormatPart,
    RbnfError,
    RbnfRule,
    RbnfRulePart,
    ReplaceRulePart,
    SubRulePart,
    SubType,
    TextRulePart,
)

from entendre.text.builtin_types.grammar import Alternation, Concatenation, Node, TerminalSet
from entendre.text.locale import get_locale
from entendre.text.normalise import plain_words
from entendre.text.numbers import number_readings

_ENUMERATED_BELOW = 100  # smaller numbers are listed as whole phrases, which keeps "dreiundzwanzig" one word

_Range = tuple[int, int]  # inclusive


class NumberRules:
    def __init__(self, engine: RbnfEngine, language: str) -> None:
        self._engine, self._language, self._locale = engine, language, get_locale(language)
        self._build_ruleset_range = cache(self._invert_ruleset)
        self._spell_number = cache(self._format_number)

    def build_range(self, first: int, last: int, purpose: FormatPurpose) -> Alternation:
        """Every inflection of the numbers from `first` to `last`. The value is the number."""
        names = [
            name
            for name, ruleset in self._engine.rulesets.items()
            if not ruleset.is_private and FormatPurpose.from_ruleset_name(name) == purpose and "verbose" not in name
        ]
        return Alternation([self._build_ruleset_range(name, first, last) for name in names])

    def build_decimals(self, decimal_digits: Node) -> Node:
        """What follows the integer part: "point two five". The value is a fraction of one."""
        # The separator may agree with the integer part.
        separators = [(tail, None) for n in (1, 2, 5) for tail in self._find_tails(n, "5", digits_removed=True) if tail]
        fractions: list[tuple[str, Any]] = []
        usual_reading, five = (number_readings(number, self._language)[0] for number in (Decimal("2.5"), 5))
        if not usual_reading.endswith(five):  # Russian says "five tenths"
            for digits in (*"123456789", *(f"{number:02}" for number in range(1, 100) if number % 10)):
                fractions += [(tail, Decimal(f"0.{digits}")) for n in (1, 5) for tail in self._find_tails(n, digits)]
        by_digit = Concatenation([TerminalSet(separators), decimal_digits], lambda values: values[1])
        return Alternation([by_digit, TerminalSet(fractions)])

    def _find_tails(self, whole: int, digits: str, *, digits_removed: bool = False) -> list[str]:
        """The readings of the number `whole`.`digits`, without the integer part and optionally without the digits."""
        integer, decimals = (
            "|".join(sorted(map(re.escape, number_readings(number, self._language)), key=len, reverse=True))
            for number in (whole, int(digits))
        )
        pattern = f"(?:{integer})(.+?)" + (f"(?:{decimals})" if digits_removed else "")
        readings = number_readings(Decimal(f"{whole}.{digits}"), self._language)
        return [_normalise_phrase(match[1]) for reading in readings if (match := re.fullmatch(pattern, reading))]

    def _format_number(self, ruleset_name: str, number: int) -> str | None:
        try:
            phrase = _normalise_phrase("".join(self._engine.iter_format_number(number, ruleset_name)))
        except RbnfError:
            return None
        return None if re.search(r"\d", phrase) else phrase

    def _invert_ruleset(self, name: str, first: int, last: int) -> Node:
        if last < _ENUMERATED_BELOW:
            entries = ((self._spell_number(name, number), number) for number in range(first, last + 1))
            return TerminalSet([(phrase, number) for phrase, number in entries if phrase is not None])
        if first < _ENUMERATED_BELOW:
            ranges = (first, _ENUMERATED_BELOW - 1), (_ENUMERATED_BELOW, last)
            return Alternation([self._build_ruleset_range(name, *limits) for limits in ranges])
        rules = self._engine.rulesets[name].numeric_rules if name in self._engine.rulesets else {}
        bases = sorted(rules)
        alternatives: list[Node] = []
        for base, next_base in zip(bases, [*bases[1:], last + 1], strict=False):
            limits = max(first, base), min(last, next_base - 1)
            if limits[0] <= limits[1]:
                alternatives += self._invert_rule(name, rules[base], base, limits)
        return Alternation(alternatives)

    def _invert_rule(self, name: str, rule: RbnfRule, base: int, limits: _Range) -> Iterator[Node]:
        """A rule spells `quotient * divisor + remainder`, or delegates the whole number to another ruleset."""
        divisor = 1
        while divisor * rule.radix <= base:
            divisor *= rule.radix
        if any(isinstance(part, ReplaceRulePart) for part in rule.parts):
            yield self._invert_parts(name, rule.parts, 0, (0, 0), limits)
            return
        remainder = next((part for part in rule.parts if _is_substitution(part, SubType.REMAINDER)), None)
        for quotients, (first, last) in _split_range(*limits, divisor):
            if first == 0 and (remainder is None or self._omits_zero(name, remainder)):
                omitted = [part for part in rule.parts if remainder and getattr(part, "optional_of", None) is remainder]
                parts = [part for part in rule.parts if all(part is not other for other in (remainder, *omitted))]
                yield self._invert_parts(name, parts, divisor, quotients, (0, 0))
                first = 1
            if remainder is not None and first <= last:
                yield self._invert_parts(name, rule.parts, divisor, quotients, (first, last))

    def _omits_zero(self, name: str, part: RbnfRulePart) -> bool:
        assert isinstance(part, SubRulePart)
        return part.is_optional or (part.ruleset_name is None and 0 not in self._engine.rulesets[name].numeric_rules)

    def _invert_parts(
        self, name: str, parts: Sequence[RbnfRulePart], divisor: int, quotients: _Range, remainders: _Range
    ) -> Node:
        weighted_items: list[tuple[Node, int]] = []  # the number is the weighted sum of the items' values
        constant = quotients[0] * divisor  # a rule without a quotient spells it in its text: "doscientos"
        for part in parts:
            if isinstance(part, TextRulePart):
                is_leading_one = not weighted_items and quotients == (1, 1)
                weighted_items.append((_build_text(self._list_variants(part.text, is_leading_one)), 0))
            elif isinstance(part, PluralFormatPart):
                weighted_items.append((_build_text(re.findall(r"\{([^{}]*)\}", part.function_name) or [""]), 0))
            elif isinstance(part, ReplaceRulePart):
                weighted_items.append((self._build_ruleset_range(part.ruleset_name, *remainders), 1))
            elif isinstance(part, SubRulePart):
                before = [part.text_before]
                if not divisor:  # beside a delegation, it only selects a connecting word
                    node, weight = self._build_ruleset_range(part.ruleset_name or name, 0, _ENUMERATED_BELOW - 1), 0
                elif part.type == SubType.QUOTIENT:
                    node, weight = self._build_quotient(part.ruleset_name or name, quotients), divisor
                    constant = 0
                else:
                    node, weight = self._build_ruleset_range(part.ruleset_name or name, *remainders), 1
                    before += self._locale.number_connectors
                weighted_items += [(_build_text(before), 0), (node, weight), (_build_text([part.text_after]), 0)]
        items, weights = zip(*weighted_items, strict=True)
        return Concatenation(items, partial(_sum_weighted, weights, constant))

    def _build_quotient(self, name: str, quotients: _Range) -> Node:
        node = self._build_ruleset_range(name, *quotients)
        if quotients[0] == 1 and self._locale.one_multipliers:
            node = Alternation([node, TerminalSet([(word, 1) for word in self._locale.one_multipliers])])
        return node

    def _list_variants(self, text: str, is_leading_one: bool) -> list[str]:
        """A rule such as "einhundert" spells its quotient as text, so the multiplier is replaced there."""
        multipliers = self._locale.one_multipliers if is_leading_one else ()
        ones = [one for one in number_readings(1, self._language) if text.startswith(one)] if multipliers else []
        return [text, *(f"{word} {text.removeprefix(one)}" for word in multipliers for one in ones)]


def _is_substitution(part: RbnfRulePart, kind: SubType) -> bool:
    return isinstance(part, SubRulePart) and part.type == kind


def _split_range(first: int, last: int, divisor: int) -> list[tuple[_Range, _Range]]:
    """Cover the range with at most three products of a range of quotients and a range of remainders."""
    (first_quotient, first_remainder), (last_quotient, last_remainder) = divmod(first, divisor), divmod(last, divisor)
    if first_quotient == last_quotient:
        return [((first_quotient, first_quotient), (first_remainder, last_remainder))]
    products = []
    if first_remainder:
        products.append(((first_quotient, first_quotient), (first_remainder, divisor - 1)))
        first_quotient += 1
    if last_remainder < divisor - 1:
        products.append(((last_quotient, last_quotient), (0, last_remainder)))
        last_quotient -= 1
    if first_quotient <= last_quotient:
        products.append(((first_quotient, last_quotient), (0, divisor - 1)))
    return products


def _normalise_phrase(text: str) -> str:
    return " ".join(plain_words(text.replace("-", " ")))


def _build_text(texts: Sequence[str]) -> TerminalSet:
    return TerminalSet([(_normalise_phrase(text), 0) for text in texts])


def _sum_weighted(weights: Sequence[int], constant: int, values: tuple[int, ...]) -> int:
    return constant + sum(weight * value for weight, value in zip(weights, values, strict=True))
