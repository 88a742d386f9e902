"""Parsing spoken or written words as values of a built-in type."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

from entendre.text.builtin_types.evaluators import EVALUATORS, Fields
from entendre.text.builtin_types.grammar import Alternation, Concatenation, Node, Parser, TerminalSet
from entendre.text.builtin_types.type_rules import get_type_rules
from entendre.text.builtin_types.type_spec import CODE_TYPE_NAMES, TypeSpec
from entendre.text.locale import get_locale
from entendre.text.normalise import normalise_text, split_written
from entendre.text.numbers import number_readings

_MAX_ACRONYM_LENGTH = 3  # a longer lower-case word is a word, not spelt letters
_WRITTEN_CODE = re.compile(r"(?![-‐‑])[A-Za-z\d()./‐‑\s-]*\d[A-Za-z\d()./‐‑\s-]*[,;:!?]?")


class TypedSpan(NamedTuple):
    """`words[start:end]` has this value."""

    start: int
    end: int
    value: Any


def parse_value(
    type_spec: TypeSpec, words: Sequence[str], language: str, reference_time: datetime | None = None
) -> Any | None:
    """The value of all of `words`, or None if they are not of this type or the value is impossible.

    Words may be spoken ("forty", "two") or written ("$42.50"). Fillers and a leading preposition are skipped.
    `reference_time` resolves relative dates, and defaults to the clock.
    """
    rules = get_type_rules(language)
    prefix = Alternation([TerminalSet([("", ())]), rules.get_rule(f"{type_spec.name}_prefix")])
    grammar = Concatenation([prefix, rules.get_type(type_spec)], lambda values: values[1])
    spoken_words = [word for word, _, _ in _verbalise_words(words, type_spec, language)]
    value = _evaluate_first(type_spec, _parse_whole(grammar, spoken_words), reference_time)
    if value is None and type_spec.name == "alphanumeric":
        letters = _split_acronyms(spoken_words, " ".join(words), language)
        return _evaluate_first(type_spec, _parse_whole(grammar, letters), reference_time)
    return value


def find_values(
    words: Sequence[str], type_spec: TypeSpec, language: str, reference_time: datetime | None = None
) -> list[TypedSpan]:
    """The maximal spans of this type in `words`, from left to right and without overlap.

    A span with an impossible value is omitted as a whole: "twenty five o'clock" does not yield "five o'clock".
    """
    matches = find_matches(words, type_spec, get_type_rules(language).get_type(type_spec), language)
    spans = (
        TypedSpan(start, end, _evaluate_first(type_spec, parses, reference_time)) for start, end, parses in matches
    )
    return [span for span in spans if span.value is not None]


def list_all_values(
    spoken_words: Sequence[str], type_spec: TypeSpec, language: str, reference_time: datetime | None = None
) -> Iterator[TypedSpan]:
    """Every span of this type with its value, including nested and overlapping ones."""
    grammar, parser = get_type_rules(language).get_type(type_spec), Parser(spoken_words)
    indices = {offset: index for index, offset in enumerate(parser.word_offsets)}
    for offset, start in indices.items():
        for end_offset, parses in parser.parse_node(grammar, offset).items():
            if end_offset in indices:
                yield TypedSpan(start, indices[end_offset], _evaluate_first(type_spec, parses, reference_time))


def find_matches(
    words: Sequence[str], type_spec: TypeSpec, grammar: Node, language: str
) -> Iterator[tuple[int, int, list[Fields]]]:
    """The leftmost longest matches of `grammar`: start index, end index and parses. No written form is divided."""
    spoken = _verbalise_words(words, type_spec, language)
    parser = Parser(word for word, _, _ in spoken)
    starts: dict[int, int] = {}  # the character offset of each index in `words` that starts a piece
    ends: dict[int, int] = {}
    for offset, (_, start, end) in enumerate(spoken):
        starts.setdefault(start, parser.word_offsets[offset])
        ends[end] = parser.word_offsets[offset + 1]
    end_indices = {offset: index for index, offset in ends.items()}
    previous_end = 0
    for start, offset in starts.items():
        parses = parser.parse_node(grammar, offset) if start >= previous_end else {}
        if end_offset := max((end for end in parses if end in end_indices), default=0):
            previous_end = end_indices[end_offset]
            yield start, previous_end, parses[end_offset]


def _verbalise_words(words: Sequence[str], type_spec: TypeSpec, language: str) -> list[tuple[str, int, int]]:
    """Spoken words without fillers, each with the range of `words` that it comes from."""
    fillers = get_locale(language).fillers
    indices = [index for index, word in enumerate(words) for _ in word.split()]
    spoken = []
    offset = 0
    for piece in split_written(" ".join(words), language):
        start, offset = offset, offset + len(piece.split())
        if type_spec.name in CODE_TYPE_NAMES and _WRITTEN_CODE.fullmatch(piece):
            # One by one, so that "60 12" does not become "soixante douze", which is 72.
            characters = re.findall(r"[^\W_]", piece.lower())
            piece_words = [number_readings(int(c), language)[0] if c.isdecimal() else c for c in characters]
        elif type_spec.name == "ordinal" and (match := re.fullmatch(r"(\d{1,6})\.?", piece)):
            piece_words = number_readings(int(match[1]), language, ordinal=True)[:1]
        else:
            piece_words = [word for word in normalise_text(piece, language) if word not in fillers]
        spoken += [(word, indices[start], indices[offset - 1] + 1) for word in piece_words]
    return spoken


def _split_acronyms(spoken_words: list[str], written_text: str, language: str) -> list[str]:
    """Recognisers and users join spelt letters: "ac nine". Number words and letter names stay whole."""
    grammar = get_type_rules(language).get_type(TypeSpec("alphanumeric"))
    uppercase_words = {word.lower() for word in re.findall(r"\b[A-Z]+\b", written_text)}
    split_words: list[str] = []
    for word in spoken_words:
        is_acronym = (len(word) <= _MAX_ACRONYM_LENGTH or word in uppercase_words) and not _parse_whole(grammar, [word])
        split_words += word if is_acronym else [word]
    return split_words


def _parse_whole(grammar: Node, words: list[str]) -> list[Fields]:
    parser = Parser(words)
    return parser.parse_node(grammar, 0).get(len(parser.text), [])


def _evaluate_first(type_spec: TypeSpec, parses: list[Fields], reference_time: datetime | None) -> Any | None:
    today = reference_time.date() if reference_time else date.today()
    values = (EVALUATORS[type_spec.name](fields, today) for fields in parses)
    return next((value for value in values if value is not None), None)
