"""`entendre data`: import, export, check and split corpora."""

import json
import logging
from pathlib import Path
from typing import Annotated, Literal

import typer

from entendre.cli.scoring_options import Alphabet
from entendre.errors import InputError

app = typer.Typer(name="data", help="Import, export, check and split corpora.", no_args_is_help=True)
_log = logging.getLogger(__name__)

_Corpus = Annotated[Path, typer.Argument(help="A manifest, a corpus file in another format, or a folder.")]
_Tiers = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="An ELAN or TextGrid tier, or a pattern like 'tx@*'; may repeat."),
]
_Format = Literal[
    "json",
    "csv",
    "kaldi",
    "stm",
    "ctm",
    "subtitles",
    "elan",
    "textgrid",
    "transcriber",
    "media",
    "conll",
    "quaero",
    "text",
    "slurp-text",
]


@app.command("import")
def import_(
    sources: Annotated[list[Path], typer.Argument(help="Corpus files or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The manifest to write.")],
    format: Annotated[_Format | None, typer.Option(help="By default each file's name and content tell.")] = None,
    audio: Annotated[Path | None, typer.Option(help="The folder that holds the recordings.")] = None,
    tier: _Tiers = None,
    labels: Annotated[str | None, typer.Option(help="MEDIA: full, relax, or a CSV of names. CoNLL: a column.")] = None,
    cut_turns: Annotated[bool, typer.Option("--cut-turns", help="Cut MEDIA turns at their time marks.")] = False,
    skip_bad: Annotated[bool, typer.Option("--skip-bad", help="Report bad rows and write the others.")] = False,
) -> None:
    """Turn corpora into one manifest."""
    from entendre.corpus import ReadOptions
    from entendre.corpus.convert import import_corpora

    options = ReadOptions(format, audio, labels, cut_turns)
    count = import_corpora(sources, output, options, tiers=tier or (), on_error=_log.warning if skip_bad else None)
    _log.info("Wrote %d rows to %s", count, output)


@app.command()
def export(
    corpus: _Corpus,
    output: Annotated[Path, typer.Option("--output", "-o", help="A file; for Kaldi, a folder.")],
    to: Annotated[Literal["kaldi", "nemo", "lhotse"], typer.Option(help="The toolkit.")],
    tier: _Tiers = None,
) -> None:
    """Write a corpus for another toolkit."""
    from entendre.corpus.convert import export_corpus

    export_corpus(corpus, output, to, tiers=tier or ())


@app.command()
def split(
    corpus: _Corpus,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for train.jsonl and the other parts.")],
    dev: Annotated[float, typer.Option(min=0, max=1, help="The share of the rows for dev.jsonl.")] = 0.1,
    test: Annotated[float, typer.Option(min=0, max=1, help="The share for test.jsonl.")] = 0.0,
    seed: Annotated[int, typer.Option(help="Another one gives another split.")] = 0,
    tier: _Tiers = None,
) -> None:
    """Split a corpus, keeping speakers apart."""
    from entendre.corpus.convert import split_corpus

    shares = {name: share for name, share in (("dev", dev), ("test", test)) if share}
    for path, count in split_corpus(corpus, output, shares, seed=seed, tiers=tier or ()).items():
        _log.info("Wrote %d rows to %s", count, path)


@app.command()
def check(
    corpora: Annotated[list[Path], typer.Argument(help="The parts of a corpus, the training data first.")],
    tier: _Tiers = None,
    language: Annotated[str, typer.Option(metavar="CODE", help="As given to `train`.")] = "",
    alphabet: Alphabet = None,
    no_audio: Annotated[bool, typer.Option("--no-audio", help="Neither require nor open audio.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say what a corpus holds, and list every problem. Exits with 2 if there is one."""
    from entendre.corpus.check import check_files
    from entendre.text.alphabet_file import read_alphabet

    declared = read_alphabet(alphabet) if alphabet else None
    report = check_files(corpora, tiers=tier or (), opens_audio=not no_audio, language=language, alphabet=declared)
    if as_json:
        parts = {name: summary.to_dict() for name, summary in report.summaries.items()}
        print(json.dumps({"parts": parts, "notes": report.notes, "problems": report.problems}, ensure_ascii=False))
    else:
        for name, summary in report.summaries.items():
            print(name, *summary.lines(), sep="\n  ")
        print(*(f"note: {note}\n" for note in report.notes), *(f"{line}\n" for line in report.problems), sep="", end="")
    if report.problems:
        raise InputError(f"problems found: {len(report.problems)}")
