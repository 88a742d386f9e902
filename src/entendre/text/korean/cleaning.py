"""Web text made fit for a language model, as in section 4 of Laurent and Lamel."""

import re
import unicodedata
from typing import NamedTuple

from entendre.text.korean.hangul import CONJOINING_JAMO
from entendre.text.korean.numerals import read_numbers

# Blank characters that Unicode does not class as white space: the zero-width space and the Hangul fillers.
_BLANKS = re.compile("[\u115f\u1160\u180e\u200b\u2800\u3164\uffa0]")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
# Python's codec writes the 2,350 syllables of EUC-KR in two bytes, and spells out the others in eight.
_RARE_SYLLABLES = "".join(chr(code) for code in range(ord("가"), ord("힣") + 1) if len(chr(code).encode("euc_kr")) > 2)
_FAULTS = {
    "obsolete jamo": re.compile("[\u1113-\u115e\u1176-\u11a7\u11c3-\u11ff\u3165-\u318e\ua960-\ua97f\ud7b0-\ud7ff]"),
    "illegal sequence": re.compile(f"{CONJOINING_JAMO.pattern}|[\ufffd\ue000-\uf8ff]"),
    "lone jamo": re.compile("[ㄱ-ㅣ\uffa1-\uffdc]"),
    "syllable outside EUC-KR": re.compile(f"[{_RARE_SYLLABLES}]"),
    "Latin word": re.compile("[A-Za-z]"),
    "another script": re.compile(r"[^\W_가-힣]"),
    "no Hangul": re.compile(r"\A[^가-힣]*\Z"),
}


class Cleaned(NamedTuple):
    text: str  # composed, with plain spaces and numbers read out; empty if the sentence is dropped
    dropped: str | None = None  # why, in words fit for a report


def clean(line: str) -> Cleaned:
    """Clean one sentence, or say why it cannot be used. Punctuation stays."""
    spaced = " ".join(_BLANKS.sub(" ", line).translate(_FULL_WIDTH).split())
    text = read_numbers(unicodedata.normalize("NFC", spaced).replace("ㆍ", "·"))  # the old vowel is typed as a dot
    fault = next((name for name, pattern in _FAULTS.items() if pattern.search(text)), None)
    return Cleaned("" if fault else text, fault)
