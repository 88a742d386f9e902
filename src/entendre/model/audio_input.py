"""A caller's audio as tracks: 16 kHz mono signals, one for each group of channels that carry the same sound."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from entendre.audio import SAMPLE_RATE
from entendre.audio.channels import ChannelAnalyser, ChannelGroup, GroupExtractor
from entendre.audio.read import Source, open_seekable, read_channel_blocks, resample_blocks
from entendre.audio.samples import to_channels, to_mono
from entendre.errors import InputError
from entendre.records import Damage

Blocks = Iterable[np.ndarray]

_BLOCK_S = 10
_MAX_BUFFERED_S = 30.0  # a longer recording with several channels is read again after their analysis

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Track:
    blocks: Blocks
    channel: int | None = None  # the first of its channels; None for a mix of all


@dataclass
class AudioInput:
    """`audio` is a path, an open binary file, or with `sample_rate` an array or an iterator of consecutive arrays."""

    audio: Any
    sample_rate: int | None = None
    recording_id: str = "audio"
    start: float | None = None  # with `end`, the part of a file to read, in seconds
    end: float | None = None
    monitor: Callable[[Blocks], Blocks] = iter  # wraps each pass over the blocks, as for a limit or cancellation
    transform: Callable[[Blocks], Blocks] = iter  # applied to each track, as to add noise
    logs_damage: bool = True
    damage: list[Damage] = field(default_factory=list)  # what has been found so far

    @classmethod
    def create(cls, audio: Any, sample_rate: int | None) -> AudioInput:
        if isinstance(audio, cls):
            return audio
        return cls(audio, sample_rate, Path(audio).stem if isinstance(audio, str | os.PathLike) else "audio")

    @property
    def is_file(self) -> bool:
        return isinstance(self.audio, str | os.PathLike) or hasattr(self.audio, "read")

    def read_mono(self, channel: int | None) -> Blocks:
        """One channel, or the mix of all."""
        return self.transform(block[0] for block in self._read(self.audio, lambda own: to_mono(own, channel)[None]))

    def open_tracks(self, channel: int | None, resources: ExitStack) -> list[Track]:
        """The selected channel, or else a track for each group. Tracks must be consumed one after the other."""
        if channel is not None:
            return [Track(self.read_mono(channel), channel)]
        audio = resources.enter_context(open_seekable(self.audio)) if self.is_file else self.audio
        blocks = iter(self._read(audio))
        first_block = next(blocks)
        if len(first_block) == 1:
            return [Track(self.transform(block[0] for block in chain([first_block], blocks)))]
        analyser = ChannelAnalyser(len(first_block))
        head, is_complete = _take_blocks(chain([first_block], blocks), _MAX_BUFFERED_S)
        analyser.feed(np.concatenate(head, axis=1))
        read_again: Callable[[], Blocks]
        if is_complete:
            read_again = head.__iter__
        elif self.is_file or not isinstance(audio, Iterator):
            for block in blocks:
                analyser.feed(block)
            read_again = lambda: self._read(audio)  # noqa: E731
        elif len(analyser.get_groups()) == 1:  # an iterator may be endless, so its beginning decides
            read_again = lambda: chain(head, blocks)  # noqa: E731
        else:
            read_again = _spool_blocks(chain(head, blocks), resources)
        groups = analyser.get_groups()
        return [
            Track(self.transform(_extract_group(read_again, groups, group)), group[0] if len(groups) > 1 else None)
            for group in groups
        ]

    def _read(self, audio: Source | Any, select: Callable[[np.ndarray], np.ndarray] = np.asarray) -> Blocks:
        """At least one block, each shaped (channel_count, sample_count)."""
        if self.is_file:
            return self.monitor(read_channel_blocks(audio, self.start, self.end, select, self._add_damage))
        if self.sample_rate is None:
            raise InputError("samples need their rate: pass sample_rate=, in Hz")
        blocks: Blocks
        if isinstance(audio, Iterator):
            blocks = (block for block in map(to_channels, audio) if block.size)
        else:
            channels = to_channels(audio)
            blocks = np.array_split(channels, channels.shape[1] // (_BLOCK_S * max(self.sample_rate, 1)) + 1, axis=1)
        return self.monitor(resample_blocks(map(select, blocks), self.sample_rate))

    def _add_damage(self, damage: Damage) -> None:
        if self.damage and damage.start <= self.damage[-1].start:
            return  # found in an earlier pass
        self.damage.append(damage)
        if self.logs_damage:
            _log.warning("%s: %s", self.audio if isinstance(self.audio, str | os.PathLike) else "audio", damage)


def peek_clip(blocks: Blocks, max_duration_s: float) -> tuple[np.ndarray | None, Blocks]:
    """The whole audio, or None if it is longer than `max_duration_s`; and all of its blocks in either case."""
    remaining = iter(blocks)
    head, is_complete = _take_blocks(remaining, max_duration_s)
    return (np.concatenate(head), head) if is_complete else (None, chain(head, remaining))


def _take_blocks(blocks: Iterator[np.ndarray], duration_s: float) -> tuple[list[np.ndarray], bool]:
    """The blocks up to the first that exceeds `duration_s`, and whether they are all."""
    head, sample_count = [], 0
    for block in blocks:
        head.append(block)
        sample_count += block.shape[-1]
        if sample_count > duration_s * SAMPLE_RATE:
            return head, False
    return head, True


def _extract_group(read_blocks: Callable[[], Blocks], groups: list[ChannelGroup], group: ChannelGroup) -> Blocks:
    extractor = GroupExtractor(groups, group)
    for block in read_blocks():
        yield extractor.feed(block)
    yield extractor.feed(block[:, :0], last=True)


def _spool_blocks(blocks: Blocks, resources: ExitStack) -> Callable[[], Blocks]:
    file = resources.enter_context(TemporaryFile())  # noqa: SIM115
    block_count = 0
    for block in blocks:
        np.save(file, block)
        block_count += 1

    def read_blocks() -> Blocks:
        file.seek(0)
        return (np.load(file) for _ in range(block_count))

    return read_blocks
