"""NIST's CTM hypotheses: one timed word on each line."""

from collections.abc import Iterator
from pathlib import Path

from entendre.corpus.entries import Entry
from entendre.corpus.field_names import parse_number
from entendre.corpus.formats.stm import has_channel_zero, parse_channel
from entendre.errors import InputError
from entendre.io.files import read_lines
from entendre.text.tags import format_tagged


def read_ctm(path: Path) -> Iterator[Entry]:
    """One entry per word."""
    is_zero_based = has_channel_zero(path)
    for number, line in read_lines(path):
        cells = line.split()
        if not cells or cells[0].startswith(";;"):
            continue
        try:
            if len(cells) < 5:
                raise ValueError(f"expected file, channel, start, duration and word, not {line!r:.60}")
            recording, channel, start, duration, word, *rest = cells
            yield {
                "id": f"{recording}-word{number}",
                "recording": [recording],
                "start": parse_number("start", start),
                "duration": parse_number("duration", duration),
                "channel": parse_channel(channel, is_zero_based=is_zero_based),
                "channel_name": channel,
                "text": format_tagged([word]),
                "confidence": parse_number("confidence", rest[0]) if rest and rest[0] != "NA" else None,
                "source_location": f"{path}:{number}",
            }
        except ValueError as error:
            yield InputError(f"{path}:{number}: {error}")
