"""Clitics that are written without a space: the elided article of "l'entrée", and the "'s" of "Friday's"."""

import re
from collections.abc import Iterable

from entendre.text.locale import get_locale

_ELIDED_WORD = re.compile(r"(?:\w?[bcçdfghjlmnprstv]|qu)'")  # after a vowel, as in "ma'", it is a glottal stop


def is_attached(previous: str, word: str) -> bool:
    """Whether `word` is written directly after `previous`."""
    return word == "'s" or bool(_ELIDED_WORD.fullmatch(previous))


def is_clitic(word: str) -> bool:
    return is_attached(word, word)


def split_clitics(word: str, language: str) -> list[str]:
    """A normalised word's parts, so that a slot can hold the host without its clitic."""
    head, apostrophe, tail = word.partition("'")
    clitics = get_locale(language).clitics
    if head and tail and f"{head}'" in clitics:
        return [head + apostrophe, tail]
    return [head, apostrophe + tail] if head and f"'{tail}" in clitics else [word]


def join_clitics(words: Iterable[str], language: str) -> list[str]:
    """The inverse of `split_clitics` for a sentence: the words as a recogniser emits them."""
    joined: list[str] = []
    for word in words:
        if joined and split_clitics(joined[-1] + word, language) == [joined[-1], word]:
            joined[-1] += word
        else:
            joined.append(word)
    return joined
