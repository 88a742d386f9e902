"""Options that the commands which decode audio share."""

import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from entendre.errors import InputError
from entendre.io.files import read_lines

ChannelOption = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", help="Decode only this channel, counted from 0, where a row names none."),
]
BoostOption = Annotated[
    list[str] | None, typer.Option(metavar="PHRASE", help="A phrase to favour, or a text file with one on each line.")
]
ReferenceTimeOption = Annotated[
    datetime | None,
    typer.Option(
        parser=datetime.fromisoformat, metavar="ISO", help="What relative dates count from, such as 2027-03-10T09:00."
    ),
]
ConversationOption = Annotated[
    bool, typer.Option("--conversation", help="Keep the task and its slots over the turns of a recording.")
]
ReadableOption = Annotated[
    bool | None,
    typer.Option("--readable/--no-readable", help="Capitals, sentence ends and digits. Default: only in subtitles."),
]

_LIST_SUFFIXES = (".txt", ".lst", ".list", ".csv", ".tsv")


def read_boost_phrases(arguments: Iterable[str] | None) -> list[str] | None:
    """The phrases of `--boost`. A word without a suffix or a directory is a phrase, even if a file has that name."""
    phrases = []
    for argument in arguments or ():
        path = Path(argument)
        is_existing_file = os.path.exists(path) and not path.is_dir()  # noqa: PTH110 (never raises)
        if path.suffix.lower() in _LIST_SUFFIXES or (is_existing_file and (path.suffix or path.name != argument)):
            lines = [line.strip() for _, line in read_lines(path) if line.strip()]
            if not lines:
                raise InputError(f"{path}: holds no phrases to boost")
            phrases += lines
        else:
            phrases.append(argument)
    return phrases or None
