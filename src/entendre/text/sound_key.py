"""A rough phonetic key, under which different spellings of one sound are equal or close."""

import re
import unicodedata
from functools import lru_cache

from entendre.text.locale import get_locale

_COMMON_LETTERS = str.maketrans("cqzy", "kksi")


@lru_cache(maxsize=50_000)
def compute_sound_key(word: str, language: str) -> str:
    """The locale's `respellings`, in order, and then the rules that suit any language in Latin script."""
    key = "".join(filter(str.isalnum, unicodedata.normalize("NFD", word)))
    for pattern, replacement in get_locale(language).respellings.items():
        key = re.sub(pattern, replacement, key)
    return re.sub(r"(.)\1+", r"\1", key.replace("ph", "f").translate(_COMMON_LETTERS))
