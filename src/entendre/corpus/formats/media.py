"""MEDIA and PortMEDIA, in both XML dialects. Only the user's turns are kept."""

import csv
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath
from typing import Any
from xml.etree.ElementTree import Element

from entendre.corpus.entries import Entry, ReadOptions, timed_id
from entendre.corpus.formats.transcriber import speaker_names, transcriber_entries
from entendre.corpus.formats.turns import Turn
from entendre.corpus.recordings import composed
from entendre.corpus.xml_file import number_in, place_of, read_xml
from entendre.errors import InputError
from entendre.io.files import get_plain_stem, read_lines

_CHANNELS = {"l": 0, "r": 1}
_UNSPOKEN = re.compile(r"\([^()]*\)")  # the part of a word that the speaker left out: "réser(vation)"


def read_media(path: Path, options: ReadOptions) -> Iterator[Entry]:
    root = read_xml(path)
    if root.tag != "Trans":
        yield from _dialogues(path, root, options)
    elif root.find(".//SemDebut") is not None or options.format == "media":
        yield from _transcriber_style(path, root, options)
    else:
        yield from transcriber_entries(path, root)


class _ValuedTurn(Turn):
    """Concepts do not nest, and each has a normalised value."""

    def __init__(self, node: Element) -> None:
        super().__init__(number_in(node, "startTime"), number_in(node, "endTime"))
        self._place = place_of(node)
        self._values: list[str | None] = []

    def add(self, text: str | None) -> None:
        self.words += _UNSPOKEN.sub("", composed(text or "")).split()

    def open_concept(self, name: str, value: str | None) -> None:
        self.close()
        if name not in ("", "null"):
            self.open(name)
            self._values.append(value)

    def entries(self, recording: str, *, cut: bool, **fields: Any) -> Iterator[Entry]:
        self.close()
        concepts = [
            (span, value) for span, value in zip(self.spans, self._values, strict=True) if span.start < span.end
        ]
        for start, end, first, last, text in self.segments([span for span, _ in concepts], cut=cut):
            slots = [
                {"name": span.name, "value": value, "heard": " ".join(self.words[span.start : span.end])}
                for span, value in concepts
                if first <= span.start < last
            ]
            fields |= {"start": start, "end": end, "text": text, "slots": slots}
            yield {"id": timed_id(recording, start), "recording": [recording], "source_location": self._place, **fields}


def _dialogues(path: Path, root: Element, options: ReadOptions) -> Iterator[Entry]:
    """The dialect of MEDIA's six main files."""
    if not (dialogues := list(root.iter("dialogue"))):
        raise InputError(f"{path}: neither MEDIA nor Transcriber XML: it has no <dialogue> and no <Trans>")
    rename = str if options.labels == "relax" else _renaming(options.labels)
    for dialogue in dialogues:
        for node in dialogue.iterfind(".//turn[@speaker='spk']"):
            turn = _ValuedTurn(node)
            for concept in node.iterfind("semAnnotation[@withContext='false']//sem"):
                name = rename(_concept_name(concept, relax=options.labels == "relax"))
                turn.open_concept(name, concept.get("value"))
                for transcription in concept.iter("transcription"):
                    _add_marked_text(turn, transcription, rename)
            side = [*PureWindowsPath(node.get("audioFilename", "")).name.split("."), ""][1]
            fields = {"channel": _CHANNELS.get(side), "speaker": dialogue.get("nameSpk")}
            yield from turn.entries(dialogue.get("id", get_plain_stem(path)), cut=options.cut_turns, **fields)


def _concept_name(concept: Element, *, relax: bool) -> str:
    name, specifier = concept.get("concept", "null"), concept.get("specif", "null")
    if "null" in (name, concept.get("mode")):
        return "null"
    if relax or specifier == "null":
        return name
    return name + {"Relative-reservation": "-relative-reservation"}.get(specifier, specifier)  # a slip in the corpus


def _transcriber_style(path: Path, root: Element, options: ReadOptions) -> Iterator[Entry]:
    """The dialect of PortMEDIA and of MEDIA's semantizer files."""
    if options.labels == "relax":
        raise InputError(
            f"{path}: this dialect has only full names; give --labels a CSV file of full and relaxed names"
        )
    rename = _renaming(options.labels)
    names = speaker_names(root)
    wizards = {key for key, name in names.items() if composed(name).lower().startswith(("compère", "compere"))}
    users = names.keys() - wizards if wizards else {key for key, name in names.items() if name.startswith("s")}
    recording = get_plain_stem(path).removesuffix("_HC")
    channel = 0 if recording == get_plain_stem(path) else _listed_channel(path.with_name("channels.csv"), recording)
    for node in root.iter("Turn"):
        if (speaker := node.get("speaker", "")) in users:
            _add_marked_text(turn := _ValuedTurn(node), node, rename)
            yield from turn.entries(recording, cut=options.cut_turns, channel=channel, speaker=names[speaker])


def _add_marked_text(turn: _ValuedTurn, node: Element, rename: Callable[[str], str]) -> None:
    turn.add(node.text)
    for child in node:
        if child.tag == "Sync":
            turn.mark_time(number_in(child, "time"))
        elif child.tag == "SemDebut":
            turn.open_concept(rename(child.get("concept", "")), child.get("valeur"))
        elif child.tag == "SemFin":
            turn.close()
        turn.add(child.tail)


def _listed_channel(table: Path, recording: str) -> int | None:
    """The semantizer files do not say which side the user is on. Without a table, both sides are mixed."""
    sides = {name.split(".")[0]: side for side, name in _pairs(table)} if table.exists() else {}
    return _CHANNELS.get(sides.get(recording, "").lower())


def _renaming(labels: str | None) -> Callable[[str], str]:
    """Rename concepts by a table, in which a final `*` matches any ending."""
    pairs = [] if labels in (None, "full") else _pairs(Path(str(labels)))
    exact = dict(pairs)
    prefixes = sorted(((full[:-1], short) for full, short in pairs if full.endswith("*")), reverse=True)
    return lambda name: exact.get(name) or next((short for start, short in prefixes if name.startswith(start)), name)


def _pairs(path: Path) -> list[tuple[str, str]]:
    rows = csv.reader(line.replace(";", ",") for _, line in read_lines(path))
    return [(row[0].strip(), row[1].strip()) for row in rows if len(row) > 1]
