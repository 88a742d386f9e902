"""What the readers of all formats share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from entendre.errors import InputError

# A row's fields with its "source_location", or the error for one unreadable row among readable ones. A format
# that gives a recording's name and not its path has "recording" in place of "audio".
Entry = dict[str, Any] | InputError


@dataclass(frozen=True)
class ReadOptions:
    """What a corpus leaves for its user to choose."""

    format: str | None = None  # by default the file's name and content tell
    audio_folder: Path | None = None  # where the recordings are, if not beside the file
    labels: str | None = None  # MEDIA: "full", "relax" or a CSV file of full and relaxed names. CoNLL: a column
    cut_turns: bool = False  # cut MEDIA turns at their time marks, as SpeechBrain does
    keeps_unscored: bool = False  # yield the STM segments that are excluded from scoring
    keeps_blank_lines: bool = False  # a blank line of a text file is a row with an empty transcript


def invalid(source_location: str, error: ValidationError) -> InputError:
    """The first of pydantic's complaints, on one line."""
    first = error.errors()[0]
    key = ".".join(map(str, first["loc"]))
    cause = "is missing" if first["type"] == "missing" else f"is {first['input']!r:.60}: {first['msg'].lower()}"
    return InputError(f'{source_location}: "{key}" {cause}')


def never_run(source_location: str) -> InputError:
    return InputError(
        f"{source_location}: the audio is a command, which is never run; run it yourself and list the file it makes"
    )


def timed_id(name: str, start: float) -> str:
    """The id of a part of a recording: its name and its start in milliseconds."""
    return f"{name}-{start * 1000:07.0f}"
