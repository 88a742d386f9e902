"""A file's decoded frames as consecutive blocks, each sample at the time that a player shows."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import BinaryIO, Literal, NamedTuple

import av
import numpy as np

from entendre.audio.container import UNDECODABLE, Container, DataLoss
from entendre.audio.samples import to_float_channels
from entendre.errors import InputError, LimitError
from entendre.records import Damage

_BLOCK_S, _BLOCK_SIZE = 10, 2**20  # a block ends at either: seconds, or samples over all channels
_JITTER_S = 0.1  # live recorders' timestamps deviate this much from the sample count
_RESTART_S = 0.5  # a timestamp this far back begins a concatenated file
_MIN_LOSS_S, _LOSS_WINDOW_S = 0.015, 0.5  # a gap of this length, this soon after lost data, is part of the damage
_MAX_GAP_S = 3600.0  # silence for timestamp gaps, beyond 10 s for each second of audio
_DAMAGE_MERGE_S = 0.5
_MIN_SEEK_S = 3.0  # decoding this much is as fast as a seek


class Block(NamedTuple):
    samples: np.ndarray  # float32, (channel_count, sample_count)
    sample_rate: int


class Timeline:
    """Decodes the part of a file from `start` to `end` seconds. Gaps and lost data become silence."""

    def __init__(self, file: BinaryIO, start: float = 0.0, end: float | None = None) -> None:
        self._file = file
        self._start, self._end = start, math.inf if end is None else end
        self.position_s = 0.0  # the end of the last decoded frame
        self._fifo = av.AudioFifo()
        self._signature: tuple[int, str, str] | None = None  # sample rate, sample format and channel layout
        self._channel_count = 1
        self._damage: Damage | None = None  # held until no later damage can extend it
        self._gap_total_s = 0.0

    def decode(self) -> Iterator[Block | Damage]:
        """Yield blocks in order, and each damaged span that touches them."""
        container, origin_s = self._open_at_start()
        while True:
            with closing(container):
                yield from self._decode_container(container, origin_s)
            if container.next_offset is None or self.position_s >= self._end:
                break
            try:
                container, origin_s = Container(self._file, container.next_offset, container.format_name), None
            except InputError:
                yield from self._add_damage(self.position_s, "truncated")
                break
        if self._signature is None and self._damage:
            raise InputError(UNDECODABLE)
        yield from self._flush_damage()
        yield from self._flush_frames()

    def _open_at_start(self) -> tuple[Container, float | None]:
        """The container, and if it has moved to shortly before `start`, the timestamp of time 0."""
        container = Container(self._file)
        target_s = min(self._start, container.stated_duration_s or self._start)
        if not container.is_seekable or not _MIN_SEEK_S < target_s < math.inf:
            return container, None
        if first_span := _read_frame_span(container):
            origin_s = _get_origin(container, first_span[0])
            # Two frames are dropped: the first one after a seek may be incomplete, or have no exact timestamp.
            span = _read_frame_span(container, skip_count=1) if container.seek(origin_s + target_s) else None
            if span and span[1] - origin_s <= self._start:
                self.position_s = span[1] - origin_s
                return container, origin_s
        container.close()
        return Container(self._file), None

    def _decode_container(self, container: Container, origin_s: float | None) -> Iterator[Block | Damage]:
        base_s = self.position_s if origin_s is None else 0.0
        losses: list[DataLoss] = []
        last_loss_s = -math.inf
        for frame in container.read_frames():
            if isinstance(frame, DataLoss):
                last_loss_s = self.position_s
                losses += [] if frame.only_with_gap else [frame]
                continue
            if (signature := (frame.sample_rate, frame.format.name, frame.layout.name)) != self._signature:
                yield from self._flush_frames()
                self._signature, self._channel_count, self._fifo = signature, frame.layout.nb_channels, av.AudioFifo()
            gap_s = 0.0
            if container.has_timestamps and (timestamp_s := frame.time) is not None:
                origin_s = _get_origin(container, timestamp_s) - base_s if origin_s is None else origin_s
                gap_s = timestamp_s - origin_s - self.position_s
                if not -_RESTART_S < gap_s < container.max_gap_s:
                    origin_s, gap_s = origin_s + gap_s, 0.0
            # A demuxer may show the jump a few frames after the loss.
            follows_loss = gap_s > _MIN_LOSS_S and self.position_s - last_loss_s < _LOSS_WINDOW_S
            if losses or follows_loss or (gap_s > container.max_valid_gap_s and self.position_s):
                lost_s = max(gap_s, sum(loss.duration_s for loss in losses))
                losses.clear()
                yield from self._add_damage(self.position_s + lost_s, "corrupt")
                yield from self._add_silence(lost_s, frame.sample_rate)
            elif gap_s > _JITTER_S:
                yield from self._add_silence(gap_s, frame.sample_rate)
            frame.pts = None  # AudioFifo would refuse a gap
            self._fifo.write(frame)
            self.position_s += frame.samples / frame.sample_rate
            if self.position_s >= self._end:
                return
            if self._fifo.samples >= min(_BLOCK_SIZE / self._channel_count, _BLOCK_S * frame.sample_rate):
                if self._damage and self.position_s - self._damage.end >= _DAMAGE_MERGE_S:
                    yield from self._flush_damage()
                yield from self._flush_frames()
        if losses or container.is_truncated(self.position_s - base_s):
            yield from self._add_damage(self.position_s, "truncated")

    def _flush_frames(self) -> Iterator[Block]:
        if self._fifo.samples and (frame := self._fifo.read()) and self.position_s > self._start:
            # `to_ndarray` gives planar formats as (channel, sample), and the others interleaved in one row.
            array = frame.to_ndarray()
            channels = array if frame.format.is_planar else array.reshape(-1, self._channel_count).T
            yield from self._crop(to_float_channels(channels), frame.sample_rate)

    def _add_silence(self, duration_s: float, sample_rate: int) -> Iterator[Block]:
        yield from self._flush_frames()
        self._gap_total_s += duration_s
        if self._gap_total_s > _MAX_GAP_S + 10 * (self.position_s + duration_s - self._gap_total_s):
            raise LimitError(f"has timestamp gaps of {self._gap_total_s:.0f} s; the limit is {_MAX_GAP_S:.0f} s")
        sample_count, step = round(duration_s * sample_rate), sample_rate
        for first in range(0, sample_count, step):
            silence = np.zeros((self._channel_count, min(step, sample_count - first)), np.float32)
            self.position_s += silence.shape[1] / sample_rate
            yield from self._crop(silence, sample_rate)

    def _crop(self, samples: np.ndarray, sample_rate: int) -> Iterator[Block]:
        """The requested part of `samples`, which end at `position_s`."""
        first_index = round(self.position_s * sample_rate) - samples.shape[1]
        indices = np.rint(np.array([self._start, self._end]) * sample_rate) - first_index
        first, last = indices.clip(0, samples.shape[1]).astype(int)
        if first < last:
            yield Block(samples[:, first:last], sample_rate)

    def _add_damage(self, end_s: float, cause: Literal["corrupt", "truncated"]) -> Iterator[Damage]:
        if self._damage and self.position_s - self._damage.end < _DAMAGE_MERGE_S:
            self._damage = replace(self._damage, end=end_s, cause=cause)
        else:
            yield from self._flush_damage()
            self._damage = Damage(self.position_s, end_s, cause)

    def _flush_damage(self) -> Iterator[Damage]:
        damage, self._damage = self._damage, None
        if damage and damage.start < self._end and (damage.end >= self._start or damage.cause == "truncated"):
            yield damage


def _read_frame_span(container: Container, skip_count: int = 0) -> tuple[float, float] | None:
    """The timestamps at which the next frame starts and ends."""
    frames = (frame for frame in container.read_frames() if not isinstance(frame, DataLoss))
    frame = next(islice(frames, skip_count, None), None)
    if frame is None or frame.time is None:
        return None
    return frame.time, frame.time + frame.samples / frame.sample_rate


def _get_origin(container: Container, first_timestamp_s: float) -> float:
    """The timestamp of time 0: that of the first frame, unless a video track starts earlier."""
    starts_late = first_timestamp_s - container.start_time_s > _JITTER_S
    return container.start_time_s if starts_late else first_timestamp_s
