"""Naming things by their content, for caches and for finding duplicates."""

import hashlib
import json
import tempfile
from functools import lru_cache
from pathlib import Path

from entendre.io.files import open_input
from entendre.training.trainer import AcousticTrainer, Example


def digest(*parts: object) -> str:
    """A name for values that JSON can write."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    return _file_digest(path, path.stat().st_mtime_ns if path.exists() else None)


def audio_digest(example: Example) -> str:
    return digest(file_digest(example.audio), example.start or 0.0, example.end, example.channel)


def compute_state_digest(trainer: AcousticTrainer) -> str:
    """Return a digest of the trainer's current weights and configuration."""
    with tempfile.TemporaryDirectory() as directory:
        trainer.snapshot(Path(directory))
        return digest([file_digest(path) for path in sorted(Path(directory).iterdir())])


@lru_cache(maxsize=1_000_000)
def _file_digest(path: Path, modified: int | None) -> str:
    with open_input(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]  # type: ignore[call-overload]
