"""Praat's TextGrid text files, long and short.

This follows Praat's own rule, that a file is a sequence of free-standing numbers, strings and flags, and all else is
comment. praatio misreads exponents, negative times and labels that look like keys. The tests read our files with it.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from entendre.corpus.entries import Entry
from entendre.corpus.formats.tiers import Interval, TierFile, Tiers, tier_entries, without_overlaps
from entendre.errors import InputError
from entendre.io.files import get_plain_stem, open_input

_TOKEN = re.compile(
    r'"(?P<string>(?:[^"]|"")*+)"|![^\n]*|(?P<flag><exists>|<absent>)|\[[^\]\n"]*\]'
    r"|(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)(?![^\s!])|[^\s=]+"
)


@dataclass
class _PraatTier:
    name: str
    start: float
    end: float
    intervals: list[Interval]  # unlabelled ones included; a point starts and ends at its time
    has_points: bool = False


@dataclass
class _TextGrid:
    start: float
    end: float
    tiers: list[_PraatTier]


def read_textgrid(path: Path, patterns: Sequence[str] = ()) -> Iterator[Entry]:
    """Empty intervals are pauses, and point tiers have no utterances."""
    yield from tier_entries(path, read_textgrid_tiers(path), patterns, [get_plain_stem(path)])


def read_textgrid_tiers(path: Path) -> TierFile:
    """The labelled intervals of each interval tier. No audio lies before time 0, so none starts earlier."""
    tiers: dict[str, list[Interval]] = {}
    for tier in _parse_file(path).tiers:
        if not tier.has_points:
            names = (tier.name, *(f"{tier.name}_{number}" for number in range(2, len(tiers) + 2)))
            tiers[next(name for name in names if name not in tiers)] = [
                interval._replace(start=max(interval.start, 0.0))
                for interval in tier.intervals
                if interval.text.strip()
            ]
    return TierFile(tiers)


class _Tokenizer:
    def __init__(self, path: Path, text: str) -> None:
        self._path, self._text = path, text
        self._matches = (match for match in _TOKEN.finditer(text) if match.lastgroup)
        self._line_number, self._offset = 1, 0

    @property
    def source_location(self) -> str:
        return f"{self._path}:{self._line_number}"

    def read_token(self, kind: str) -> str:
        match = next(self._matches, None)
        offset = match.start() if match else len(self._text)
        self._line_number += self._text.count("\n", self._offset, offset)
        self._offset = offset
        if match is None or match.lastgroup != kind:
            found = f"{match[0]:.40}" if match else "the end of the file"
            raise InputError(f"{self.source_location}: not a TextGrid text file: expected a {kind}, found {found!r}")
        return match[kind]

    def read_number(self) -> float:
        return float(self.read_token("number"))

    def read_string(self) -> str:
        return self.read_token("string").replace('""', '"')

    def is_exhausted(self) -> bool:
        return next(self._matches, None) is None


def _parse_file(path: Path) -> _TextGrid:
    with open_input(path) as file:
        content = file.read()
    try:
        text = content.decode("utf-16" if content[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig")
    except UnicodeError as error:
        raise InputError(f"{path}: neither UTF-8 nor UTF-16; save it from Praat as a UTF-8 text file") from error
    tokens = _Tokenizer(path, re.sub("\r\n?", "\n", text))
    if not tokens.read_string().startswith("ooTextFile") or tokens.read_string() != "TextGrid":
        raise InputError(f"{path}: not a TextGrid text file; save it from Praat with `Save as text file`")
    grid = _TextGrid(tokens.read_number(), tokens.read_number(), [])
    if tokens.read_token("flag") == "<exists>":
        grid.tiers = [_parse_tier(tokens) for _ in range(int(tokens.read_number()))]
    if not tokens.is_exhausted():
        raise InputError(f"{tokens.source_location}: more intervals or tiers follow than the file's `size` states")
    return grid


def _parse_tier(tokens: _Tokenizer) -> _PraatTier:
    has_points = tokens.read_string() != "IntervalTier"
    tier = _PraatTier(tokens.read_string(), tokens.read_number(), tokens.read_number(), [], has_points)
    for _ in range(int(tokens.read_number())):
        start = tokens.read_number()
        end = start if has_points else tokens.read_number()
        tier.intervals.append(Interval(start, end, tokens.read_string(), tokens.source_location))
    return tier


def textgrid_text(tiers: Tiers, duration: float, original: Path | None, copied_tiers: Tiers | None = None) -> str:
    """A new file, or a copy of `original` with the tiers added. `copied_tiers` come first, from another format."""
    grid = _parse_file(original) if original else _TextGrid(0, duration, [])
    groups = copied_tiers or {}, tiers
    times = [time for group in groups for tier in group.values() for interval in tier for time in interval[:2]]
    grid.start, grid.end = min([grid.start, *times]), max([grid.end, *times])
    for group in groups:
        for name, intervals in without_overlaps(group, [tier.name for tier in grid.tiers]).items():
            grid.tiers.append(_PraatTier(name, grid.start, grid.end, list(_fill_gaps(intervals, grid.start, grid.end))))
    return "".join(f"{line}\n" for line in _format_lines(grid))


def _fill_gaps(intervals: list[Interval], start: float, end: float) -> Iterator[Interval]:
    for interval in intervals:
        if start < interval.start:
            yield Interval(start, interval.start, "")
        yield interval
        start = interval.end
    if start < end or not intervals:
        yield Interval(start, end, "")


def _format_lines(grid: _TextGrid) -> Iterator[str]:
    yield from ('File type = "ooTextFile"', 'Object class = "TextGrid"', "")
    yield from _format_fields(0, xmin=grid.start, xmax=grid.end)
    yield from ("tiers? <exists> ", f"size = {len(grid.tiers)} ", "item []: ")
    for tier_number, tier in enumerate(grid.tiers, 1):
        tier_class, key = ("TextTier", "points") if tier.has_points else ("IntervalTier", "intervals")
        yield f"    item [{tier_number}]:"
        yield from _format_fields(8, **{"class": tier_class}, name=tier.name, xmin=tier.start, xmax=tier.end)
        yield f"        {key}: size = {len(tier.intervals)} "
        for number, interval in enumerate(tier.intervals, 1):
            yield f"        {key} [{number}]:"
            if tier.has_points:
                yield from _format_fields(12, number=interval.start, mark=interval.text)
            else:
                yield from _format_fields(12, xmin=interval.start, xmax=interval.end, text=interval.text)


def _format_fields(indent: int, **fields: float | str) -> Iterator[str]:
    for key, value in fields.items():
        if isinstance(value, str):
            written = '"' + value.replace('"', '""') + '"'
        else:  # without an exponent, which other readers reject
            written = f"{Decimal(str(float(value))):f}".removesuffix(".0")
        yield f"{' ' * indent}{key} = {written} "
