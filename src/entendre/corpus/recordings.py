"""Finding the recordings that a corpus names."""

import os
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PureWindowsPath

from entendre.audio.formats import AUDIO_SUFFIXES
from entendre.errors import InputError

_USUAL_FOLDERS = ("audio", "wav", "sph", "media")


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def get_recording_name(written: str) -> str:
    """A recording's name without its directory and its audio suffix."""
    path = PureWindowsPath(composed(written))
    return path.stem if path.suffix.lower() in AUDIO_SUFFIXES else path.name


def files_under(folder: Path) -> Iterator[Path]:
    """Every file below a folder, in order of name, without hidden ones such as macOS's `._talk.wav`."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}")

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:  # a link has led back
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def from_recipe_folder(written: str, listing: Path) -> str:
    """Kaldi, Lhotse and NeMo write paths from the folder that their recipe ran in: try those above the listing."""
    written = os.path.expanduser(written)  # noqa: PTH111 (pathlib's raises on an unknown user)
    candidates = (folder / written for folder in (*listing.absolute().parents, Path.cwd()))
    return next((str(path) for path in candidates if os.path.exists(path)), written)  # noqa: PTH110


class Recordings:
    """Resolves the paths and names in one corpus file."""

    def __init__(self, folder: Path, *, deep: bool = False) -> None:
        self.folder = folder.absolute()
        self._deep = deep
        self._listings: dict[Path, dict[str, str]] = {}

    def at(self, written: str) -> Path:
        """The file at a path, which may have been written on Windows or with its accents in another form."""
        path = self.folder / written
        if self._deep and not os.path.exists(path) and PureWindowsPath(written).name == written:  # noqa: PTH110
            return self._index.get(composed(written).lower(), path)
        if (written.isascii() and "\\" not in written) or os.path.exists(path):  # noqa: PTH110 (never raises)
            return path
        found = self.folder
        for part in Path(written.replace("\\", "/")).parts:
            found /= part if part.isascii() else self._names_in(found).get(composed(part), part)
        return found

    def named(self, name: str) -> Path | None:
        """The recording of a name, with or without a folder and a suffix, in any audio format."""
        written = PureWindowsPath(name)  # which parts at both kinds of slash
        if written.suffix and os.path.isfile(path := self.at(name)):  # noqa: PTH113 (never raises)
            return path
        keys = (composed(key).lower() for key in (written.name, written.stem))
        return next((self._index[key] for key in keys if key in self._index), None)

    def _names_in(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            names = next(os.walk(folder), ("", [], []))
            self._listings[folder] = {composed(name): name for name in (*names[1], *names[2])}
        return self._listings[folder]

    @cached_property
    def _index(self) -> dict[str, Path]:
        near = (self.folder, *(self.folder / name for name in _USUAL_FOLDERS))
        files = files_under(self.folder) if self._deep else (path for at in near for path in sorted(at.glob("[!.]*")))
        index: dict[str, Path] = {}
        for path in files:
            if path.suffix.lower() in AUDIO_SUFFIXES:
                index.setdefault(composed(path.name).lower(), path)
                index.setdefault(composed(path.stem).lower(), path)
        return index
