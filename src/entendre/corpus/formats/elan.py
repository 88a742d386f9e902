"""ELAN's .eaf files.

This works on the XML tree, and not through pympi-ling, which drops the vocabulary and language links of annotations
when it saves and has no guard against entities. The tests read our files with it.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from pydantic import BaseModel, ValidationError

from entendre.corpus.entries import Entry
from entendre.corpus.formats.tiers import Interval, IntervalIndex, TierFile, tier_entries
from entendre.corpus.recordings import composed
from entendre.corpus.xml_file import number_in, place_of, read_xml
from entendre.errors import InputError
from entendre.io.files import get_plain_stem

DRAFT_PROPERTY = "entendre"


class DraftRecord(BaseModel):
    """What Entendre wrote into a file, kept as a property of its header, which ELAN preserves."""

    source_checksum: int | None = None  # of the user's annotations in the file that this one is a copy of
    source_tiers: list[str] = []
    tiers: dict[
        str, list[tuple[int, int, str]]
    ] = {}  # each annotation's times in ms, and `compute_checksum` of its text


def compute_checksum(text: str) -> str:
    return f"{zlib.crc32(composed(' '.join(text.split())).encode()):x}"


def read_elan(path: Path, patterns: Sequence[str] = ()) -> Iterator[Entry]:
    document = ElanDocument.read(path)
    yield from tier_entries(path, document.read_tiers(), patterns, [*document.list_recordings(), get_plain_stem(path)])


class ElanDocument:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.record: DraftRecord | None = None
        if (node := root.find(f"HEADER/PROPERTY[@NAME='{DRAFT_PROPERTY}']")) is not None:
            try:
                self.record = DraftRecord.model_validate_json(node.text or "")
            except ValidationError:
                raise InputError(f"{place_of(node)}: the property that marks drafts is damaged") from None

    @classmethod
    def read(cls, path: Path) -> "ElanDocument":
        root = read_xml(path)
        if root.tag != "ANNOTATION_DOCUMENT" or root.find("TIME_ORDER") is None:
            raise InputError(f"{path}: not an ELAN file: it needs <ANNOTATION_DOCUMENT> and <TIME_ORDER>")
        return cls(root)

    def _list_links(self) -> list[Element]:
        """A video's sound is read only if no audio file is linked."""
        links = self.root.iter("MEDIA_DESCRIPTOR")
        return sorted(links, key=lambda link: not link.get("MIME_TYPE", "").startswith("audio"))

    def list_recordings(self) -> list[str]:
        keys = ("RELATIVE_MEDIA_URL", "MEDIA_URL")
        urls = (url for link in self._list_links() for key in keys if (url := link.get(key)))
        return [re.sub("^file:(//)?", "", unquote(url)) for url in urls]

    @property
    def offset_ms(self) -> float:
        """The time in the recording at which the file's times start."""
        links = self._list_links()
        return number_in(links[0], "TIME_ORIGIN") if links and "TIME_ORIGIN" in links[0].attrib else 0.0

    def compute_spans(self) -> dict[str | None, tuple[float, float]]:
        """Each annotation's times in the recording, by its id."""
        offset_ms = self.offset_ms
        slots = (slot for slot in self.root.iter("TIME_SLOT") if "TIME_VALUE" in slot.attrib)
        times = {slot.get("TIME_SLOT_ID"): (number_in(slot, "TIME_VALUE") + offset_ms) / 1000 for slot in slots}
        return _spans(self.root, times)

    def list_generated(self, tier_name: str) -> list[Interval]:
        """The annotations that Entendre wrote into a tier, with checksums for their texts."""
        entries = self.record.tiers.get(tier_name, []) if self.record else []
        offset_ms = self.offset_ms
        return [Interval((start + offset_ms) / 1000, (end + offset_ms) / 1000, text) for start, end, text in entries]

    def read_tiers(self) -> TierFile:
        spans = self.compute_spans()
        tiers = {}
        for tier in self.root.iter("TIER"):
            generated = IntervalIndex(self.list_generated(name := tier.get("TIER_ID", "")))
            tiers[name] = [_mark_draft(interval, generated) for interval in _intervals(tier, spans)]
        record = self.record or DraftRecord()
        return TierFile(tiers, [name for name in tiers if name in record.tiers], record.source_tiers)


def _mark_draft(interval: Interval, generated: IntervalIndex) -> Interval:
    overlapping = generated.find_overlapping(interval.start, interval.end)
    return interval._replace(is_draft=any(other.text == compute_checksum(interval.text) for other in overlapping))


def _spans(root: Element, times: dict[str | None, float]) -> dict[str | None, tuple[float, float]]:
    """Each annotation's times. One that refers to another has its parent's; untimed subdivisions share their run's."""
    spans: dict[str | None, tuple[float, float]] = {}
    for tier in root.iter("TIER"):
        run: list[Element] = []
        for node in tier.iter("ALIGNABLE_ANNOTATION"):
            run = [node] if node.get("TIME_SLOT_REF1") in times else [*run, node]
            start, end = times.get(run[0].get("TIME_SLOT_REF1")), times.get(node.get("TIME_SLOT_REF2"))
            if start is not None and end is not None:
                spans.update((part.get("ANNOTATION_ID"), (start, end)) for part in run)
    waiting = list(root.iter("REF_ANNOTATION"))
    while ready := [node for node in waiting if node.get("ANNOTATION_REF") in spans]:
        waiting = [node for node in waiting if node.get("ANNOTATION_REF") not in spans]
        spans.update((node.get("ANNOTATION_ID"), spans[node.get("ANNOTATION_REF")]) for node in ready)
    return spans


def _intervals(tier: Element, spans: dict[str | None, tuple[float, float]]) -> list[Interval]:
    """Subdivisions that share their times, such as the words of a sentence, are joined."""
    intervals: dict[tuple[float, float], Interval] = {}
    for node in tier.iterfind("ANNOTATION/*"):
        if span := spans.get(node.get("ANNOTATION_ID")):
            before = intervals.get(span) or Interval(*span, "", place_of(node), tier.get("PARTICIPANT") or None)
            intervals[span] = before._replace(text=f"{before.text} {node.findtext('ANNOTATION_VALUE', '')}".strip())
    return list(intervals.values())
