"""Listing and clearing the cache of converted bases and features, and the downloads of the default models."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from entendre.convert.download import get_repository_directory
from entendre.io.files import get_cache_directory
from entendre.runtime.hub import PINNED_REVISIONS

# ENTENDRE_CACHE may name a directory that has other content, so only these subdirectories are ever deleted.
_SUBDIRECTORIES = {
    "bases": "converted base",
    "encoders": "converted encoder",
    "text-encoders": "converted encoder",
    "scores": "keyword scores",
    "features": "training features",
    "speech": "synthetic speech",
}


@dataclass(frozen=True)
class CacheEntry:
    kind: str
    path: Path
    size_bytes: int

    @property
    def is_download(self) -> bool:
        return self.kind == "download"

    def delete(self) -> None:
        if self.path.is_dir() and not self.path.is_symlink():
            shutil.rmtree(self.path)
        else:
            self.path.unlink()


def list_cache_entries() -> list[CacheEntry]:
    root = get_cache_directory()
    # A hidden entry is the scratch directory or the lock of a job in progress.
    paths = [(kind, path) for name, kind in _SUBDIRECTORIES.items() for path in sorted(root.glob(f"{name}/[!.]*"))]
    paths += [("demo model", path.parent) for path in root.glob("demo/model.json")]
    paths += [("download", path) for name in PINNED_REVISIONS if (path := get_repository_directory(name)).exists()]
    return [CacheEntry(kind, path, _measure_size(path)) for kind, path in paths]


def _measure_size(path: Path) -> int:
    files = {file.resolve() for file in (path, *path.rglob("*")) if file.is_file()}  # a snapshot links to its blobs
    return sum(file.stat().st_size for file in files)
