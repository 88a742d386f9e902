"""Untranscribed audio, as clips short enough to learn from."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from entendre.audio.read import audio_duration, read_blocks
from entendre.audio.segment import MAX_SEGMENT_S, segment_speech
from entendre.corpus import read_rows
from entendre.errors import InputError
from entendre.io.files import PathLike
from entendre.runtime.progress import track
from entendre.training.trainer import Example


def read_raw(paths: Iterable[PathLike]) -> list[Example]:
    """The clips of manifests, folders and audio files. Long recordings are cut at pauses; any text is ignored."""
    clips: list[Example] = []
    for path in paths:
        rows = track(list(read_rows(path, audio_only=True)), f"Reading {path}")
        found = [clip for row in rows for clip in split_recording(Example.from_row(row))]
        if not found:
            raise InputError(f"{path}: holds no speech")
        clips += found
    return list(dict.fromkeys(clips))


def split_recording(recording: Example) -> Iterator[Example]:
    offset = recording.start or 0.0
    try:
        length = audio_duration(recording.audio)
        if length <= offset:
            raise InputError(f"{recording.audio}: holds no audio after {offset} s")
        if min(recording.end or length, length) - offset <= MAX_SEGMENT_S:
            yield recording
            return
        for number, burst in enumerate(segment_speech(read_blocks(*recording.span))):
            start, end = round(offset + burst.start, 3), round(offset + burst.end, 3)
            yield replace(recording, start=start, end=end, id=f"{recording.id}-{number:04d}")
    except InputError as error:
        if recording.source_location in ("", str(recording.audio)):
            raise
        raise InputError(f"{recording.source_location}: {error}") from error
