"""A corpus's orthography, and the inventory of the letters that it keeps."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from entendre.corpus.manifest import Row
from entendre.text.orthography import Language, Orthography
from entendre.text.orthography_inference import infer_orthography

_SAMPLE_ROWS = 20_000
_MAX_RARE_COUNT, _MAX_RARE_SHARE = 3, 0.02


def infer_language(
    rows: Iterable[Row], language: str, declared: Orthography | None = None
) -> tuple[Language, Iterator[Row]]:
    """`language` with the orthography of the first rows, unless it has one already; and all the rows again."""
    rows = iter(rows)
    if isinstance(language, Language):
        return language, rows
    sample = list(islice(rows, _SAMPLE_ROWS))
    has_labels = any(row.intent or row.slots for row in sample)
    orthography = infer_orthography((row.text or "" for row in sample), language, declared, has_labels=has_labels)
    return Language(language, orthography), chain(sample, rows)


@dataclass
class LetterInventory:
    counts: Counter[str] = field(default_factory=Counter)
    first_locations: dict[str, str] = field(default_factory=dict)
    punctuation: Counter[str] = field(default_factory=Counter)  # characters that normalisation removes
    annotations: Counter[str] = field(default_factory=Counter)

    def add_utterance(self, written: str, words: list[str], orthography: Orthography, source_location: str) -> None:
        """Count the letters of the normalised `words`, and the characters of `written` that they lack."""
        kept = " ".join(words)
        letters: Iterable[str] = kept.replace(" ", "")
        if orthography.digraphs:
            letters = [
                unicodedata.normalize("NFC", letter) for word in words for letter in orthography.split_letters(word)
            ]
        self.counts.update(letters)
        if len(self.counts) > len(self.first_locations):
            self.first_locations = dict.fromkeys(self.counts, source_location) | self.first_locations
        if written != kept:
            removed = {c for c in set(written).difference(kept, "’‘") if unicodedata.category(c)[0] in "PS"}
            self.punctuation.update({character: written.count(character) for character in removed})

    def get_rare_letters(self) -> dict[str, int]:
        limit = min(_MAX_RARE_COUNT, _MAX_RARE_SHARE * self.counts.total())
        return {letter: count for letter, count in self.counts.most_common()[::-1] if count <= limit}

    def format_lines(self, max_items: int = 100, max_rare_items: int = 20) -> Iterator[str]:
        def format_list(label: str, items: list[str], separator: str = " ", limit: int = max_items) -> Iterator[str]:
            if items:
                more = f" and {len(items) - limit} more" * (len(items) > limit)
                yield f"{label} ({len(items)}): {separator.join(items[:limit])}{more}"

        rare = [
            f"{format_letter(letter)} x{count} at {self.first_locations[letter]}"
            for letter, count in self.get_rare_letters().items()
        ]
        yield from format_list("alphabet", [f"◌{c}" if unicodedata.combining(c[0]) else c for c in sorted(self.counts)])
        yield from format_list("punctuation, not learned", sorted(self.punctuation.keys() - self.counts.keys()))
        yield from format_list("annotations, not learned", [name for name, _ in self.annotations.most_common()])
        yield from format_list("rare characters", rare, "; ", max_rare_items)


def format_letter(letter: str) -> str:
    """A letter with its code points, which tell look-alikes apart."""
    code_points = " ".join(f"U+{ord(character):04X}" for character in letter)
    return f"{'◌' * bool(unicodedata.combining(letter[0]))}{letter} ({code_points})"
