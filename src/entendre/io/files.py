"""Reading the text files that people save, and finding the user's cache."""

import gzip
import lzma
import os
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any

from entendre.errors import InputError, OutputIsInputError

PathLike = str | os.PathLike[str]

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}
_UNDECODED = re.compile("[\udc80-\udcff]")
_protected_output: ContextVar[Path | None] = ContextVar("protected_output", default=None)


def plain_suffix(path: PathLike) -> str:
    """The lower-case suffix that names the format: `.jsonl` for `dev.JSONL.gz`."""
    path = Path(str(path).lower())
    return (path.with_suffix("") if path.suffix in _OPENERS else path).suffix


def get_plain_stem(path: PathLike) -> str:
    """The name without its format's suffix and any compression suffix: `talk` for `talk.eaf.gz`."""
    path = Path(path)
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).stem


def opener_for(path: PathLike) -> Any:
    """`open`, or its like for the compression that the suffix names."""
    return _OPENERS.get(Path(path).suffix.lower(), open)


def is_same_file(first: PathLike, second: PathLike) -> bool:
    """Whether both paths lead to one existing file, through links or on a case-insensitive file system."""
    try:
        return Path(first).samefile(second)
    except (OSError, ValueError):
        return False


@contextmanager
def protect_output(path: Path | None) -> Iterator[None]:
    """Make `open_input` refuse `path`. This finds the inputs that a directory or another input leads to."""
    token = _protected_output.set(path if path and path.is_file() else None)
    try:
        yield
    finally:
        _protected_output.reset(token)


@contextmanager
def open_input(path: PathLike, mode: str = "rb", **options: Any) -> Iterator[IO[Any]]:
    """Open a plain, gzip or xz file. Any failure to read it becomes an InputError that names it."""
    if (output := _protected_output.get()) and is_same_file(path, output):
        raise OutputIsInputError(output)
    try:
        with opener_for(path)(path, mode, **options) as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}") from error


def read_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text, without the line ending and with accents composed."""
    # Undecodable bytes become lone surrogates, so that the error can name their line.
    with open_input(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(file, 1):
            if not line.isascii() and _UNDECODED.search(line):
                raise InputError(f"{path}:{number}: not UTF-8 text; save the file as UTF-8")
            if "\0" in line:
                raise InputError(f"{path}:{number}: holds a NUL byte, as UTF-16 does; save the file as UTF-8 text")
            # Files that were joined end to end have a byte-order mark in the middle.
            yield number, unicodedata.normalize("NFC", line.rstrip("\n").removeprefix("\ufeff"))


def read_text(path: PathLike) -> str:
    """A whole file, under the rules of `read_lines`."""
    return "".join(f"{line}\n" for _, line in read_lines(path))


def get_cache_directory(*parts: str) -> Path:
    """A folder in the user's cache, created if need be. ENTENDRE_CACHE moves the cache."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "entendre"
    folder = Path(os.environ.get("ENTENDRE_CACHE") or default).joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
