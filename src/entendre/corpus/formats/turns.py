"""A speaker's turn as MEDIA and Transcriber mark it up: words, tags and time marks, in order."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from entendre.text.tags import Span, format_tagged, with_tags


class Segment(NamedTuple):
    """A stretch of a turn. `first` and `last` bound its words, as a slice does."""

    start: float
    end: float
    first: int
    last: int
    text: str  # with its tags


class Turn:
    def __init__(self, start: float, end: float) -> None:
        self.words: list[str] = []
        self.spans: list[Span] = []  # in order of closing
        self._start, self._end = start, end
        self._open: list[tuple[str, int]] = []
        self._marks: list[tuple[int, float]] = []

    def open(self, name: str) -> None:
        self._open.append(("_".join(name.replace("<", " ").replace(">", " ").split()), len(self.words)))

    def close(self) -> None:
        """Close the innermost tag, if one is open."""
        if self._open:
            self.spans.append(Span(*self._open.pop(), len(self.words)))

    def close_all(self) -> None:
        while self._open:
            self.close()

    def mark_time(self, time: float) -> None:
        if self._start <= time <= self._end:
            self._marks.append((len(self.words), time))

    def segments(self, spans: Sequence[Span], *, cut: bool) -> Iterator[Segment]:
        """The whole turn, or its stretches between time marks, that have words. A tag is never cut in two."""
        inside = {index for span in spans for index in range(span.start + 1, span.end)}
        marks = [(0, self._start)]
        for index, time in self._marks if cut else ():
            # Skip a mark that would leave words in a segment of zero duration.
            is_after_previous = time > marks[-1][1] or index == marks[-1][0]
            if index not in inside and is_after_previous and (time < self._end or index == len(self.words)):
                marks.append((index, time))
        for (first, start), (last, end) in pairwise([*marks, (len(self.words), self._end)]):
            if first < last:
                own = [Span(name, a - first, b - first) for name, a, b in spans if first <= a < last]
                yield Segment(start, end, first, last, format_tagged(with_tags(self.words[first:last], own)))
