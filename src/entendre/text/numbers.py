"""Numbers as they are spoken."""

import re
from contextlib import suppress
from decimal import Decimal
from functools import cache

from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError

from entendre.text.locale import base_language, get_locale

MAX_CARDINAL_DIGITS = 12  # longer numerals are codes, read digit by digit
MIN_CODE_DIGITS = 7  # an ungrouped numeral of this length is usually a telephone or account number
# CLDR writes the Japanese decimal point as punctuation.
_READING_CHARACTERS = str.maketrans({"\xad": "", "\u200b": "", "-": " ", "・": "点"})
_ENGLISH_AND = re.compile(r"\b(hundred|thousand|million) (?!.*\b(?:hundred|thousand|million)\b)")


@cache
def get_number_engine(language: str) -> RbnfEngine | None:
    """The CLDR spell-out rules of a language, if it has any."""
    supported = RbnfEngine.get_supported_languages()
    code = next((code for code in (language.replace("-", "_"), base_language(language)) if code in supported), None)
    return RbnfEngine.for_language(code) if code else None


@cache
def get_minus_words(language: str) -> tuple[str, ...]:
    """The words before a negative number, the most usual first."""
    words = get_locale(language).minus_words
    if not words and (engine := get_number_engine(language)):
        with suppress(RbnfError):
            negative, positive = (engine.format_number(number).text.lower() for number in (-2, 2))
            return (negative.replace(positive, "").translate(_READING_CHARACTERS).strip(),)
    return words or ("minus",)


def number_readings(number: int | Decimal, language: str, *, ordinal: bool = False) -> list[str]:
    """The ways to say a number, the most usual first. A language without number rules keeps the digits."""
    engine = get_number_engine(language)
    if engine and number < 0:
        magnitudes = number_readings(-number, language)
        return [f"{minus} {reading}" for minus in get_minus_words(language) for reading in magnitudes]
    try:
        result = engine and engine.format_number(number, FormatPurpose.ORDINAL if ordinal else FormatPurpose.CARDINAL)
    except (ValueError, RbnfError):  # the language has no rules of this kind
        result = None
    if not result:
        return [str(number)]
    readings = [result.text, *result.text_by_ruleset.values()]
    if base_language(language) == "en":
        readings += [_ENGLISH_AND.sub(r"\1 and ", result.text)]
    readings = [reading.lower().translate(_READING_CHARACTERS) for reading in readings]
    if str(int(number)).startswith("1") and len(str(int(number))) in (3, 4, 6, 7):
        readings += _replace_leading_one(readings, language)
    return list(dict.fromkeys(readings))


def _replace_leading_one(readings: list[str], language: str) -> list[str]:
    """Variants such as "a hundred" and "hundert", for readings that start with "one" and a scale word."""
    multipliers = get_locale(language).one_multipliers
    if not multipliers:
        return []
    leading_one = re.compile("|".join(sorted(number_readings(1, language), key=len, reverse=True)))
    tails = [reading[match.end() :] for reading in readings if (match := leading_one.match(reading))]
    return [f"{multiplier}{tail}".strip() for multiplier in multipliers for tail in tails]


def read_digit_by_digit(digits: str, language: str) -> list[str]:
    reading = " ".join(number_readings(int(digit), language)[0] for digit in digits)
    return [reading, reading.replace("zero", "oh")] if base_language(language) == "en" and digits[1:] else [reading]


def digits_readings(digits: str, language: str) -> list[str]:
    """The ways to say a run of digits in a name or a sentence: as a number, digit by digit, or in pairs as a year."""
    if get_number_engine(language) is None:
        return [digits]
    one_by_one = read_digit_by_digit(digits, language)
    if len(digits) > MAX_CARDINAL_DIGITS or (len(digits) > 1 and int(digits[0]) == 0):
        readings = [*one_by_one, *number_readings(int(digits), language)] if len(digits) == 2 else one_by_one
    elif len(digits) >= MIN_CODE_DIGITS and len(digits.rstrip("0")) > 3:
        readings = one_by_one + number_readings(int(digits), language)
    else:
        readings = number_readings(int(digits), language) + (one_by_one if len(digits) > 2 else [])
        if base_language(language) == "en" and len(digits) in (3, 4) and not digits.endswith("000"):
            head, tail = (number_readings(int(part), language)[0] for part in (digits[:-2], digits[-2:]))
            pairs = f"{head} {'hundred' if digits[-2:] == '00' else f'oh {tail}' if digits[-2] == '0' else tail}"
            readings.insert(0 if 1100 <= int(digits) < 2000 else len(readings), pairs)
    return list(dict.fromkeys(readings))


@cache
def get_number_words(language: str) -> frozenset[str]:
    """The words that the cardinals and ordinals up to 100 end in."""
    return frozenset(
        reading.replace("-", " ").split()[-1]
        for number in (*range(21), *range(30, 101, 10))
        for ordinal in (False, True)
        for reading in number_readings(number, language, ordinal=ordinal)
        if reading
    )
