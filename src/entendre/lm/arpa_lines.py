"""Taking the n-gram lines of an ARPA file apart, without making a Python string of each field."""

from typing import NamedTuple

import numpy as np
from numba import njit

from entendre.lm.tokeniser import EMPTY_DIGEST, digested, is_space

_NEWLINE, _MINUS, _PLUS, _POINT, _ZERO, _E = b"\n-+.0e"
_INFINITY = np.frombuffer(b"infinity", np.uint8).copy()
_LOWER_CASE = 32
_POWERS_OF_TEN = 10.0 ** np.arange(-150, 151)
_ROUNDED_ZERO = 1e-4  # some tools write a certainty as a log probability just above 0


class Entries(NamedTuple):
    """N-grams of one length, in the order of the file."""

    words: np.ndarray  # (n-grams, length)
    log_probs: np.ndarray  # in base 10
    backoffs: np.ndarray
    line_numbers: np.ndarray


@njit(cache=True)
def parse_lines(letters: np.ndarray, length: int, number: int) -> tuple[Entries, int, int]:
    """Read whole lines, the first of which has that `number`, up to one that is not an n-gram of that `length`.

    Words come as their digests. Also returns where that other line starts, and its number.
    """
    room = len(letters) // (2 * length + 2) + 1
    words = np.empty((room, length), np.uint64)
    log_probs, backoffs, numbers = np.empty(room, np.float32), np.zeros(room, np.float32), np.empty(room, np.uint32)
    count = fields = place = line_start = 0
    while place < len(letters):
        letter = letters[place]
        if letter == _NEWLINE:
            if fields:
                sound = log_probs[count] < _ROUNDED_ZERO and backoffs[count] < np.inf
                if not (sound and length < fields <= length + 2):
                    break
                numbers[count] = number
                count += 1
            fields, line_start, number = 0, place + 1, number + 1
        if is_space(letter):
            place += 1
            continue
        start, digest = place, EMPTY_DIGEST
        while not is_space(letters[np.uint64(place)]):  # the last letter is a newline
            digest, place = digested(digest, letters[np.uint64(place)]), place + 1
        if fields == 0:
            log_probs[count] = _number(letters, start, place)
        elif fields <= length:
            words[count, fields - 1] = digest
        else:
            backoffs[count] = _number(letters, start, place)
        fields += 1
    entries = Entries(words[:count], log_probs[:count].copy(), backoffs[:count].copy(), numbers[:count].copy())
    return entries, line_start, number


@njit(cache=True, inline="always")
def _number(letters: np.ndarray, place: int, end: int) -> float:
    """A decimal number, perhaps with an exponent, or -inf. Anything else is NaN."""
    sign = -1.0 if letters[place] == _MINUS else 1.0
    place += letters[place] == _MINUS or letters[place] == _PLUS
    if letters[place] > _ZERO + 9:
        spelt = end - place in (3, 8) and (letters[place:end] | _LOWER_CASE == _INFINITY[: end - place]).all()
        return sign * np.inf if spelt else np.nan
    value, stop = _digits(letters, place, 0.0)
    digits, exponent = stop - place, 0.0
    if letters[stop] == _POINT:
        place = stop + 1
        value, stop = _digits(letters, place, value)
        digits, exponent = digits + stop - place, float(place - stop)
    if letters[stop] | _LOWER_CASE == _E:
        place = stop + 1 + (letters[stop + 1] == _MINUS or letters[stop + 1] == _PLUS)
        stated, stop = _digits(letters, place, 0.0)
        digits, exponent = min(digits, stop - place), exponent + (-stated if letters[place - 1] == _MINUS else stated)
    return sign * value * _POWERS_OF_TEN[int(min(max(exponent, -150), 150)) + 150] if digits and stop == end else np.nan


@njit(cache=True, inline="always")
def _digits(letters: np.ndarray, place: int, value: float) -> tuple[float, int]:
    while _ZERO <= letters[np.uint64(place)] <= _ZERO + 9:
        value, place = 10 * value + (letters[np.uint64(place)] - _ZERO), place + 1
    return value, place
