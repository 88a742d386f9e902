"""Hangul syllables and the letters (jamo) that they are made of."""

import re
import unicodedata
from dataclasses import dataclass

_ONSETS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
_VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
_CODAS = [
    *("", "ㄱ", "ㄲ", "ㄱㅅ", "ㄴ", "ㄴㅈ", "ㄴㅎ", "ㄷ", "ㄹ", "ㄹㄱ", "ㄹㅁ", "ㄹㅂ", "ㄹㅅ", "ㄹㅌ"),
    *("ㄹㅍ", "ㄹㅎ", "ㅁ", "ㅂ", "ㅂㅅ", "ㅅ", "ㅆ", "ㅇ", "ㅈ", "ㅊ", "ㅋ", "ㅌ", "ㅍ", "ㅎ"),
]
_FIRST_SYLLABLE = ord("가")

CONJOINING_JAMO = re.compile("[\u1100-\u11ff]")
_VOWEL_WITHOUT_ONSET = re.compile("(?<![\u1100-\u1112])(?=[\u1161-\u1175])")
_SILENT_ONSET = "\u110b"


@dataclass
class Syllable:
    onset: str  # ㅇ when there is no consonant
    vowel: str
    coda: str  # none, one or two consonants

    @classmethod
    def of(cls, character: str) -> "Syllable":
        rest, coda = divmod(ord(character) - _FIRST_SYLLABLE, len(_CODAS))
        onset, vowel = divmod(rest, len(_VOWELS))
        return cls(_ONSETS[onset], _VOWELS[vowel], _CODAS[coda])

    def __str__(self) -> str:
        open_syllable = _ONSETS.index(self.onset) * len(_VOWELS) + _VOWELS.index(self.vowel)
        return chr(_FIRST_SYLLABLE + open_syllable * len(_CODAS) + _CODAS.index(self.coda))


def compose(jamo_text: str) -> str:
    """Make whole syllables of a recogniser's jamo: a bare vowel gets the silent onset, a stray consonant is dropped."""
    return CONJOINING_JAMO.sub("", unicodedata.normalize("NFC", _VOWEL_WITHOUT_ONSET.sub(_SILENT_ONSET, jamo_text)))
