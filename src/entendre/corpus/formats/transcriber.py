"""Transcriber's .trs files, with their named entities."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from entendre.corpus.entries import Entry, timed_id
from entendre.corpus.formats.quaero import simplified
from entendre.corpus.formats.turns import Turn
from entendre.corpus.xml_file import number_in, place_of, read_xml
from entendre.errors import InputError
from entendre.io.files import get_plain_stem
from entendre.text.tags import Span

_log = logging.getLogger(__name__)


def read_transcriber(path: Path) -> Iterator[Entry]:
    yield from transcriber_entries(path, read_xml(path))


def transcriber_entries(path: Path, root: Element) -> Iterator[Entry]:
    """One entry per stretch between time marks. Stretches in which two people speak at once are left out."""
    if root.tag != "Trans":
        raise InputError(f"{path}: not a Transcriber file: its root is <{root.tag}>, not <Trans>")
    names = speaker_names(root)
    recordings = [name for name in (root.get("audio_filename"), get_plain_stem(path)) if name]
    sections = (section for section in root.iter("Section") if section.get("type") != "nontrans")
    overlapping = 0
    for node in (node for section in sections for node in section.iter("Turn")):
        turn, speaker_of_word = _turn(node)
        for start, end, first, last, text in turn.segments(simplified(turn.spans), cut=True):
            speaker, *others = set(speaker_of_word[first:last])
            overlapping += bool(others)
            if not others:
                fields = {"start": start, "end": end, "speaker": names.get(speaker) or speaker or None, "text": text}
                yield {
                    "id": timed_id(get_plain_stem(path), start),
                    "recording": recordings,
                    "source_location": place_of(node),
                    **fields,
                }
    if overlapping:
        _log.info("%s: stretches of overlapping speech left out: %d", path, overlapping)


def speaker_names(root: Element) -> dict[str, str]:
    return {speaker.get("id", ""): speaker.get("name", "") for speaker in root.iter("Speaker")}


def _turn(node: Element) -> tuple[Turn, list[str]]:
    turn = Turn(number_in(node, "startTime"), number_in(node, "endTime"))
    speakers = node.get("speaker", "").split() or [""]
    speaker = speakers[0]
    turn.words += (node.text or "").split()
    speaker_of_word = [speaker] * len(turn.words)
    for child in node:
        if child.tag == "Sync":
            turn.mark_time(number_in(child, "time"))
        elif child.tag == "Who":
            speaker = speakers[(int(number_in(child, "nb")) - 1) % len(speakers)]
        words = (child.tail or "").split()
        if child.tag == "Event" and child.get("type") == "entities":
            _mark_entity(turn, child, has_next=bool(words))
        turn.words += words
        speaker_of_word += [speaker] * len(words)
    turn.close_all()
    return turn, speaker_of_word


def _mark_entity(turn: Turn, event: Element, *, has_next: bool) -> None:
    name, extent, here = re.sub(r"[\s<>]", "_", event.get("desc", "")), event.get("extent"), len(turn.words)
    if extent == "begin":
        turn.open(name)
    elif extent == "end":
        turn.close()
    elif extent == "previous" and here:
        turn.spans.append(Span(name, here - 1, here))
    elif extent == "next" and has_next:
        turn.spans.append(Span(name, here, here + 1))
