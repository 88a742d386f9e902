"""Reading the cues of SubRip and WebVTT files."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from entendre.corpus.entries import Entry, timed_id
from entendre.corpus.field_names import parse_number
from entendre.errors import InputError
from entendre.io.files import PathLike, get_plain_stem, plain_suffix, read_lines
from entendre.text.tags import format_tagged

_TIMING = re.compile(r"\s*(\d+:[\d:.,]+)\s*(?:-+|—|–)\s*>\s*([\d:.,]*)")
_MARKUP = re.compile(r"</?\w[^<>]*>|\{\\[^{}]*\}")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^<>]+)>")
_WORD_TIMESTAMP = re.compile(r"<\d+:[\d:.]+>")
_METADATA_BLOCK = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")


class Cue(NamedTuple):
    line: int  # of its first text
    start: str  # as written, since alignment ignores the times
    end: str
    text: str
    speaker: str | None


def read_cues(path: PathLike) -> Iterator[Cue]:
    """A cue runs from its timing line to the next cue, across any blank lines."""
    lines = list(read_lines(path))
    is_vtt = plain_suffix(path) == ".vtt"
    timings = [(index, match) for index, (_, line) in enumerate(lines) if (match := _TIMING.match(line))]
    # Automatic captions, which have word timestamps, repeat the previous cue's last line as they scroll.
    is_scrolling = any(_WORD_TIMESTAMP.search(line) for _, line in lines)
    previous_text = None
    for (index, timing), (next_index, next_timing) in pairwise([(-1, None), *timings, (len(lines), None)]):
        body = lines[index + 1 : next_index]
        if next_timing and body and (body[-1][1].strip().isdecimal() or (is_vtt and body[1:] and not body[-2][1])):
            body.pop()  # the next cue's identifier
        body = list(_remove_metadata(body, is_block_start=timing is None)) if is_vtt else body
        texts = [(number, text) for number, line in body if (text := html.unescape(_MARKUP.sub("", line)).strip())]
        if texts and timing is None:
            raise InputError(f"{path}:{texts[0][0]}: text precedes the first timing line, such as 0:00:01 --> 0:00:02")
        if is_scrolling and texts and texts[0][1] == previous_text:
            del texts[0]
        if texts and timing:
            previous_text = texts[-1][1]
            voices = {name.strip() for _, line in body for name in _VOICE.findall(line)}
            speaker = voices.pop() if len(voices) == 1 else None
            yield Cue(texts[0][0], timing[1], timing[2], " ".join(text for _, text in texts), speaker)


def _remove_metadata(lines: list[tuple[int, str]], *, is_block_start: bool) -> Iterator[tuple[int, str]]:
    is_metadata = False
    for number, line in lines:
        if is_block_start and line:
            is_metadata = bool(_METADATA_BLOCK.match(line))
        is_block_start = not line
        if not is_metadata:
            yield number, line


def read_subtitles(path: Path) -> Iterator[Entry]:
    for cue in read_cues(path):
        source_location = f"{path}:{cue.line}"
        try:
            start, end = parse_number("start", cue.start), parse_number("end", cue.end)
        except ValueError as error:
            yield InputError(f"{source_location}: {error}")
            continue
        yield {
            "id": timed_id(get_plain_stem(path), start),
            "recording": [get_plain_stem(path)],
            "start": start,
            "end": end,
            "speaker": cue.speaker,
            "text": format_tagged(cue.text.split()),
            "source_location": source_location,
        }
