"""The hook that checks a command's output path against all its other paths, before the command runs.

Every command passes through it. One without an entry in `_CHECKS` is taken to write one file of JSON Lines.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import typer

from entendre.cli.lm import is_arpa
from entendre.errors import InputError
from entendre.io.file_kinds import FileKind, get_named_kind
from entendre.io.files import plain_suffix, protect_output
from entendre.io.outputs import (
    check_not_input,
    check_output_directory,
    check_output_file,
    check_outside_models,
)

OUTPUT_PARAMETERS = ("output", "details", "plot")

_Arguments = Mapping[str, Any]
_Check = Callable[[Path, Sequence[Path], _Arguments], None]  # the output, the inputs, and all arguments


def guard_outputs(app: typer.Typer) -> typer.Typer:
    """Wrap each command of `app` in the check."""
    for command in app.registered_commands:
        if command.callback:
            name = " ".join(filter(None, [app.info.name, command.name or command.callback.__name__]))
            command.callback = _guard_command(command.callback, name)
    return app


def _guard_command(callback: Callable[..., Any], name: str) -> Callable[..., Any]:
    @functools.wraps(callback)
    def run_command(**arguments: Any) -> Any:
        output = next((arguments[key] for key in OUTPUT_PARAMETERS if arguments.get(key)), None)
        if output is None:
            return callback(**arguments)
        values = (value for key, value in arguments.items() if key not in OUTPUT_PARAMETERS)
        items = (item for value in values for item in (value if isinstance(value, list) else [value]))
        check_outside_models(output)
        _CHECKS.get(name, _check_json)(output, [item for item in items if isinstance(item, Path)], arguments)
        with protect_output(output):
            return callback(**arguments)

    return run_command


def _check_json(output: Path, inputs: Sequence[Path], arguments: _Arguments) -> None:
    check_output_file(output, *inputs, kind=FileKind.JSON)


def _check_plot(output: Path, inputs: Sequence[Path], arguments: _Arguments) -> None:
    check_output_file(output, *inputs, kind=FileKind.SVG)


def _accept_kinds(*kinds: FileKind) -> _Check:
    """The check for a command that writes whichever of `kinds` the extension selects, and else JSON."""

    def check_file(output: Path, inputs: Sequence[Path], arguments: _Arguments) -> None:
        kind = get_named_kind(output)
        check_output_file(output, *inputs, kind=kind if kind in kinds else FileKind.JSON)

    return check_file


_check_rows = _accept_kinds(FileKind.TABLE)
_check_rows_or_tiers = _accept_kinds(FileKind.TABLE, FileKind.ELAN, FileKind.TEXTGRID)


def _check_model(output: Path, inputs: Sequence[Path], arguments: _Arguments) -> None:
    from entendre.model.directory import MODEL_DIRECTORY

    check_output_directory(output, MODEL_DIRECTORY, *inputs)


def _check_trained_model(output: Path, inputs: Sequence[Path], arguments: _Arguments) -> None:
    from entendre.model.directory import MODEL_DIRECTORY

    new_files = ["report.html", *["lexicon.txt"] * bool(arguments["lexicon"])]
    check_output_directory(output, MODEL_DIRECTORY, *inputs, new_files=new_files)


def _check_tagger(output: Path, inputs: Sequence[Path], arguments: _Arguments) -> None:
    from entendre.tagging.jobs import TAGGER_DIRECTORY

    check_output_directory(output, TAGGER_DIRECTORY, *inputs)


def _check_tagged_text(output: Path, inputs: Sequence[Path], arguments: _Arguments) -> None:
    if plain_suffix(arguments["source"]) == ".txt":
        check_output_file(output, *inputs, kind=FileKind.TEXT)
    else:
        _check_rows(output, inputs, arguments)


def _check_language_model(output: Path, inputs: Sequence[Path], arguments: _Arguments) -> None:
    from entendre.lm.compact import COMPACT_DIRECTORY

    if is_arpa(output):
        check_output_file(output, *inputs, kind=FileKind.ARPA)
    else:
        check_not_input(output, *inputs)
        check_output_directory(output, COMPACT_DIRECTORY, *inputs)


def _check_export(output: Path, inputs: Sequence[Path], arguments: _Arguments) -> None:
    from entendre.corpus.formats.kaldi import KALDI_DIRECTORY

    if arguments["to"] == "kaldi":
        check_output_directory(output, KALDI_DIRECTORY, *inputs)
    else:
        _check_json(output, inputs, arguments)


def _check_split(output: Path, inputs: Sequence[Path], arguments: _Arguments) -> None:
    """`split_corpus` itself replaces no file."""
    if output.is_file():
        raise InputError(f"{output}: is a file; name a directory for the parts")
    check_outside_models(output / "train.jsonl")


def _check_results(output: Path, inputs: Sequence[Path], arguments: _Arguments) -> None:
    from entendre.batch.jobs import DecodeJob, list_jobs
    from entendre.corpus.writers import check_results_target, format_of

    seekable = [path for path in arguments["inputs"] if path.is_file() or path.is_dir()]  # a pipe is read only once
    rows = (job.row for job in list_jobs(seekable, arguments["tier"] or ()) if isinstance(job, DecodeJob))
    check_results_target(output, arguments["format"] or format_of(output), rows, *inputs)


def _check_alignment(output: Path, inputs: Sequence[Path], arguments: _Arguments) -> None:
    from entendre.align.output import check_alignment_target

    check_alignment_target(output, arguments["audio"], arguments["text"], is_forced=arguments["forced"])


_CHECKS: dict[str, _Check] = {
    "align": _check_alignment,
    "build": _check_model,
    "data export": _check_export,
    "data import": _check_rows,
    "data split": _check_split,
    "distill": _check_model,
    "eval": _check_plot,
    "label": _check_rows,
    "lm mix": _check_language_model,
    "lm train": _check_language_model,
    "rank": _check_rows_or_tiers,
    "run": _check_results,
    "search-keywords": _check_rows_or_tiers,
    "tag apply": _check_tagged_text,
    "tag train": _check_tagger,
    "train": _check_trained_model,
    "tune": _check_model,
}
