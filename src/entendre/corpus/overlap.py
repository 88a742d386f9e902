"""Finding audio that two parts of a corpus share."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple


class AudioSpan(NamedTuple):
    audio: Path
    channel: int | None
    start: float
    end: float  # infinite at the end of the recording
    source_location: str

    @property
    def midpoint(self) -> float:
        return (self.start + self.end) / 2


class OverlapIndex:
    """Finds a span that shares at least half of the shorter of the two. Adjacent turns often overlap slightly."""

    def __init__(self, spans: Iterable[AudioSpan]) -> None:
        groups: dict[tuple[Path, int | None], list[AudioSpan]] = defaultdict(list)
        for span in spans:
            groups[span.audio, span.channel].append(span)
        self._channels: dict[Path, dict[int | None, _SortedSpans]] = defaultdict(dict)
        for (audio, channel), group in groups.items():
            self._channels[audio][channel] = _SortedSpans(group)

    def find_overlap(self, span: AudioSpan) -> AudioSpan | None:
        for channel, spans in self._channels.get(span.audio, {}).items():
            if (channel == span.channel or None in (channel, span.channel)) and (found := spans.find_overlap(span)):
                return found
        return None


class _SortedSpans:
    """Two spans share half of the shorter one exactly if either contains the other's midpoint."""

    def __init__(self, spans: list[AudioSpan]) -> None:
        self._by_midpoint = sorted(spans, key=lambda span: span.midpoint)
        self._by_start = sorted(spans, key=lambda span: span.start)
        self._latest_end = list(accumulate(self._by_start, _get_later_span))

    def find_overlap(self, span: AudioSpan) -> AudioSpan | None:
        index = bisect_left(self._by_midpoint, span.start, key=lambda other: other.midpoint)
        if index < len(self._by_midpoint) and self._by_midpoint[index].midpoint <= span.end:
            return self._by_midpoint[index]
        count = bisect_right(self._by_start, span.midpoint, key=lambda other: other.start)
        return self._latest_end[count - 1] if count and self._latest_end[count - 1].end >= span.midpoint else None


def _get_later_span(first: AudioSpan, second: AudioSpan) -> AudioSpan:
    return first if first.end >= second.end else second
