"""The frame scores of recordings, cached so that only the first search runs the acoustic model."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from entendre.align.alignment import merge_tags_into_blank
from entendre.audio.read import read_blocks
from entendre.audio.segment import MAX_SEGMENT_S, segment_speech
from entendre.corpus import Row
from entendre.errors import InputError
from entendre.io.atomic import write_atomically
from entendre.io.cache import remove_unused_entries, renew_entry
from entendre.io.files import get_cache_directory
from entendre.model.audio_input import peek_clip
from entendre.model.model import Model

_MIN_SCORE = -100.0


class ScoredSegment(NamedTuple):
    start_s: float  # in the recording
    scores: np.ndarray  # (frame_count, unit_count): natural log, relative to the best unit of each frame


class ScoreCache:
    """An entry is a file of consecutive arrays: each segment's start time, then its float16 scores."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._directory = get_cache_directory("scores")
        remove_unused_entries(self._directory, "*.npy")
        files = [_identify_file(model.directory / name) for name in model.settings.acoustic_files]
        self._model_key = [model.settings.acoustic.model_dump_json(), files]

    def read_segments(self, row: Row) -> Iterator[ScoredSegment]:
        key = json.dumps([self._model_key, _identify_file(row.audio_path), row.start, row.stop, row.channel])
        path = self._directory / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npy"
        if not renew_entry(path):
            with write_atomically(path) as draft, draft.open("wb") as output:
                for segment in self._compute_segments(row):
                    np.save(output, segment.start_s)
                    np.save(output, segment.scores.astype(np.float16))
        with path.open("rb") as file:
            while file.peek(1):
                yield ScoredSegment(float(np.load(file)), np.load(file).astype(np.float32))

    def _compute_segments(self, row: Row) -> Iterator[ScoredSegment]:
        model = self._model
        clip, blocks = peek_clip(read_blocks(row.audio_path, row.start, row.stop, row.channel), MAX_SEGMENT_S)
        encode = model.segment_decoder.frontend.encode
        for output in map(encode, segment_speech(blocks)) if clip is None else [model.encode(clip)]:
            if len(output.log_probs):
                scores = merge_tags_into_blank(output.log_probs, model.acoustic.units)
                relative = (scores - scores.max(axis=1, keepdims=True)).clip(_MIN_SCORE)
                yield ScoredSegment((row.start or 0.0) + output.start_s, relative)


def _identify_file(path: Path) -> tuple[str, int, int]:
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
    return str(path.resolve()), status.st_size, status.st_mtime_ns
