"""The jobs of a batch: one for each recording, or for each row of a manifest."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from entendre.corpus import Row, read_rows
from entendre.corpus.detect import detect_format
from entendre.errors import InputError
from entendre.io.files import PathLike


class AdditiveNoise(NamedTuple):
    samples: np.ndarray
    snr_db: float
    seed: int


@dataclass(frozen=True)
class DecodeJob:
    row: Row
    is_recording: bool = False  # a recording gives a result for each command; a manifest's row always gives one
    noise: AdditiveNoise | None = None


def list_jobs(inputs: Iterable[PathLike], tiers: Sequence[str] = ()) -> Iterator[DecodeJob | InputError]:
    """A job for each audio file, each recording in a directory, and each row of a manifest; an error for a bad one."""
    sources: list[Iterable[DecodeJob | InputError]] = []
    recordings: list[Row] = []
    for path in map(Path, inputs):
        try:
            is_recording = detect_format(path, may_be_audio=True) in ("audio", "folder")
        except InputError as error:
            sources.append([error])
            continue
        jobs: Iterable[DecodeJob | InputError] = _read_jobs(path, tiers, is_recording)
        if is_recording:  # listed now, to compare their ids; a manifest is read as its rows are needed
            jobs = list(jobs)
            recordings += (job.row for job in jobs if isinstance(job, DecodeJob))
        sources.append(jobs)
    _disambiguate_ids(recordings)
    for jobs in sources:
        yield from jobs


def _read_jobs(path: Path, tiers: Sequence[str], is_recording: bool) -> Iterator[DecodeJob | InputError]:
    errors: list[InputError] = []
    try:
        for row in read_rows(path, tiers=tiers, audio_only=True, on_error=errors.append):
            yield from errors
            errors.clear()
            yield DecodeJob(row, is_recording)
    except InputError as error:
        errors.append(error)
    yield from errors


def _disambiguate_ids(recordings: list[Row]) -> None:
    """Where an id, or the id of a part, would occur twice, use the path from those files' common directory."""
    id_counts = Counter(row.id for row in recordings)
    id_counts.update({match[1] for row in recordings if (match := re.fullmatch(r"(.*)-\d{4}", row.id))})
    ambiguous = [(row, Path(os.path.normpath(row.audio_path))) for row in recordings if id_counts[row.id] > 1]
    levels = zip(*(path.parent.parts for _, path in ambiguous), strict=False)
    common_length = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    occurrences: Counter[Path] = Counter()
    for row, path in ambiguous:
        occurrences[path] += 1
        row.id = "/".join(path.parts[common_length:]) + (f"#{occurrences[path]}" if occurrences[path] > 1 else "")
