"""Choosing, for each written number of a transcript, the correct reading that is closest to another transcript."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import accumulate, chain

from rapidfuzz.distance import Levenshtein

from entendre.errors import InputError
from entendre.text.builtin_types import TypeSpec, parse_value
from entendre.text.builtin_types.parsing import list_all_values
from entendre.text.normalise import readings, split_written
from entendre.text.orthography import Language

_TYPE_SPECS = tuple(map(TypeSpec, ("money", "time", "date", "number", "digits")))
_CONTEXT_WORD_COUNT = 4  # on each side of a written form
_MAX_INSERTION_COUNT = 24  # bounds the search where the other transcript is unrelated
_REFERENCE_TIME = datetime(1000, 1, 1)  # so that no relative date equals a written one
_SMALL_NUMERAL = re.compile(r"\d\d?\W*")  # verbalisation lists all its readings
_MERIDIEM = re.compile(r"[ap]\.?m\W*", re.IGNORECASE)


def verbalise_towards(text: str, other_words: Sequence[str], language: str) -> list[str]:
    """The spoken words of `text`, split at hyphens. "$100" becomes "a hundred dollars" if `other_words` has that there.

    A correct reading is one that verbalisation lists, or one to which a built-in type gives the same value.
    `language` must have number rules.
    """
    if isinstance(language, Language):
        text = language.orthography.remove_annotations(text)
    pieces = _split_pieces(text, language)
    spoken = [_list_readings(piece, language)[0] for piece in pieces]
    offsets = list(accumulate(map(len, spoken), initial=0))
    words = list(chain.from_iterable(spoken))
    other_indices = _align_indices(words, other_words)
    for index, piece in enumerate(pieces):
        if any(map(str.isdecimal, piece)):
            start, end = offsets[index], offsets[index + 1]
            left, right = max(start - _CONTEXT_WORD_COUNT, 0), min(end + _CONTEXT_WORD_COUNT, len(words))
            window = list(
                other_words[other_indices[left] : other_indices[right]][: right - left + _MAX_INSERTION_COUNT]
            )
            if window != words[left:right]:
                candidates = _list_readings(piece, language)
                if not _SMALL_NUMERAL.fullmatch(piece):
                    candidates += _find_equal_values(piece, window, language)
                errors = [
                    Levenshtein.distance(words[left:start] + own + words[end:right], window) for own in candidates
                ]
                spoken[index] = candidates[errors.index(min(errors))]
    return list(chain.from_iterable(spoken))


def _align_indices(words: list[str], other_words: Sequence[str]) -> list[int]:
    """For each boundary between `words`, including both ends, the aligned boundary in `other_words`."""
    vocabulary: dict[str, int] = {}
    source, target = ([vocabulary.setdefault(word, len(vocabulary)) for word in own] for own in (words, other_words))
    indices = [
        min(block.dest_start + step, block.dest_end)
        for block in Levenshtein.opcodes(source, target, score_hint=64)
        for step in range(block.src_end - block.src_start)
    ]
    return [0, *indices[1:], len(other_words)]


def _split_pieces(text: str, language: str) -> list[str]:
    """Like `split_written`, but "3:30 PM" is one piece."""
    pieces: list[str] = []
    for piece in split_written(text, language):
        if pieces and pieces[-1][-1].isdecimal() and _MERIDIEM.fullmatch(piece):
            pieces[-1] += f" {piece}"
        else:
            pieces.append(piece)
    return pieces


def _list_readings(piece: str, language: str) -> list[list[str]]:
    return [" ".join(reading).replace("-", " ").split() for reading in readings(piece, language)]


def _find_equal_values(piece: str, window: list[str], language: str) -> Iterator[list[str]]:
    """The spans of `window` that have the value of `piece`, under a type that `piece` is written in."""
    is_plain_numeral = bool(re.fullmatch(r"\W*[\d(), -]+\W*", piece))
    for type_spec in _TYPE_SPECS:
        try:
            value = parse_value(type_spec, [piece], language, _REFERENCE_TIME)
        except InputError:  # the language lacks this type
            continue
        if value is None or (is_plain_numeral and type_spec.name == "time"):
            continue
        sized_spec = TypeSpec("digits", len(value)) if type_spec.name == "digits" else type_spec
        for start, end, span_value in list_all_values(window, sized_spec, language, _REFERENCE_TIME):
            if span_value == value:
                yield window[start:end]
        if not is_plain_numeral or type_spec.name in ("money", "date"):
            return
