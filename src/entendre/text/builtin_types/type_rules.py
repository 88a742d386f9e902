"""Compiling the `type_rules` of a locale, which are hassil templates, into grammars.

A rule is a list of templates, or a mapping from templates to constants. `{rule:field}` captures a value as a field,
and `<rule>` passes on the fields of a rule. `{1..31:day}` is a range of cardinals, and `{1..31th:day}` of ordinals.
`common_rules.yaml` has the rules that all languages share; a locale's rule of the same name adds alternatives.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cache, partial
from itertools import chain, groupby
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from hassil import expression as tree
from hassil.parse_expression import parse_sentence
from unicode_rbnf import FormatPurpose

from entendre.errors import InputError
from entendre.text.builtin_types.evaluators import Fields, compute_number
from entendre.text.builtin_types.grammar import Alternation, Code, Concatenation, Node, TerminalSet
from entendre.text.builtin_types.number_rules import NumberRules
from entendre.text.builtin_types.type_spec import CODE_TYPE_NAMES, MAX_CODE_LENGTH, TypeSpec
from entendre.text.locale import get_locale, read_locale_file
from entendre.text.numbers import MAX_CARDINAL_DIGITS, MIN_CODE_DIGITS, get_minus_words, get_number_engine

_RANGE = re.compile(r"(\d+)\.\.(\d+)(th)?")
_MAX_GROUP_LENGTH = 6  # French and German speakers read a postal code as one cardinal
_MAX_INNER_GROUP_LENGTH = 4
_MIN_SEQUENCE_LENGTH = 3  # fewer digits in a row stay words in a transcript
_MAX_DECIMAL_COUNT = 9


class TypeRules:
    def __init__(self, language: str) -> None:
        engine = get_number_engine(language)
        if engine is None:
            raise InputError(f"built-in types need number rules, and language={language!r} has none; use values:")
        self._language, self._locale = language, get_locale(language)
        common = read_locale_file(Path(__file__).with_name("common_rules.yaml"))
        self._definitions = [self._locale.type_rules, common["type_rules"]]
        self._transcript_formats = [*self._locale.transcript_formats.items(), *common["transcript_formats"].items()]
        self.get_transcript_grammar = cache(self._build_transcript_grammar)
        self._numbers = NumberRules(engine, language)
        self.get_rule = cache(self._build_rule)
        self.get_type = cache(self._build_type)

    def get_code(self, type_spec: TypeSpec) -> Code:
        length = type_spec.length
        if length is None:
            return self._build_code(type_spec.name, 1, MAX_CODE_LENGTH, range(1, _MAX_GROUP_LENGTH + 1))
        # Long groups inside a long code would add ambiguity. The whole code may be one cardinal.
        group_lengths = {*range(1, min(length, _MAX_INNER_GROUP_LENGTH) + 1), min(length, MAX_CARDINAL_DIGITS)}
        return self._build_code(type_spec.name, length, length, sorted(group_lengths - {MAX_CARDINAL_DIGITS}))

    def _build_type(self, type_spec: TypeSpec) -> Node:
        if type_spec.name in CODE_TYPE_NAMES:
            return _capture_field("string", self.get_code(type_spec))
        node = self.get_rule(type_spec.name)
        if not node.prefixes:
            raise InputError(f"the built-in type {type_spec.name!r} is not available for language={self._language!r}")
        return node

    def _build_transcript_grammar(self) -> Node:
        """Its fields include the `format` string of the template that matched."""
        alternatives = []
        for template, format_string in self._transcript_formats:
            format_field = TerminalSet([("", (("format", format_string),))])
            node = self._convert_expression(parse_sentence(template).expression)
            alternatives.append(Concatenation([node, format_field], _merge_fields))
        return Alternation(alternatives)

    def _build_code(self, type_name: str, min_length: int, max_length: int, group_lengths: Iterable[int]) -> Code:
        return Code({n: self.get_rule(f"{type_name}_group {n}") for n in group_lengths}, min_length, max_length)

    def _build_rule(self, name: str) -> Node:
        if match := _RANGE.fullmatch(name):
            purpose = FormatPurpose.ORDINAL if match[3] else FormatPurpose.CARDINAL
            return self._numbers.build_range(int(match[1]), int(match[2]), purpose)
        if " " in name:
            return self._build_group(*name.split())
        alternatives = [*self._build_generated_rule(name)]
        for definition in (definitions.get(name, ()) for definitions in self._definitions):
            for template in definition:
                node = self._convert_expression(parse_sentence(template).expression)
                if isinstance(definition, Mapping):
                    node = _replace_value(node, _parse_constant(definition[template]))
                alternatives.append(node)
        return Alternation(alternatives)

    def _build_group(self, rule_name: str, length_text: str) -> Node:
        """The groups of a code that have this length: a cardinal, a repeated character, or the locale's own rule."""
        length = int(length_text)
        cardinals = self.get_rule(f"{10 ** (length - 1) if length > 1 else 0}..{10**length - 1}")
        digit_groups = Alternation([cardinals, self.get_rule(f"digit_group_{length}")])
        groups: list[Node] = [Concatenation([digit_groups], lambda values: f"{_to_scalar(values[0]):0>{length}}")]
        if length == 1 and rule_name == "alphanumeric_group":
            latin_letters = TerminalSet([(letter, letter.upper()) for letter in ascii_lowercase], whole_words=True)
            groups = [latin_letters, *groups, self.get_rule("letter"), self.get_rule("letter_by_example")]
        elif length > 1:
            groups.append(self._build_repetition(rule_name, length))
        return Alternation(groups)

    def _build_repetition(self, rule_name: str, length: int) -> Node:
        items = [self.get_rule(f"repeat_{length}"), self.get_rule(f"{rule_name} 1")]
        return Concatenation(items, lambda values: values[1] * length)

    def _build_generated_rule(self, name: str) -> Sequence[Node]:
        """Rules made from the number rules and from the locale's other data."""
        currencies = self._locale.currencies.items()
        match name:
            case "minus":
                return [TerminalSet([(word, -1) for word in get_minus_words(self._language)])]
            case "plus":
                return [TerminalSet([(word, 1) for symbol, word in self._locale.symbols.items() if symbol == "+"])]
            case "decimals":
                return [self._numbers.build_decimals(self.get_rule("decimal_digits"))]
            case "decimal_digits":
                digits = self._build_code("digits", 1, _MAX_DECIMAL_COUNT, [1, 2])
                return [Concatenation([digits], lambda values: Decimal(f"0.{values[0]}"))]
            case "long_numeral":  # verbalisation reads it digit by digit
                digits = self._build_code("digits", MIN_CODE_DIGITS - 1, MAX_CARDINAL_DIGITS - 1, [1])
                return [Concatenation([self.get_rule("1..9"), digits], lambda values: int("{}{}".format(*values)))]
            case "digit_sequence":
                groups = {length: self._build_repetition("digits_group", length) for length in (2, 3)}
                return [Code({1: self.get_rule("digits_group 1"), **groups}, _MIN_SEQUENCE_LENGTH, MAX_CODE_LENGTH)]
            case "percent":
                return [TerminalSet([(word, symbol) for symbol, word in self._locale.symbols.items() if symbol == "%"])]
            case "month":
                return [TerminalSet([(month, index + 1) for index, month in enumerate(self._locale.month_names)])]
            case "currency":
                return [TerminalSet([(unit, code) for code, names in currencies for unit in names.units])]
            case "subunit":
                return [TerminalSet([(unit, code) for code, names in currencies for unit in names.subunits])]
        return []

    def _convert_expression(self, expression: tree.Expression) -> Node:
        if not _has_reference(expression):
            return _build_phrases(expression)
        if isinstance(expression, tree.RuleReference):
            return self.get_rule(expression.rule_name)
        if isinstance(expression, tree.ListReference):
            return _capture_field(expression.slot_name, self.get_rule(expression.list_name))
        assert isinstance(expression, tree.Group)
        if isinstance(expression, tree.Alternative):
            return Alternation([self._convert_expression(item) for item in expression.items])
        items: list[Node] = []
        for has_reference, group in groupby(expression.items, _has_reference):
            # Adjacent text is expanded as a whole, so that "minute[s]" gives whole words.
            run = list(group)
            items += map(self._convert_expression, run if has_reference else [tree.Sequence(run)])
        return Concatenation(items, _merge_fields)


@cache
def get_type_rules(language: str) -> TypeRules:
    return TypeRules(language)


def _has_reference(expression: tree.Expression) -> bool:
    if isinstance(expression, tree.Group):
        return any(map(_has_reference, expression.items))
    return not isinstance(expression, tree.TextChunk)


def _expand_text(expression: tree.Expression) -> list[str]:
    if isinstance(expression, tree.TextChunk):
        return [expression.text]
    assert isinstance(expression, tree.Group)
    if isinstance(expression, tree.Alternative):
        return [text for item in expression.items for text in _expand_text(item)]
    texts = [""]
    for item in expression.items:
        texts = [text + suffix for text in texts for suffix in _expand_text(item)]
    return texts


def _build_phrases(expression: tree.Expression) -> TerminalSet:
    return TerminalSet([(" ".join(text.split()), ()) for text in _expand_text(expression)])


def _parse_constant(text: str) -> Decimal | str:
    return Decimal(text) if text[-1].isdecimal() else text


def _replace_value(node: Node, constant: Any) -> Node:
    return Concatenation([node], lambda _: constant)


def _to_scalar(value: Any) -> Any:
    """A rule that is captured as a whole, and has fields of its own, spells a number."""
    return compute_number(value) if isinstance(value, tuple) else value


def _merge_fields(values: tuple[Fields, ...]) -> Fields:
    return tuple(chain.from_iterable(values))


def _build_fields(name: str, values: tuple[Any, ...]) -> Fields:
    return ((name, _to_scalar(values[0])),)


def _capture_field(name: str, node: Node) -> Node:
    return Concatenation([node], partial(_build_fields, name))
