"""`entendre score`."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from entendre.cli import scoring_options as options

app = typer.Typer()
_log = logging.getLogger(__name__)


@app.command()
def score(
    references: Annotated[Path, typer.Argument(help="A manifest, or a corpus in any format that is read.")],
    hypotheses: Annotated[Path, typer.Argument(help="The output of `run`, a CTM, or rows with tagged text.")],
    against: Annotated[Path | None, typer.Option(help="A baseline's hypotheses, for a paired comparison.")] = None,
    convention: options.ConventionName = "default",
    language: Annotated[str, typer.Option(help="Read digits out in this language before comparing.")] = "",
    exact: options.Exact = False,
    normalised: options.Normalised = False,
    ignore_fillers: options.IgnoreFillers = False,
    ignore_gaps: Annotated[
        bool, typer.Option("--ignore-gaps", help="Leave out speech that the timed references do not cover.")
    ] = False,
    tone_marks: options.ToneMarks = "",
    alphabet: options.Alphabet = None,
    tier: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The reference's ELAN or TextGrid tier; may repeat.")
    ] = None,
    hypothesis_tier: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The hypotheses' ELAN or TextGrid tier; may repeat.")
    ] = None,
    by_concept: options.ByConcept = False,
    by_speaker: options.BySpeaker = False,
    by_channel: options.ByChannel = False,
    details: Annotated[Path | None, typer.Option(help="Write each utterance's errors here, as JSON Lines.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with rates as fractions.")] = False,
) -> None:
    """Score hypotheses against references, matched by id, or by time within a recording. Opens no audio."""
    from entendre import scoring
    from entendre.io.outputs import open_output
    from entendre.scoring.comparison import have_different_rules
    from entendre.scoring.inputs import read_scoring_inputs
    from entendre.text.alphabet_file import read_alphabet

    conventions = scoring.build_conventions(
        convention,
        language=language,
        exact=exact,
        normalised_values=normalised,
        ignore_fillers=ignore_fillers,
        ignore_gaps=ignore_gaps,
        tone_marks=tone_marks,
        alphabet=alphabet and read_alphabet(alphabet),
    )

    def score_file(path: Path, each: Callable[[scoring.UtteranceScore], object] | None = None) -> scoring.Scores:
        return scoring.score(
            *read_scoring_inputs(references, path, tier or (), hypothesis_tier or ()), conventions, each
        )

    if details:
        with open_output(details) as file:
            scores = score_file(hypotheses, lambda one: print(json.dumps(one.to_dict(), ensure_ascii=False), file=file))
    else:
        scores = score_file(hypotheses)
    differences = {}
    if against:
        systems = score_file(against), scores
        if have_different_rules(*systems):
            _log.warning("only one system states slot values, so the comparison uses the words said for both")
            conventions = replace(conventions, surface_values=True)
            systems = score_file(against), score_file(hypotheses)
        differences = scoring.compare(*systems)
    group_keys = ["speaker"] * by_speaker + ["channel"] * by_channel
    if as_json:
        comparison = {"comparison": {name: asdict(gap) for name, gap in differences.items()}} if against else {}
        groups = {f"{key}s": scores.group_by(key) for key in group_keys}
        print(json.dumps(scores.to_dict() | groups | comparison, ensure_ascii=False))
        return
    scoring.print_scores(scores, by_concept=by_concept)
    for key in group_keys:
        scoring.print_groups(scores, key)
    if against:
        scoring.print_comparison(differences)
