"""`entendre search-keywords`."""

import json
import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from entendre.errors import InputError

app = typer.Typer()
_log = logging.getLogger(__name__)


@app.command("search-keywords")
def search_keywords(
    model: Annotated[Path, typer.Argument(help="A model folder.")],
    inputs: Annotated[list[Path], typer.Argument(help="Audio files, folders, manifests, or ELAN and TextGrid files.")],
    keyword: Annotated[list[str], typer.Option(metavar="WORD", help="A word or a phrase; may repeat.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write: .csv, .tsv, .jsonl, .eaf or .TextGrid.")
    ] = None,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="The least score; lower finds more.")] = 0.5,
) -> None:
    """Find where words are said in untranscribed audio. Searching the same audio again takes no decoding."""
    from entendre.corpus.tier_output import open_tier_output
    from entendre.keywords import KeywordSearch, jobs
    from entendre.model.model import Model
    from entendre.scoring.table import print_table

    errors: list[InputError] = []

    def report_error(error: InputError) -> None:
        errors.append(error)
        print(f"error: {error}", file=sys.stderr)

    rows = jobs.read_searched_rows(inputs, report_error)
    tier_output = open_tier_output(output, [(row.audio, row.document) for row in rows]) if output else None
    hits = list(jobs.search_rows(KeywordSearch(Model(model), keyword), rows, threshold, report_error))
    if output:
        jobs.write_hits(hits, output, tier_output)
    elif sys.stdout.isatty():
        cells = ([row.id, hit.keyword, *(f"{x:.2f}" for x in (hit.start, hit.end, hit.score))] for row, hit in hits)
        print_table(["id", "keyword", "start", "end", "score"], cells)
    else:
        for record in jobs.to_hit_records(hits, Path("-")):
            print(json.dumps(record, ensure_ascii=False))
    _log.info("Hits with a score of %g or more: %d", threshold, len(hits))
    if errors:
        raise typer.Exit(2)
