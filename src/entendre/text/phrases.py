"""Finding fixed phrases in a sequence of words."""

from collections.abc import Iterable, Iterator, Sequence


def find_phrases(words: Sequence[str], phrases: Iterable[str]) -> Iterator[tuple[int, int]]:
    """The index range of each occurrence, from left to right, longest first and without overlap."""
    candidates = sorted((phrase.split() for phrase in phrases), key=len, reverse=True)
    first_words = {phrase[0] for phrase in candidates}
    end = 0
    for start, word in enumerate(words):
        if start < end or word not in first_words:
            continue
        if match := next((own for own in candidates if list(words[start : start + len(own)]) == own), None):
            end = start + len(match)
            yield start, end
