"""The slot values that annotated examples show."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from entendre.text.normalise import normalise_text
from entendre.text.tags import CLOSE, Token


def collect_slot_values(examples: Iterable[Sequence[Token]], language: str | None) -> dict[str, dict[str, Any]]:
    """Each slot's normalised phrases with their values: a stated value, or else the most frequent spelling."""
    spellings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    stated = {}
    for name, written, value in (slot for tokens in examples for slot in _list_slots(tokens)):
        phrase = " ".join(normalise_text(written, language)) if language else written
        spellings[name, phrase][written] += 1
        if value is not None:
            stated[name, phrase] = value
    values: dict[str, dict[str, Any]] = defaultdict(dict)
    for (name, phrase), counts in spellings.items():
        values[name][phrase] = stated.get((name, phrase), counts.most_common(1)[0][0])
    return values


def _list_slots(tokens: Iterable[Token]) -> Iterator[tuple[str, str, Any]]:
    """Each slot's name, its words, and the value stated for it or None."""
    name, value = "", None
    words: list[str] = []
    for token in tokens:
        if isinstance(token, str):
            words.append(token)
        elif token.kind == "open":
            name, words, value = token.name, [], None
        elif token.kind == "value":
            value = json.loads(token.name)
        elif token == CLOSE:
            yield name, " ".join(words), value
