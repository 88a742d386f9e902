"""Speech in; words, intent and slots out."""

from __future__ import annotations

import os
from os import PathLike
from typing import TYPE_CHECKING

from entendre.errors import EntendreError, InputError
from entendre.records import Damage, Result, Slot, Word

if TYPE_CHECKING:
    from entendre.model.model import Model

# Dependencies read these at import, and child processes (piper, Ray workers) inherit them. Without the first, importing
# onnxruntime writes a device id under the home directory and starts an uploader, before its API could disable either.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__all__ = ["Damage", "EntendreError", "InputError", "Result", "Slot", "Word", "load"]


def load(folder: str | PathLike[str], *, threads: int | None = None) -> Model:
    """Open a model folder written by `build`, `train` or `distill`. `threads` defaults to every core."""
    from entendre.model.model import Model  # deferred so that `entendre --help` does not wait for numba

    return Model(folder, threads=threads)
