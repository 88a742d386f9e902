"""Any ordinary audio file or array, as float32 samples at 16 kHz."""

import math
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, groupby
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import numpy as np

from entendre.audio.samples import Resampler, match_channel_count, to_channels, to_mono
from entendre.errors import InputError, LimitError
from entendre.io.files import PathLike
from entendre.records import Damage

Source = PathLike | BinaryIO
DamageHandler = Callable[[Damage], object]


def read_audio(
    source: Source,
    start: float | None = None,
    end: float | None = None,
    channel: int | None = None,
    *,
    on_damage: DamageHandler | None = None,
) -> np.ndarray:
    """Read a recording, or the part between two times in seconds. Channels count from 0 and are mixed by default.

    Damage in that part raises InputError. With `on_damage` it is passed to that function, and reads as silence.
    """
    return np.concatenate(list(read_blocks(source, start, end, channel, on_damage=on_damage)))


def read_blocks(
    source: Source,
    start: float | None = None,
    end: float | None = None,
    channel: int | None = None,
    *,
    on_damage: DamageHandler | None = None,
) -> Iterator[np.ndarray]:
    """`read_audio` in blocks of a few seconds, so that memory does not depend on the recording's length."""
    blocks = read_channel_blocks(source, start, end, lambda channels: to_mono(channels, channel)[None], on_damage)
    return (block[0] for block in blocks)


def read_channel_blocks(
    source: Source,
    start: float | None = None,
    end: float | None = None,
    select: Callable[[np.ndarray], np.ndarray] = lambda channels: channels,
    on_damage: DamageHandler | None = None,
) -> Iterator[np.ndarray]:
    """`read_blocks` for all channels: blocks are (channel_count, sample_count). `select` applies before resampling."""
    from entendre.audio.timeline import Timeline  # importing PyAV takes longer than many commands

    def select_blocks(file: BinaryIO) -> Iterator[tuple[np.ndarray, int]]:
        channel_count = None
        for item in Timeline(file, start or 0.0, end).decode():
            if not isinstance(item, Damage):
                channel_count = channel_count or len(item.samples)
                yield select(match_channel_count(item.samples, channel_count)), item.sample_rate
            elif on_damage is None or item.end < (start or 0.0):
                raise InputError(str(item))
            else:
                on_damage(item)
        if channel_count is None:
            raise InputError(f"holds no audio{f' after {start} s' if start else ''}")

    with open_seekable(source) as file, _name_errors(source):
        for sample_rate, blocks in groupby(select_blocks(file), key=lambda block: block[1]):
            yield from resample_blocks((channels for channels, _ in blocks), sample_rate)


def find_damage(source: Source) -> list[Damage]:
    """Decode a whole recording, and return its damaged spans."""
    damage: list[Damage] = []
    for _ in read_channel_blocks(source, select=lambda channels: channels[:1, :0], on_damage=damage.append):
        pass
    return damage


def ignore_damage(damage: Damage) -> None:
    """An `on_damage` for callers that report it through `find_damage`."""


def audio_duration(source: Source) -> float:
    """A recording's length in seconds. Only its end is decoded, if the format allows a seek."""
    from entendre.audio.timeline import Timeline

    with open_seekable(source) as file, _name_errors(source):
        timeline = Timeline(file, start=math.inf)
        for _ in timeline.decode():
            pass
        return round(timeline.position_s, 7)


def from_array(samples: Any, sample_rate: int) -> np.ndarray:
    """Convert floats from -1 to 1, or integer PCM, shaped (samples,) or with one more axis for the channels."""
    return Resampler(sample_rate).feed(to_mono_float(samples), last=True)


def from_arrays(arrays: Iterable[Any], sample_rate: int) -> Iterator[np.ndarray]:
    """`from_array` for consecutive arrays, one at a time."""
    return (block[0] for block in resample_blocks((to_mono_float(array)[None] for array in arrays), sample_rate))


def to_mono_float(samples: Any) -> np.ndarray:
    """`from_array` without the resampling."""
    return to_mono(to_channels(samples))


def resample_blocks(blocks: Iterable[np.ndarray], sample_rate: int) -> Iterator[np.ndarray]:
    """Bring consecutive blocks shaped (channel_count, sample_count) to 16 kHz. At least one block is yielded."""
    blocks = iter(blocks)
    first_block = next(blocks, np.zeros((1, 0), np.float32))
    resampler = Resampler(sample_rate, len(first_block))
    for block in chain([first_block], blocks):
        yield resampler.feed(match_channel_count(block, len(first_block)))
    yield resampler.feed(first_block[:, :0], last=True)


@contextmanager
def open_seekable(source: Source) -> Iterator[BinaryIO]:
    """Open a source. A pipe is copied to a temporary file."""
    with ExitStack() as resources:
        with _name_errors(source):
            file: Any = source if hasattr(source, "read") else resources.enter_context(Path(source).open("rb", 0))
            if hasattr(file, "seekable") and not file.seekable():
                pipe, file = file, resources.enter_context(TemporaryFile(buffering=0))
                shutil.copyfileobj(pipe, file)
                file.name = _get_name(source)
            file.seek(0)
            if not file.read(1):
                raise InputError("the file is empty")
        yield file


@contextmanager
def _name_errors(source: Source) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        error_type = LimitError if isinstance(error, LimitError) else InputError
        raise error_type(f"{_get_name(source)}: {getattr(error, 'strerror', None) or error}") from error


def _get_name(source: Source) -> str:
    return str(getattr(source, "name", "audio") if hasattr(source, "read") else source)
