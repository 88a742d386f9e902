"""Adding generated tiers to an ELAN file. Earlier drafts are replaced; whatever a person changed stays."""

import re
import zlib
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from entendre.corpus.formats.elan import DRAFT_PROPERTY, DraftRecord, ElanDocument, compute_checksum
from entendre.corpus.formats.tiers import Interval, IntervalIndex, Tiers, without_overlaps
from entendre.io.outputs import format_relative_path

_TYPE = "entendre"
_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")

Span = tuple[int, int]  # milliseconds in the recording


def to_span(interval: Interval | tuple[float, float]) -> Span:
    return round(interval[0] * 1000), round(interval[1] * 1000)


def compute_edit_checksum(document: ElanDocument) -> int:
    """A checksum of what people made of a file: their annotations, and their changes to generated ones."""
    file = document.read_tiers()
    edits = []
    for name, intervals in file.tiers.items():
        present = {(to_span(interval), compute_checksum(interval.text)) for interval in intervals}
        generated = {(to_span(interval), interval.text) for interval in document.list_generated(name)}
        edits += [(name, *edit) for edit in present ^ generated]
    return zlib.crc32(repr(sorted(edits)).encode())


class ElanWriter:
    """A new file, or `base` with tiers added."""

    def __init__(self, base: ElanDocument | None, *, is_copy: bool = True) -> None:
        self._document = base or ElanDocument(_create_root())
        self._root = self._document.root
        self._file = self._document.read_tiers()
        self._record = self._document.record or DraftRecord(source_tiers=list(self._file.tiers))
        if is_copy:
            self._record.source_checksum = compute_edit_checksum(self._document)
        used = {node.get(key) for node in self._root.iter() for key in ("ANNOTATION_ID", "TIME_SLOT_ID")}
        self._numbers = (number for number in count(len(used)) if used.isdisjoint((f"a{number}", f"ts{number}")))
        self._time_order = self._root.findall("TIME_ORDER")[0]

    @property
    def participant_count(self) -> int:
        return len({tier.get("PARTICIPANT") for tier in self._root.iter("TIER")} - {None, ""})

    def find_locked_intervals(self, name: str, new_spans: Collection[Span]) -> IntervalIndex:
        """Where the generated tier `name` takes nothing new: a person corrected, moved, deleted or annotated it."""
        return IntervalIndex(
            interval for lane in self._list_lanes(name) for interval in self._list_locked(lane, new_spans)
        )

    def _list_lanes(self, name: str) -> list[str]:
        return [lane for lane in self._file.generated_names if re.fullmatch(rf"{re.escape(name)}( \d+)?", lane)]

    def _list_locked(self, lane: str, new_spans: Collection[Span]) -> Iterator[Interval]:
        present, generated = self._file.tiers[lane], self._document.list_generated(lane)
        children = (tier.get("TIER_ID", "") for tier in self._root.iter("TIER") if tier.get("PARENT_REF") == lane)
        dependents = IntervalIndex(interval for child in children for interval in self._file.tiers[child])
        replaceable_spans = {*map(to_span, generated), *new_spans}
        for interval in present:
            is_unedited = (interval.is_draft or not interval.text) and to_span(interval) in replaceable_spans
            if not is_unedited or any(dependents.find_overlapping(interval.start, interval.end)):
                yield interval
        index = IntervalIndex(present)
        yield from (interval for interval in generated if not any(index.find_overlapping(interval.start, interval.end)))

    def format(self, tiers: Tiers, audio: Path | None, directory: Path, copied_tiers: Tiers | None = None) -> str:
        """The file's text, to be saved in `directory`. `copied_tiers` are the user's, from a file in another format."""
        if (header := self._root.find("HEADER")) is None:
            self._root.insert(0, header := Element("HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds"))
        for name, intervals in without_overlaps(copied_tiers or {}, self._file.tiers).items():
            self._record.source_tiers.append(name)
            self._add_annotations(name, intervals)
        unlocked = {name: self._clear_drafts(name, intervals) for name, intervals in tiers.items()}
        self._record.tiers = {name: self._record.tiers[name] for name in self._file.generated_names}
        user_names = {tier.get("TIER_ID", "") for tier in self._root.iter("TIER")} - self._record.tiers.keys()
        for name, intervals in without_overlaps(unlocked, user_names).items():
            self._record.tiers.setdefault(name, []).extend(self._add_annotations(name, intervals))
        self._remove_unused_slots()
        if audio:
            _link_recording(header, audio, directory)
        self._write_properties(header)
        indent(self._root, "    ")
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(self._root, "unicode")}\n'

    def _clear_drafts(self, name: str, intervals: list[Interval]) -> list[Interval]:
        """Remove the unlocked annotations of a generated tier, and return those of `intervals` that fit."""
        locked = self.find_locked_intervals(name, set(map(to_span, intervals)))
        spans = self._document.compute_spans()
        for lane in self._list_lanes(name):
            tier = self._get_tier(lane, None)
            tier[:] = [
                wrapper
                for wrapper in tier
                if not (span := spans.get(wrapper[0].get("ANNOTATION_ID"))) or any(locked.find_overlapping(*span))
            ]
            entries = zip(self._record.tiers[lane], self._document.list_generated(lane), strict=True)
            self._record.tiers[lane] = [entry for entry, old in entries if any(locked.find_overlapping(*old[:2]))]
        return [interval for interval in intervals if not any(locked.find_overlapping(interval.start, interval.end))]

    def _get_tier(self, name: str, speaker: str | None) -> Element:
        """The tier of this name, created if need be."""
        if existing := [tier for tier in self._root.iter("TIER") if tier.get("TIER_ID") == name]:
            return existing[0]
        position = max(index for index, node in enumerate(self._root) if node.tag in ("TIME_ORDER", "TIER")) + 1
        if self._root.find(f"LINGUISTIC_TYPE[@LINGUISTIC_TYPE_ID='{_TYPE}']") is None:
            self._root.insert(position, Element("LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=_TYPE, TIME_ALIGNABLE="true"))
        self._root.insert(position, tier := Element("TIER", TIER_ID=name, LINGUISTIC_TYPE_REF=_TYPE))
        if speaker:
            tier.set("PARTICIPANT", _NOT_IN_XML.sub("", speaker))
        return tier

    def _add_annotations(self, name: str, intervals: list[Interval]) -> list[tuple[int, int, str]]:
        tier, offset_ms = self._get_tier(name, intervals[0].speaker if intervals else None), self._document.offset_ms
        entries = []
        for interval in intervals:
            start_ms, end_ms = (max(round(time - offset_ms), 0) for time in to_span(interval))
            if start_ms == end_ms:  # before the file's time origin
                continue
            node = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION")
            node.set("ANNOTATION_ID", f"a{next(self._numbers)}")
            for key, time_ms in (("TIME_SLOT_REF1", start_ms), ("TIME_SLOT_REF2", end_ms)):
                node.set(key, slot_id := f"ts{next(self._numbers)}")
                SubElement(self._time_order, "TIME_SLOT", TIME_SLOT_ID=slot_id, TIME_VALUE=str(time_ms))
            SubElement(node, "ANNOTATION_VALUE").text = text = _NOT_IN_XML.sub("", interval.text)
            entries.append((start_ms, end_ms, compute_checksum(text)))
        if len(tier) > len(entries):
            spans = self._document.compute_spans()
            tier[:] = sorted(tier, key=lambda wrapper: spans.get(wrapper[0].get("ANNOTATION_ID"), (0, 0)))
        return entries

    def _remove_unused_slots(self) -> None:
        if self._file.generated_names:
            used = {node.get(key) for node in self._root.iter() for key in ("TIME_SLOT_REF1", "TIME_SLOT_REF2")}
            self._time_order[:] = [slot for slot in self._time_order if slot.get("TIME_SLOT_ID") in used]

    def _write_properties(self, header: Element) -> None:
        for last_used in header.iterfind("PROPERTY[@NAME='lastUsedAnnotationId']"):  # ELAN numbers on from here
            stated = last_used.text or ""
            last_used.text = str(max(next(self._numbers), int(stated) if stated.isdecimal() else 0))
        if (node := header.find(f"PROPERTY[@NAME='{DRAFT_PROPERTY}']")) is None:
            node = SubElement(header, "PROPERTY", NAME=DRAFT_PROPERTY)
        node.text = self._record.model_dump_json()


def _link_recording(header: Element, audio: Path, folder: Path) -> None:
    """Point the file at its recording from its new folder."""
    links = header.findall("MEDIA_DESCRIPTOR")
    link = next((link for link in links if Path(unquote(link.get("MEDIA_URL", ""))).stem == audio.stem), None)
    if link is None:
        header.insert(len(links), link := Element("MEDIA_DESCRIPTOR"))
    if not link.get("MIME_TYPE", "").startswith("video"):
        link.set("MIME_TYPE", "audio/x-wav" if audio.suffix.lower() == ".wav" else "audio/*")
        link.set("MEDIA_URL", audio.absolute().as_uri())
        link.attrib.pop("RELATIVE_MEDIA_URL", None)
        if not Path(relative_path := format_relative_path(audio, folder)).is_absolute():
            link.set("RELATIVE_MEDIA_URL", f"./{relative_path}")


def _create_root() -> Element:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", AUTHOR="", DATE=now, FORMAT="3.0", VERSION="3.0")
    root.set(_SCHEMA, "http://www.mpi.nl/tools/elan/EAFv3.0.xsd")
    SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    SubElement(root, "TIME_ORDER")
    return root
