"""`entendre tag`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from entendre.errors import InputError

app = typer.Typer(name="tag", help="Find entities, slots and intents in text.", no_args_is_help=True)

Tagged = Annotated[list[Path], typer.Argument(help="Rasa YAML, tagged lines, CoNLL, or a corpus with tagged text.")]
TaggerName = Annotated[str, typer.Argument(help="A tagger's folder, or a pretrained token classifier.")]
Renames = Annotated[
    list[str] | None, typer.Option(metavar="OLD=NEW", help="OLD=NEW renames a slot, and OLD= drops it; may repeat.")
]


@app.command()
def train(
    data: Tagged,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    spoken: Annotated[
        str | None,
        typer.Option(metavar="LANGUAGE", help="Learn the words as a recogniser of this language gives them."),
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="By default, as many as fit a few minutes at most.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For the weights and the order of the data.")] = 0,
) -> None:
    """Train a BiLSTM-CNN-CRF tagger. It learns intents too, where the data has them."""
    from entendre.tagging import jobs

    jobs.train(data, output, spoken, epochs, seed)


@app.command()
def apply(
    tagger: TaggerName,
    source: Annotated[Path, typer.Argument(help="A .txt file, a corpus, or the output of `run`.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Tagged lines for a .txt file, else a manifest.")],
    rename: Renames = None,
) -> None:
    """Add tags to plain transcripts."""
    from entendre.tagging import jobs

    jobs.apply(jobs.open_tagger(tagger, _renames(rename)), source, output)


@app.command("eval")
def evaluate(
    tagger: TaggerName,
    data: Tagged,
    rename: Renames = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with rates as fractions.")] = False,
) -> None:
    """Measure strict precision, recall and F1, and intent accuracy."""
    from entendre.tagging import jobs
    from entendre.tagging.measure import measure

    examples = jobs.read_tagged(data)
    scores = measure(jobs.open_tagger(tagger, _renames(rename)), examples)
    if as_json:
        print(json.dumps(scores, ensure_ascii=False))
        return
    rows = [*scores["slots"].items(), ("all slots", scores)]
    width = max(len(name) for name, _ in rows)
    print(f"{'':{width}}  precision  recall      F1  expected")
    for name, row in rows:
        print(f"{name:{width}}  {row['precision']:9.1%}  {row['recall']:6.1%}  {row['f1']:6.1%}  {row['expected']:8}")
    for key, title in (("f1", "F1"), ("intent_accuracy", "Intent accuracy")):
        if interval := scores.get(f"{key}_interval"):
            print(f"{title}: {scores[key]:.1%} (95% interval {interval[0]:.1%} to {interval[1]:.1%})")


def _renames(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise InputError(f"--rename takes OLD=NEW, not {pair!r}")
    return dict(pair.split("=", 1) for pair in pairs or ())
