"""The model folder: `model.json` and the data files that it lists. Nothing in it is ever executed."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from entendre.errors import InputError
from entendre.io.files import PathLike
from entendre.io.outputs import DirectoryKind, check_output_directory, link_or_copy, replace_directory
from entendre.model.settings import FORMAT_VERSION, ModelSettings
from entendre.model.upgrade import upgrade_settings

if TYPE_CHECKING:
    from entendre.lm import NgramModel

SETTINGS_FILE = "model.json"
_LM_DIRECTORY = "lm"


def read_settings(directory: PathLike) -> ModelSettings:
    """Read `model.json`, and check that the folder is whole."""
    path = Path(directory, SETTINGS_FILE)
    if not path.is_file():
        cause = f"it has no {SETTINGS_FILE}" if Path(directory).exists() else "it does not exist"
        raise InputError(
            f"{directory}: not a model folder: {cause}; make one with `entendre build` or `entendre train`"
        )
    try:
        fields = json.loads(path.read_bytes())
        if fields["entendre_format"] > FORMAT_VERSION:
            raise InputError(
                f"{path}: has format {fields['entendre_format']}, newer than the {FORMAT_VERSION} that this version "
                "reads; upgrade Entendre"
            )
        _check_file_sizes(Path(directory), fields.get("files", {}))
        return ModelSettings.model_validate(upgrade_settings(fields, Path(directory)))
    except InputError:
        raise
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: half-written, or not the settings of an Entendre model") from error


def _check_file_sizes(directory: Path, sizes: Mapping[str, int]) -> None:
    for name, size in sizes.items():
        file = directory / name
        if not file.is_file() or file.stat().st_size != size:
            raise InputError(
                f"{file}: {'half-written' if file.is_file() else 'missing'}; copy or build the model again"
            )


def get_acoustic_files(directory: PathLike, settings: ModelSettings) -> dict[str, Path]:
    return {name: Path(directory, name) for name in settings.acoustic_files}


def get_component_files(directory: PathLike, settings: ModelSettings) -> dict[str, Path]:
    return {name: Path(directory, name) for entry in settings.components for name in entry.files}


MODEL_DIRECTORY = DirectoryKind(
    "a model folder", lambda directory: {SETTINGS_FILE, *json.loads((directory / SETTINGS_FILE).read_bytes())["files"]}
)


def check_target(target: PathLike) -> None:
    """Refuse, before any work is done, an output path where saving a model would destroy something else."""
    check_output_directory(target, MODEL_DIRECTORY)


def save_model(
    target: PathLike,
    settings: ModelSettings,
    acoustic_files: Mapping[str, Path],
    other_files: Mapping[str, Path] | None = None,
    lm: NgramModel | None = None,
) -> None:
    """Write a whole model beside `target`, then put it in place. Files are hard-linked where they can be.

    `other_files` are those of the NLU components, and any reports.
    """
    with replace_directory(target, MODEL_DIRECTORY) as draft:
        for name, source in {**acoustic_files, **(other_files or {})}.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            link_or_copy(Path(source), draft / name)
        if lm:
            lm.save(draft / _LM_DIRECTORY)
        contents = {"lm": _LM_DIRECTORY if lm else None, "acoustic_files": sorted(acoustic_files)}
        listed = settings.model_copy(update=contents | {"files": _list_file_sizes(draft)})
        (draft / SETTINGS_FILE).write_text(listed.model_dump_json(indent=1), encoding="utf-8")


def _list_file_sizes(directory: Path) -> dict[str, int]:
    files = sorted(path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.stat().st_size for path in files}
