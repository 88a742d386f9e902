"""NIST's STM references."""

import re
from collections.abc import Iterator
from pathlib import Path

from entendre.corpus.entries import Entry, timed_id
from entendre.errors import InputError
from entendre.io.files import read_lines
from entendre.text.tags import format_tagged

UNSCORED_TEXT = "ignore_time_segment_in_scoring"

_TIME = r"(\d{1,9}(?:\.\d*)?|\.\d+)"
_LINE = re.compile(rf"(\S+)\s+(\S+)\s+(\S+)\s+{_TIME}\s+{_TIME}(?:\s+<[^\s<>]*>)?(?:\s+(.*))?")
_CHANNELS = {"a": 0, "b": 1, "l": 0, "r": 1, "left": 0, "right": 1}


def read_stm(path: Path, *, keeps_unscored: bool = False) -> Iterator[Entry]:
    """Stretches that are not scored, and the gaps between segments, are left out."""
    is_zero_based = has_channel_zero(path)
    for number, line in read_lines(path):
        source_location = f"{path}:{number}"
        if not line.strip() or line.lstrip().startswith(";;"):
            continue
        if not (match := _LINE.fullmatch(line.strip())):
            yield InputError(
                f"{source_location}: expected file, channel, speaker, start, end and words, not {line!r:.60}"
            )
            continue
        recording, channel, speaker, start, end, words = match.groups("")
        is_unscored = UNSCORED_TEXT in words.lower()
        if keeps_unscored if is_unscored else speaker != "inter_segment_gap":
            yield {
                "id": timed_id(f"{recording}-{channel}", float(start)),
                "recording": [recording],
                "start": start,
                "end": end,
                "channel": parse_channel(channel, is_zero_based=is_zero_based),
                "channel_name": channel,
                "speaker": speaker,
                "text": UNSCORED_TEXT if is_unscored else format_tagged(_first_reading(words)),
                "source_location": source_location,
            }


def has_channel_zero(path: Path) -> bool:
    """Channel numbers count from 1, unless the file has a channel 0. A pipe cannot be read twice to find out."""
    return path.is_file() and any(line.split(maxsplit=2)[1:2] == ["0"] for _, line in read_lines(path))


def parse_channel(name: str, *, is_zero_based: bool = False) -> int | None:
    """The index of an STM or CTM channel. None if the name does not denote one."""
    if re.fullmatch(r"[0-9]{1,3}", name):
        return int(name) if is_zero_based else max(int(name) - 1, 0)
    return _CHANNELS.get(name.lower())


def _first_reading(text: str) -> Iterator[str]:
    """`{ um / uh / @ }` gives its first choice, and `(word)` gives the word."""
    depth, skipped_from = 0, 0  # the depth at which later choices are being skipped, or 0
    for word in text.replace("{", " { ").replace("}", " } ").split():
        if word == "{":
            depth += 1
        elif word == "}" and depth:
            skipped_from = 0 if skipped_from == depth else skipped_from
            depth -= 1
        elif word == "/" and depth:
            skipped_from = skipped_from or depth
        elif not skipped_from and word != "@":
            yield word[1:-1] if re.fullmatch(r"\(.+\)", word) else word
