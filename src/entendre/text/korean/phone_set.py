"""The 25 phones and the half-syllable units of Laurent and Lamel, section 5.1.

The paper gives counts and mergers but no full list. Here the plain, tense and aspirated series are one phone each,
which with two glides and two liquids makes its 13 consonants. Its 3 non-speech units belong to the acoustic model.
"""

import re

from entendre.text.korean.hangul import Syllable
from entendre.text.korean.pronunciation import pronounce

_SERIES = {"k": "ㄱㄲㅋ", "t": "ㄷㄸㅌ", "p": "ㅂㅃㅍ", "C": "ㅈㅉㅊ", "s": "ㅅㅆ", "h": "ㅎ", "m": "ㅁ", "n": "ㄴ"}
_CONSONANTS = {letter: phone for phone, letters in _SERIES.items() for letter in letters}
_ONSETS = _CONSONANTS | {"ㄹ": "r", "ㅇ": ""}
_CODAS = _CONSONANTS | {"ㄹ": "l", "ㅇ": "N", "": ""}
_VOWELS = {
    **{"ㅏ": "a", "ㅐ": "E", "ㅓ": "V", "ㅔ": "e", "ㅗ": "o", "ㅚ": "2", "ㅜ": "u", "ㅡ": "M", "ㅣ": "i", "ㅢ": "Mi"},
    **{"ㅑ": "ja", "ㅒ": "jE", "ㅕ": "jV", "ㅖ": "je", "ㅛ": "jo", "ㅠ": "ju"},
    **{"ㅘ": "wa", "ㅙ": "wE", "ㅝ": "wV", "ㅞ": "we", "ㅟ": "wi"},
}


def half_syllables(word: str) -> list[str]:
    """Each syllable cut before its vowel: 좍 gives Cw, ak. A word with letters of another script gives nothing."""
    said = pronounce(word)
    if re.search(r"[^\W가-힣]", said):
        return []
    halves = []
    for syllable in map(Syllable.of, re.findall("[가-힣]", said)):
        vowel = _VOWELS[syllable.vowel].lstrip("jw")
        glide = _VOWELS[syllable.vowel].removesuffix(vowel)
        halves += [_ONSETS[syllable.onset] + glide, vowel + _CODAS[syllable.coda]]
    return [half for half in halves if half]


def phones(word: str) -> list[str]:
    """A word in SAMPA phones: 좍 gives C, w, a, k. A word with letters of another script gives nothing."""
    return list("".join(half_syllables(word)))
