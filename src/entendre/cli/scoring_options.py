"""The scoring options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

ConventionName = Annotated[
    Literal["default", "media-speechbrain", "media-espnet", "slurp"], typer.Option(help="Whose rules to follow.")
]
Exact = Annotated[bool, typer.Option("--exact", help="Count letter case and punctuation.")]
Normalised = Annotated[bool, typer.Option("--normalised", help="Compare slot values, not their words.")]
IgnoreFillers = Annotated[bool, typer.Option("--ignore-fillers", help="Leave out hesitations such as 'uh'.")]
ToneMarks = Annotated[str, typer.Option(help="The characters that mark tone, if not the usual ones.")]
ByConcept = Annotated[bool, typer.Option("--by-concept", help="Add a table of the concepts.")]
BySpeaker = Annotated[bool, typer.Option("--by-speaker", help="Add a table of the references' speakers.")]
ByChannel = Annotated[bool, typer.Option("--by-channel", help="Add a table of the references' channels.")]
Alphabet = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Declares the letters, digraphs and what to ignore.", show_default=False),
]
