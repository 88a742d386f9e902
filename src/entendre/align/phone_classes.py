"""Broad phonetic classes of letters, and the spectral shape that each is expected to have in any language."""

import re
import unicodedata
from enum import IntEnum

import numpy as np

from entendre.audio import SAMPLE_RATE

FRAME_S = 0.01
_WINDOW_SAMPLES = 320
_BAND_EDGES_HZ = (100, 400, 1200, 3000, 7600)
_MAX_RANGE_DB, _MIN_RANGE_DB = 50.0, 15.0


class PhoneClass(IntEnum):
    PAUSE = 0
    OPEN_VOWEL = 1
    CLOSE_VOWEL = 2
    APPROXIMANT = 3
    NASAL = 4
    SIBILANT = 5
    FRICATIVE = 6
    VOICELESS_STOP = 7
    VOICED_STOP = 8
    UNKNOWN = 9


# Each band's level, from 0 at the noise floor to 1 at the loudest speech. The bands hold voicing, the first formant,
# the higher formants and frication. These are set from phonetic knowledge, and then adapted to each recording.
CLASS_LEVELS = np.array(
    [
        (0.1, 0.1, 0.1, 0.1),
        (0.9, 0.9, 0.8, 0.6),
        (0.9, 0.7, 0.7, 0.6),
        (0.85, 0.75, 0.65, 0.45),
        (0.85, 0.6, 0.5, 0.35),
        (0.4, 0.35, 0.55, 0.8),
        (0.5, 0.4, 0.45, 0.4),
        (0.4, 0.35, 0.45, 0.45),
        (0.65, 0.45, 0.45, 0.35),
        (0.7, 0.6, 0.6, 0.5),
    ]
)
_LETTERS = {
    PhoneClass.OPEN_VOWEL: "aeoɑɐæɛɔəʌøœεωαοаеоэяᅡᅢᅣᅤᅥᅦᅧᅨᅩᅪᅫᅬᅭᅯᅰ",
    PhoneClass.CLOSE_VOWEL: "iuyɪʊɨʉɯıιηυиуыюᅮᅱᅲᅳᅴᅵᄋ",
    PhoneClass.APPROXIMANT: "lrwɹɾɽʎłλρлрᄅᆯ",
    PhoneClass.NASAL: "mnŋɲɳμνмнᄂᄆᆫᆷᆼ",
    PhoneClass.SIBILANT: "szxjʃʒʂɕßσςζсзшщжцчᄉᄊᄌᄍᄎ",
    PhoneClass.FRICATIVE: "fhvθðþɣβφχфвхᄒ",
    PhoneClass.VOICELESS_STOP: "ptkcqʔπτκпткᄁᄄᄈᄏᄐᄑᆨᆸ",
    PhoneClass.VOICED_STOP: "bdgɡɓɗбдгᄀᄃᄇ",
}
_CLASS_BY_LETTER = {letter: phone_class for phone_class, letters in _LETTERS.items() for letter in letters}
# Spellings whose letters mislead, each with a respelling of the same length.
_RESPELLINGS = {
    "": [("[sc]h", "ss"), ("ph", "ff")],
    "en": [("th", "ff"), ("wh", "ww"), ("ng", "nn"), ("c(?=[eiy])", "s"), ("^kn", "nn"), ("(?<=[aeiou])gh", "ii")],
}
_SILENT_E = re.compile(r"([aeiouy].*)([^aeiouy])e$")


def classify_letters(letters: list[str], language: str) -> list[PhoneClass]:
    """The class of each letter of one word. A letter may carry accents."""
    spelling = "".join(unicodedata.normalize("NFD", letter.lower())[:1] or "?" for letter in letters)
    if language == "en" and len(spelling) == 1 and spelling not in "aio":
        return [PhoneClass.UNKNOWN]  # said by its name, which has several sounds
    for pattern, replacement in (*_RESPELLINGS[""], *_RESPELLINGS.get(language, ())):
        spelling = re.sub(pattern, replacement, spelling)
    if language in ("en", "fr"):
        spelling = _SILENT_E.sub(r"\1\2\2", spelling)
    return [_CLASS_BY_LETTER.get(letter, PhoneClass.UNKNOWN) for letter in spelling]


def compute_band_levels(samples: np.ndarray) -> np.ndarray:
    """(frame_count, band_count), on the scale of CLASS_LEVELS. Frame i is centred on (i + 0.5) * FRAME_S."""
    hop = round(FRAME_S * SAMPLE_RATE)
    padded = np.pad(samples, ((_WINDOW_SAMPLES - hop) // 2, _WINDOW_SAMPLES))
    frames = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW_SAMPLES)[::hop][: max(len(samples) // hop, 1)]
    power = np.abs(np.fft.rfft(frames * np.hanning(_WINDOW_SAMPLES).astype(np.float32))) ** 2
    edges = np.array(_BAND_EDGES_HZ) * _WINDOW_SAMPLES // SAMPLE_RATE
    levels_db = 10 * np.log10(np.add.reduceat(power, edges, axis=1)[:, :-1] + 1e-10)
    floor_db, peak_db = np.percentile(levels_db, [3, 98], axis=0)
    range_db = np.clip(peak_db - floor_db, _MIN_RANGE_DB, _MAX_RANGE_DB)
    return np.clip(1 - (peak_db - levels_db) / range_db, 0, 1.1)
