"""What counts as the same word and the same value, and which utterances count."""

import json
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from entendre.errors import InputError
from entendre.text.equivalent_readings import verbalise_towards
from entendre.text.locale import base_language, get_locale
from entendre.text.normalise import normalise_text, plain_words
from entendre.text.numbers import get_number_engine
from entendre.text.orthography import Language, Orthography
from entendre.text.written_forms import MINUS, get_verbaliser

# Grave, acute, circumflex, macron, double acute, caron, double grave; contour marks; tone letters, steps and
# superscript numbers; the marks of Thai and Lao. The tilde and the dot below usually mark vowel quality instead.
_TONE_MARKS = "\u0300\u0301\u0302\u0304\u030b\u030c\u030f\u1dc4-\u1dc9˥-˩ꜛꜜ¹²³⁴⁵\u0e48-\u0e4b\u0ec8-\u0ecb"
_TONE_MARKS_BY_LANGUAGE = {
    "vi": "\u0300\u0301\u0303\u0309\u0323",
    **dict.fromkeys(("ca", "cs", "de", "el", "en", "es", "fr", "hu", "it", "ko", "nl", "pl", "pt", "ro", "sk"), ""),
}
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"([+-]?(?:0|[1-9]\d*))(?:[.,](\d+))?")


@dataclass(frozen=True)
class Conventions:
    """The choices on which published scores differ."""

    language: str = ""  # if it has number rules, digits are read out and hyphens part words, on both sides
    exact: bool = False  # compare as written; otherwise letter case and punctuation are ignored
    normalised_values: bool = False  # concept-value error compares what slots mean, not the words that were said
    skip_conceptless: bool = False  # concept errors leave out the turns that have no reference concept
    skip_missing: bool = False  # leave out references that have no hypothesis; otherwise they count as errors
    slu_f1: bool = False  # also give SLURP's SLU-F1
    tone_marks: str = ""  # the characters that mark tone, in place of the usual ones
    ignore_fillers: bool = False  # leave out the hesitations of `language`, or else of English
    ignore_gaps: bool = False  # in matching by time, leave out the words that are far from every reference
    surface_values: bool = False  # compare the words said even where both sides state values
    alphabet: Orthography | None = None  # what is declared of the orthography; the rest is inferred from the references

    def __post_init__(self) -> None:
        if self.ignore_fillers:
            _compile_filler_pattern(self.language or "en")  # fail before any row is read

    def words(self, text: str) -> list[str]:
        """The words to compare."""
        words = self._split_words(text)
        if self.ignore_fillers:
            pattern = _compile_filler_pattern(self.language or "en")
            return [word for word in words if not pattern.fullmatch(word)]
        return words

    def _split_words(self, text: str) -> list[str]:
        if self.exact:
            return text.split()
        if not (self.language or isinstance(self.language, Language)):
            return plain_words(text)
        words = normalise_text(text, self.language)
        # Hyphens vary in spelt-out numbers. In a language without number rules, they are the transcriber's own.
        has_number_rules = self.language and get_number_engine(self.language) is not None
        return " ".join(words).replace("-", " ").split() if has_number_rules else words

    def match_readings(self, reference: str, hypothesis: str) -> tuple[list[str], list[str]]:
        """The words of both texts. A written number takes the correct reading that is closest to the other text."""
        reference_words, hypothesis_words = self.words(reference), self.words(hypothesis)
        if reference_words != hypothesis_words and not self.exact and get_number_engine(self.language):
            if _DIGIT.search(reference):
                reference_words = verbalise_towards(reference, hypothesis_words, self.language)
            if _DIGIT.search(hypothesis):
                hypothesis_words = verbalise_towards(hypothesis, reference_words, self.language)
        return reference_words, hypothesis_words

    def value(self, value: Any) -> str:
        """A slot's value as text, such that 12, 12.0 and "12" are equal. A code like "007" stays as it is."""
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
        text = " ".join(unicodedata.normalize("NFC", text).split())
        if self.language and not self.exact:
            text = get_locale(self.language).to_lowercase(text)
            is_numeral = isinstance(value, str) and not re.match(r"0\d", text)
            if is_numeral and (numeral := get_verbaliser(self.language).parse_numeral(text)) is not None:
                return f"{numeral.normalize():f}"
        text = text.replace(MINUS, "-")
        if (number := _NUMBER.fullmatch(text)) and not re.search(r",\d{3}$", text):  # 1,000 is not 1
            return f"{number[1].removeprefix('+')}.{(number[2] or '').rstrip('0')}".removesuffix(".")
        return text if self.exact else text.casefold().replace("’", "'")

    def without_tones(self, text: str) -> str:
        """The text without its tone marks."""
        usual = _TONE_MARKS_BY_LANGUAGE.get(base_language(self.language), _TONE_MARKS)
        if not (marks := re.escape(self.tone_marks) or usual):
            return text
        return unicodedata.normalize("NFC", re.sub(f"[{marks}]", "", unicodedata.normalize("NFD", text)))


@cache
def _compile_filler_pattern(language: str) -> re.Pattern[str]:
    """Transcribers lengthen fillers ("umm"), and NIST's mark them with `%`."""
    if not (fillers := get_locale(language).fillers):
        raise InputError(
            f"no fillers are known for language={language!r}; list them under 'ignore' in an alphabet file"
        )
    lengthened = ("".join(f"{re.escape(letter)}+" for letter in filler) for filler in fillers)
    return re.compile(rf"\W*(?:{'|'.join(lengthened)})\W*|%\w+", re.IGNORECASE)


CONVENTIONS = {
    "default": Conventions(),
    "media-speechbrain": Conventions(exact=True),
    "media-espnet": Conventions(exact=True, normalised_values=True, skip_conceptless=True),
    "slurp": Conventions(exact=True, normalised_values=True, skip_missing=True, slu_f1=True),
}


def build_conventions(name: str = "default", **options: Any) -> Conventions:
    """The named conventions, with each of `options` that is set."""
    return replace(CONVENTIONS[name], **{key: value for key, value in options.items() if value})
