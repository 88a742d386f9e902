"""Quaero's nested entities and their simplification (Caubrière et al., section 4.2)."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from entendre.corpus.entries import Entry
from entendre.errors import InputError
from entendre.io.files import read_lines
from entendre.text.tags import Span, format_tagged, with_tags

TYPES = frozenset(("pers", "func", "org", "loc", "prod", "amount", "time", "event"))

# `<pers.ind>` ... `</pers.ind>` as the corpus writes it, or `<pers.ind` ... `>` as the paper does.
_PIECE = re.compile(r"(?P<close></[^\s<>]*>|>)|<(?P<open>[^\W\d][^\s<>]*)>?|(?P<word>[^\s<>]+|<)")


def read_quaero(path: Path) -> Iterator[Entry]:
    for number, line in read_lines(path):
        if line.strip():
            try:
                yield {"text": _simplified_line(line), "source_location": f"{path}:{number}"}
            except InputError as error:
                yield InputError(f"{path}:{number}: {error}")


def _simplified_line(line: str) -> str:
    words: list[str] = []
    spans: list[Span] = []
    opened: list[tuple[str, int]] = []
    for piece in _PIECE.finditer(line):
        if piece["word"]:
            words.append(piece["word"])
        elif piece["open"]:
            opened.append((piece["open"], len(words)))
        elif not opened or piece["close"] not in (">", f"</{opened[-1][0]}>"):
            raise InputError(f"unbalanced tags: {piece['close']} does not close the last open tag")
        else:
            spans.append(Span(*opened.pop(), len(words)))
    if opened:
        raise InputError(f"unbalanced tags: <{opened[-1][0]}> is never closed")
    return format_tagged(with_tags(words, [span for span in simplified(spans) if span.name in TYPES]))


def simplified(spans: Sequence[Span]) -> list[Span]:
    """Keep the main type, drop components, and keep the innermost entity. `spans` are in order of closing.

    A component is a tag of none of the eight types that lies inside another tag.
    """
    entities: list[Span] = []
    outer_start = None  # of the spans that close later, the earliest start
    for name, start, end in reversed(spans):
        kind = name.split(".")[0].replace("fonc", "func")  # ESTER's spelling
        if start < end and (kind in TYPES or outer_start is None or end <= outer_start):
            while entities and entities[-1].start < end:
                entities.pop()
            entities.append(Span(kind, start, end))
        outer_start = start if outer_start is None else min(start, outer_start)
    return entities[::-1]
