"""What ELAN and TextGrid files share: tiers of timed text."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from entendre.corpus.entries import Entry, timed_id
from entendre.corpus.recordings import composed
from entendre.errors import InputError, format_suggestion
from entendre.io.files import get_plain_stem

DRAFT_TIER = "entendre"
# These repeat the words of a draft tier, or point at its segments, so they are never a transcript.
_DERIVED_TIER = re.compile(rf"{DRAFT_TIER} (words|slots|rank|keywords)\b")


class Interval(NamedTuple):
    start: float
    end: float
    text: str
    source_location: str = ""
    speaker: str | None = None
    is_draft: bool = False  # a model wrote the text, and nobody has changed it


Tiers = Mapping[str, list[Interval]]


class TierFile(NamedTuple):
    tiers: Tiers
    generated_names: Collection[str] = ()  # the tiers in which the file tells drafts from corrections
    source_names: Collection[str] = ()  # the user's tiers when those were first written


class IntervalIndex:
    def __init__(self, intervals: Iterable[Interval]) -> None:
        self._intervals = sorted(intervals, key=lambda interval: interval.start)
        self._max_ends = list(accumulate((interval.end for interval in self._intervals), max))

    def find_overlapping(self, start: float, end: float, min_share: float = 0.0) -> Iterator[Interval]:
        """The intervals that overlap a span by more than `min_share` of the shorter of the two."""
        index = bisect_left(self._intervals, end, key=lambda interval: interval.start) - 1
        while index >= 0 and self._max_ends[index] > start:
            other = self._intervals[index]
            if min(end, other.end) - max(start, other.start) > min_share * min(end - start, other.end - other.start):
                yield other
            index -= 1

    def find_gaps(self, start: float, end: float) -> Iterator[tuple[float, float]]:
        """The parts of a span that no interval covers."""
        for interval in reversed(list(self.find_overlapping(start, end))):
            if start < interval.start:
                yield start, interval.start
            start = max(start, interval.end)
        if start < end:
            yield start, end


def get_tier_suffix(name: str, speaker: str | None) -> str:
    """What follows `@` in the name of a tier that is generated from the tier `name`."""
    return name.partition("@")[2] or speaker or name


def tier_entries(path: Path, file: TierFile, patterns: Sequence[str], recordings: list[str]) -> Iterator[Entry]:
    """The intervals of the chosen tiers in order of time. A file with no interval at all is one whole recording."""
    shared = {"recording": recordings, "document": path.absolute()}
    if not any(intervals for name, intervals in file.tiers.items() if name in patterns or not _is_derived(name)):
        yield shared | {"id": get_plain_stem(path), "source_location": str(path)}
        return
    seen: Counter[str] = Counter()
    for tier, interval in select_intervals(path, file, patterns):
        seen[name := timed_id(get_plain_stem(path), interval.start)] += 1
        yield shared | {
            "id": name if seen[name] == 1 else f"{name}-{seen[name]}",
            "start": interval.start,
            "end": interval.end,
            "speaker": interval.speaker,
            "draft" if interval.is_draft else "text": " ".join(interval.text.split()) or None,
            "document_tier": tier,
            "source_location": interval.source_location,
        }


def select_intervals(path: Path, file: TierFile, patterns: Sequence[str]) -> list[tuple[str, Interval]]:
    """The transcript's intervals, each with its tier's name, in order of time.

    Draft tiers complete the chosen tiers: a correction replaces an empty interval, and a segment that no chosen
    interval covers is added. So each stretch of one speaker's speech occurs once.
    """
    draft_names = [name for name in file.generated_names if name.startswith(DRAFT_TIER) and not _is_derived(name)]
    chosen = {name: file.tiers[name] for name in _choose_tiers(path, file, patterns, draft_names)}
    suffixes = {name: get_tier_suffix(name, tier[0].speaker) for name, tier in file.tiers.items() if tier}
    selected = {(name, interval): None for name, intervals in chosen.items() for interval in intervals}
    for draft_name in draft_names:
        suffix = draft_name.partition("@")[2]
        sources = [name for name in suffixes if name not in file.generated_names and suffix in ("", suffixes[name])]
        indices = {name: IntervalIndex(chosen[name]) for name in sources if name in chosen}
        is_requested = not patterns or _matches_any(draft_name, patterns)
        if suffix and sources and not indices and not is_requested:
            continue  # the draft of a speaker who was not chosen
        for draft in file.tiers[draft_name]:
            covering = [
                (name, other) for name, index in indices.items() for other in index.find_overlapping(*draft[:2], 0.5)
            ]
            is_correction = draft.text.strip() and not draft.is_draft
            if not covering or (is_correction and not any(other.text.strip() for _, other in covering)):
                for key in covering:
                    selected.pop(key, None)
                selected[draft_name, draft] = None
    return sorted(selected, key=lambda item: item[1][:2])


def _is_derived(name: str) -> bool:
    return bool(_DERIVED_TIER.match(name))


def _choose_tiers(path: Path, file: TierFile, patterns: Sequence[str], draft_names: Collection[str]) -> list[str]:
    tiers = {
        name: intervals
        for name, intervals in file.tiers.items()
        if name not in draft_names and (name in patterns or not (_is_derived(name) or name in file.generated_names))
    }
    if patterns:
        names = [name for name in tiers if _matches_any(name, patterns)]
        if not names and not (draft_names and (not tiers or any(_matches_any(name, patterns) for name in draft_names))):
            raise InputError(
                f"{path}: has no tier {' or '.join(map(repr, patterns))}; {format_suggestion(patterns[0], file.tiers)}"
            )
        return names
    # Guessing could train on a translation or a gloss, so only one tier in use, or one for each speaker, is chosen.
    written = [name for name, intervals in tiers.items() if any(interval.text.strip() for interval in intervals)]
    names = written or [name for name, intervals in tiers.items() if intervals]
    prefixes = {"".join(name.partition("@")[:2]) for name in names}
    if len(prefixes) > 1 or (draft_names and not set(names) <= set(file.source_names)):
        listed = ", ".join([*names, *draft_names])
        raise InputError(f"{path}: has several tiers ({listed}); choose the transcript's with --tier")
    return [name for name in tiers if "".join(name.partition("@")[:2]) in prefixes]


def _matches_any(name: str, patterns: Sequence[str]) -> bool:
    name = composed(name)
    return any(name == pattern or fnmatchcase(name.lower(), pattern.lower()) for pattern in map(composed, patterns))


def without_overlaps(tiers: Tiers, taken: Collection[str]) -> dict[str, list[Interval]]:
    """Fit new tiers into a file: names that are not `taken`, and a further tier wherever intervals overlap."""
    fitted: dict[str, list[Interval]] = {}
    for name, intervals in tiers.items():
        lanes: list[list[Interval]] = []
        for interval in sorted(intervals, key=lambda interval: interval[:2]):
            if lane := next((lane for lane in lanes if lane[-1].end <= interval.start), None):
                lane.append(interval)
            else:
                lanes.append([interval])
        names = (name if number == 1 else f"{name} {number}" for number in range(1, len(taken) + len(lanes) + 2))
        fitted.update(zip((name for name in names if name not in taken), lanes or [[]], strict=False))
    return fitted
