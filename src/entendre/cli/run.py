"""`entendre run`."""

import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from entendre.cli.decoding_options import (
    BoostOption,
    ChannelOption,
    ConversationOption,
    ReadableOption,
    ReferenceTimeOption,
    read_boost_phrases,
)
from entendre.cli.ray_option import Ray, TakesRay
from entendre.errors import InputError
from entendre.io.outputs import is_stream

app = typer.Typer()

T = TypeVar("T")


@app.command(cls=TakesRay)
def run(
    model: Annotated[Path, typer.Argument(help="A model folder.")],
    inputs: Annotated[list[Path], typer.Argument(help="Audio files, folders of them, or manifests.")],
    format: Annotated[
        str | None,
        typer.Option(help="jsonl, text, tagged, ctm, srt, vtt, textgrid, eaf or csv. Default: -o's suffix, or jsonl."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="An interrupted run resumes when repeated.")
    ] = None,
    threshold: Annotated[float | None, typer.Option(help="From 0 to 1: higher rejects more.")] = None,
    boost: BoostOption = None,
    channel: ChannelOption = None,
    reference_time: ReferenceTimeOption = None,
    conversation: ConversationOption = False,
    readable: ReadableOption = None,
    tier: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A tier of ELAN or TextGrid inputs.")] = None,
    ray: Ray = None,
) -> None:
    """Understand audio. A recording gives a row for each command, and a row of a manifest gives one row."""
    from entendre.batch.checkpoint import open_checkpoint
    from entendre.batch.jobs import list_jobs
    from entendre.batch.shards import run_sharded
    from entendre.corpus.writers import SUBTITLE_FORMATS, format_of, write_results
    from entendre.model.directory import read_settings
    from entendre.model.model import Model

    if readable is None:
        readable = (format or format_of(output)) in SUBTITLE_FORMATS
    options = {
        "threshold": threshold,
        "boost": read_boost_phrases(boost),
        "channel": channel,
        "reference_time": reference_time and reference_time.isoformat(),
        "readable": readable,
        "conversation": conversation,
    }

    def load_model() -> Model:
        return Model(model).customised(**options)

    settings = read_settings(model)
    adapts = settings.acoustic.kind == "hmm"
    resumable = output if output and not is_stream(output) else None
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # tidy up as for Ctrl-C
    jobs, reporter = list_jobs(inputs, tier or ()), _ErrorReporter()
    with (
        open_checkpoint(resumable, model, options) if resumable else nullcontext() as checkpoint,
        closing(run_sharded(load_model, jobs, ray, checkpoint, adapts_to_speaker=adapts)) as outcomes,
    ):
        if output is None and format is None and sys.stdout.isatty():
            from entendre.cli.display import print_result

            for _, result in reporter.filter_results(outcomes):
                print_result(result)
        else:
            results = reporter.filter_results(outcomes)
            write_results(results, output or sys.stdout, format or format_of(output), settings.domain_schema.slots)
    if reporter.has_errors:
        raise typer.Exit(2)


class _ErrorReporter:
    has_errors = False

    def filter_results(self, outcomes: Iterable[T | InputError]) -> Iterator[T]:
        """Print each error, and yield the rest. Exit if there are only errors, to keep an earlier output."""
        has_results = False
        for outcome in outcomes:
            if isinstance(outcome, InputError):
                print(f"error: {outcome}", file=sys.stderr)
                self.has_errors = True
            else:
                has_results = True
                yield outcome
        if self.has_errors and not has_results:
            raise typer.Exit(2)
