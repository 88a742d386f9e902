"""The tokens that a statistical model reads, in training and in inference: clitics apart, and no fillers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from entendre.records import Word
from entendre.search.path import AttachedWord
from entendre.text.clitics import split_clitics
from entendre.text.locale import get_locale


def tokenise_words(words: Iterable[str], language: str) -> list[str]:
    """`words` are normalised."""
    fillers = get_locale(language).fillers
    return [part for word in words if word not in fillers for part in split_clitics(word, language)]


def split_timed_words(words: Sequence[Word], language: str) -> tuple[list[Word], list[int]]:
    """`words` with clitics apart, and the indices of those that `tokenise_words` keeps.

    The parts of a word share its time span in proportion to their lengths, which is exact for typed text.
    """
    parts = []
    for word in words:
        texts = split_clitics(word.text, language)
        if len(texts) == 1:
            parts.append(word)
            continue
        start, end = word.start or 0.0, word.end or 0.0
        first_length, second_length = (len(text.replace("'", "").replace("-", "").encode()) for text in texts)
        boundary = start + (end - start) * first_length / (first_length + second_length)
        parts += [replace(word, text=texts[0], end=boundary), AttachedWord(texts[1], boundary, end, word.confidence)]
    fillers = get_locale(language).fillers
    return parts, [index for index, word in enumerate(parts) if word.text not in fillers]
