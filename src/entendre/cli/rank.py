"""`entendre rank`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()
_log = logging.getLogger(__name__)


@app.command()
def rank(
    model: Annotated[Path, typer.Argument(help="A model folder.")],
    raw: Annotated[list[Path], typer.Argument(help="Audio files, folders, manifests, or ELAN and TextGrid files.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The file to write: .jsonl, .csv, .tsv, .eaf or .TextGrid.")
    ],
    tier: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The ELAN or TextGrid tier that holds the transcript.")
    ] = None,
) -> None:
    """List untranscribed clips by how much transcribing them would help, each with a draft to correct."""
    from entendre.model.model import Model
    from entendre.training.self_training.ranking import write_ranking

    count = write_ranking(Model(model), raw, output, tier or ())
    _log.info("Wrote %d clips to %s, the most useful first", count, output)
