"""Language-specific data, read from one file for each language in `locales/`."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from entendre.errors import InputError

LOCALE_DIRECTORY = Path(__file__).with_name("locales")


@dataclass(frozen=True)
class Currency:
    units: Sequence[str]  # the singular, the plural, then other names
    subunits: Sequence[str] = ()  # likewise, for a hundredth of the unit
    symbols: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Locale:
    """Phrases are normalised: lower case, without punctuation, and with one space between words."""

    half_readings: tuple[str, ...] = ()  # of an integer plus 0.5: "{} and a half"
    fillers: tuple[str, ...] = ()  # hesitations: "uh"
    politeness_phrases: tuple[str, ...] = ()  # "please", "thank you"
    negations: tuple[str, ...] = ()  # single words: "not", "don't", "without"
    correction_markers: tuple[str, ...] = ()  # between a reparandum and its repair: "sorry", "i mean"
    negating_phrases: tuple[str, ...] = ()  # a correction marker inside one is none: "no need"
    retractions: tuple[str, ...] = ()  # withdraw the preceding command: "never mind"
    conjunctions: tuple[str, ...] = ()  # between two commands: "and then"
    articles: tuple[str, ...] = ()  # unstressed, so that recognisers often confuse or omit them
    contractions: Mapping[str, str] = field(default_factory=dict)  # "i'd": "i would"
    respellings: Mapping[str, str] = field(default_factory=dict)  # regular expressions, for `compute_sound_key`
    minus_words: tuple[str, ...] = ()  # before a negative number, the most usual first
    decimal_separator: str = "."
    group_separators: tuple[str, ...] = ()  # between groups of three digits, the most usual first
    lowercase_exceptions: Mapping[str, str] = field(default_factory=dict)  # where `str.lower` is wrong
    symbols: Mapping[str, str] = field(default_factory=dict)  # the reading of "%"
    abbreviations: Mapping[str, Sequence[str]] = field(default_factory=dict)
    ordinal_suffixes: tuple[str, ...] = ()  # after digits: "21st"
    number_connectors: tuple[str, ...] = ()  # optional after a hundred or a larger scale: "one hundred and five"
    one_multipliers: tuple[str, ...] = ()  # may replace "one" before a scale: "a hundred", and "" for "hundred"
    scale_words: tuple[str, ...] = ()  # are read before the currency: "$5 million"
    month_names: tuple[str, ...] = ()
    currencies: Mapping[str, Currency] = field(default_factory=dict)  # by ISO 4217 code, the local one first
    date_order: str = "dmy"  # of the fields in 3/4/2027
    # Readings are format strings. Numerals in the formatted text are verbalised in turn.
    money_readings: tuple[str, ...] = ()
    date_readings: tuple[str, ...] = ()
    rewrite_rules: Mapping[str, Sequence[str]] = field(default_factory=dict)  # readings by regular expression
    type_rules: Mapping[str, Sequence[str] | Mapping[str, str]] = field(default_factory=dict)  # see `builtin_types`
    # For readable transcripts.
    transcript_formats: Mapping[str, str] = field(default_factory=dict)  # format strings by template
    code_formats: tuple[str, ...] = ()  # layouts of digit sequences: "###-####"
    street_types: tuple[str, ...] = ()  # they make "at five oh nine main street" an address, not a time
    proper_nouns: tuple[str, ...] = ()
    name_patterns: tuple[str, ...] = ()  # regular expressions whose groups are capitalised
    questions: tuple[str, ...] = ()  # phrases that start a question
    question_format: str = "{}?"
    sentence_end: str = "."
    # For statistical NLU. A pattern is a regular expression over whole words, in which `_` stands for a slot.
    clitics: tuple[str, ...] = ()  # may lie outside the slot that holds their host: "l'", "'s"
    sentence_openers: tuple[str, ...] = ()  # patterns that are skipped before a speech act: "well", "so"
    speech_acts: Mapping[str, list[str]] = field(default_factory=dict)  # patterns of sentences that request nothing
    request_cues: tuple[str, ...] = ()  # patterns that make a sentence a request despite such a speech act
    overriding_speech_acts: tuple[str, ...] = ()  # those that apply even with a request cue
    antonyms: tuple[list[str], ...] = ()  # pairs of patterns; the second reverses the first
    request_frames: tuple[str, ...] = ()  # rewordings of a command, which `_` stands for
    answer_frames: tuple[str, ...] = ()  # rewordings of an answer: `_` is the value, and `$` the slot's name
    slot_modifiers: tuple[str, ...] = ()  # may stand next to a listed value without changing it: "mister", "extra"
    synonyms: tuple[list[str], ...] = ()  # a frequent word of commands, then phrases that can replace it
    # They fill a slot in generated examples. Each key is a pattern for slot names, and "" is for any other.
    placeholder_values: Mapping[str, list[str]] = field(default_factory=dict)
    background_sentences: tuple[str, ...] = ()  # speech that is no command

    def to_lowercase(self, text: str) -> str:
        if self.lowercase_exceptions:
            text = unicodedata.normalize("NFC", text).translate(str.maketrans(dict(self.lowercase_exceptions)))
        return text.lower()

    def capitalise_word(self, word: str) -> str:
        uppercase = {lower: upper for upper, lower in self.lowercase_exceptions.items()}
        return uppercase.get(word[:1], word[:1].title()) + word[1:]


@cache
def base_language(language: str) -> str:
    """`fr` for `fr-CA`, and "" for a language that is not stated."""
    if language and not re.fullmatch("[A-Za-z]{2,8}([-_][A-Za-z0-9]+)*", language):
        raise InputError(f"{language!r} is not a language code, such as en, fr-CA or mdw")
    return re.split("[-_]", language.lower())[0]


def read_locale_file(path: Path) -> dict[str, Any]:
    # BaseLoader keeps every scalar a string; other loaders read the word "no" as False.
    return yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader)


@cache
def get_locale(language: str) -> Locale:
    """The locale of a language code. A language without a locale file has no phrases."""
    path = LOCALE_DIRECTORY / f"{base_language(language)}.yaml"
    if not path.is_file():
        return Locale()
    document = read_locale_file(path)
    subtags = set(re.split("[-_]", language.lower())[1:])
    for region_codes, overrides in document.pop("regions", {}).items():
        if subtags.intersection(region_codes.split()):
            document |= overrides
    document["currencies"] = {code: Currency(**names) for code, names in document.get("currencies", {}).items()}
    fields: dict[str, Any] = {key: tuple(item) if isinstance(item, list) else item for key, item in document.items()}
    return Locale(**fields)
