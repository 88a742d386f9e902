"""Writing outputs without losing a user's file, whether to a wrong path, a crash, a full disk or a second writer.

The path that the user names may be replaced unless it is an input, lies inside a model, or is of another kind than the
output. Any other file is replaced only if Entendre wrote it and it is unchanged. Permissions are kept.
"""

import hashlib
import os
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from entendre.errors import EmptyResultError, InputError, OutputIsInputError
from entendre.io.atomic import open_scratch_directory, open_work_directory, write_atomically  # noqa: F401
from entendre.io.file_kinds import FileKind, find_conflicting_kind, has_records
from entendre.io.files import PathLike, is_same_file, opener_for

CHECKSUM_FILE = ".entendre.sha256"
_MODEL_MARKERS = ("model.json", "ngrams.json", "tagger.json")


@contextmanager
def open_output(
    target: PathLike, kind: FileKind | None = None, generated: "GeneratedFiles | None" = None
) -> Iterator[IO[str]]:
    """Write UTF-8 text atomically, compressed if the name ends in .gz or .xz. An empty result replaces nothing.

    Pass `generated` for a file whose name the user did not give.
    """
    path = Path(target)
    check_output_file(path, kind=kind)
    if is_stream(path):
        with path.open("a", encoding="utf-8", newline="") as file:
            yield file
        return
    with write_atomically(path) as draft:
        with opener_for(path)(draft, "wt", encoding="utf-8", newline="") as file:
            yield file
        if path.exists() and not has_records(draft, kind) and has_records(path, kind):
            raise EmptyResultError(f"{target}: the result is empty, so the earlier file is kept")
        if generated:
            generated.check_replaceable(path)
            generated.record(draft, path.name)


def is_stream(path: Path) -> bool:
    """Whether a path is written to and never replaced: a pipe, a device, or /dev/stdout even if it leads to a file."""
    return path.exists() and not path.is_dir() and (not path.is_file() or str(path.parent) in ("/dev", "/dev/fd"))


def check_output_file(target: PathLike, *inputs: PathLike, kind: FileKind | None = None) -> None:
    """Refuse, before any work is done, a path where a file of `kind` must not be written."""
    path = Path(target)
    if is_stream(path):
        return
    if path.is_dir():
        raise InputError(f"{target}: is a folder; name a file to write")
    check_not_input(target, *inputs)
    check_outside_models(path)
    if kind and (conflict := find_conflicting_kind(path, kind)):
        subject = "the existing file" if path.exists() else "a file with this extension"
        raise InputError(f"{target}: {subject} is {conflict}, and the output is {kind}; write to another name")


def check_not_input(target: PathLike, *inputs: PathLike) -> None:
    if any(is_same_file(target, path) for path in inputs):
        raise InputError(str(OutputIsInputError(target)))


def check_outside_models(path: Path) -> None:
    for parent in path.resolve().parents:
        if any(_is_model_marker(parent / name) for name in _MODEL_MARKERS):
            raise InputError(f"{path}: lies inside the model {parent}; write to another directory")


def _is_model_marker(path: Path) -> bool:
    """Other programs use these file names too, so a key or a sibling file must confirm each."""
    try:
        if path.name == "model.json":
            return b'"entendre_format"' in path.read_bytes()
        return path.is_file() and any(path.with_name(name).exists() for name in ("log_probs.npy", "tagger.onnx"))
    except OSError:
        return False


class GeneratedFiles:
    """The files that Entendre wrote into a directory under names of its own choice, by their checksums.

    The record is append-only and precedes each rename, so after a kill it covers the old content and the new.
    """

    def __init__(self, directory: Path) -> None:
        self._path = directory / CHECKSUM_FILE
        self._lines = set(self._path.read_bytes().splitlines()) if self._path.is_file() else set()

    def is_unchanged(self, path: Path) -> bool:
        return path.is_file() and _format_checksum(path, path.name) in self._lines

    def check_replaceable(self, path: Path) -> None:
        if path.exists() and not self.is_unchanged(path):
            raise InputError(
                f"{path}: was edited, or not written by Entendre, and would be lost; move it, or choose another output"
            )

    def record(self, path: Path, name: str) -> None:
        """Record the content of `path` as generated under `name`."""
        if (line := _format_checksum(path, name)) not in self._lines:
            self._lines.add(line)
            with self._path.open("ab") as file:
                file.write(line + b"\n")


def _format_checksum(path: Path, name: str) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode() + b"  " + os.fsencode(name)


class DirectoryKind(NamedTuple):
    """An output that is a directory."""

    description: str
    # The relative paths that an earlier output in this directory consists of. Raises OSError, ValueError, KeyError or
    # TypeError if the directory holds none.
    list_own_files: Callable[[Path], Collection[str]]


def check_output_directory(
    target: PathLike, kind: DirectoryKind, *inputs: PathLike, new_files: Collection[str] = ()
) -> None:
    """Refuse, before any work is done, a path that `replace_directory` must not write.

    `target` may be among `inputs`. `new_files` are names that the output is known to have.
    """
    directory = Path(target).resolve()
    try:
        own_files = _list_own_files(Path(target), kind)
    except InputError:
        if not directory.name:
            raise
        with open_scratch_directory(directory):  # wait for a writer that is between its two renames
            own_files = _list_own_files(Path(target), kind)
    if own_files:
        check_outside_models(directory)
    for name in set(new_files) - own_files:
        _check_name_is_free(directory / name, directory / name)
    for path in (Path(path).resolve() for path in inputs):
        if directory in path.parents and any((directory / name).is_relative_to(path) for name in own_files):
            raise InputError(f"{path}: is an input, and writing {target} would replace it; copy it elsewhere")


def _list_own_files(directory: Path, kind: DirectoryKind) -> set[str]:
    try:
        if not directory.exists() or all(path.name.startswith(".") for path in directory.iterdir()):
            return set()
        return set(kind.list_own_files(directory))
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{directory}: exists and is not {kind.description}; choose another path") from None


@contextmanager
def replace_directory(target: PathLike, kind: DirectoryKind) -> Iterator[Path]:
    """Yield an empty directory, whose files replace those of the earlier output at `target`. Other files there stay."""
    check_output_directory(target, kind)
    directory = Path(target).resolve()
    with write_atomically(directory) as draft:
        draft.mkdir()
        yield draft
        if directory.exists():
            _link_user_files(directory, draft, {directory / name for name in _list_own_files(directory, kind)})


def _link_user_files(source: Path, draft: Path, own_files: set[Path]) -> None:
    for path in source.iterdir():
        destination = draft / path.name
        if path in own_files:
            continue
        if path.is_dir() and not path.is_symlink() and not destination.is_file():
            destination.mkdir(exist_ok=True)
            _link_user_files(path, destination, own_files)
            if not any(destination.iterdir()) and any(path in own.parents for own in own_files):
                destination.rmdir()
            continue
        _check_name_is_free(path, destination)
        if path.is_symlink():
            destination.symlink_to(path.readlink())
        else:
            link_or_copy(path, destination)


def _check_name_is_free(user_file: Path, destination: Path) -> None:
    if destination.exists():
        raise InputError(f"{user_file}: was not written by Entendre, and the output has a file of this name; move it")


def link_or_copy(source: Path, destination: Path) -> None:
    try:
        os.link(source.resolve(), destination)
    except OSError:
        shutil.copy2(source, destination)


def format_relative_path(path: Path, start: Path) -> str:
    """`path` relative to the directory `start`, with forward slashes; absolute if they are on different drives."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return path.absolute().as_posix()
