"""Grouping the channels of live audio, which can't be analysed ahead: the first second of speech decides."""

from collections import deque

import numpy as np

from entendre.audio.channels import ChannelAnalyser, ChannelGroup
from entendre.audio.samples import to_mono
from entendre.audio.segment import FRAME_S, FRAME_SIZE, Segmenter

_LEADING_FRAME_COUNT = round(1.0 / FRAME_S)  # kept from before the speech, for the voice detector's state and margin
_SPEECH_FRAME_COUNT = round(1.0 / FRAME_S)
# So far only one speaker has spoken, and a much fainter copy is crosstalk into the other speaker's channel.
_MAX_LEVEL_DIFFERENCE_DB = 12.0


class ChannelProbe:
    """Buffers 16 kHz blocks shaped (channel_count, sample_count) until `groups` is known."""

    def __init__(self, channel_count: int) -> None:
        self.groups: list[ChannelGroup] | None = None
        self.start_frame = 0  # the index of the first buffered frame
        self.speech_frame_count = 0
        self._segmenter = Segmenter()
        self._frames: deque[np.ndarray] = deque()
        self._remainder = np.zeros((channel_count, 0), np.float32)

    def feed(self, block: np.ndarray, *, last: bool = False) -> np.ndarray | None:
        """None while `groups` is unknown; then, once, all samples since `start_frame`."""
        self._remainder = np.concatenate([self._remainder, block], axis=1)
        while self._remainder.shape[1] >= FRAME_SIZE and self.speech_frame_count < _SPEECH_FRAME_COUNT:
            frame, self._remainder = np.split(self._remainder, [FRAME_SIZE], axis=1)
            self._frames.append(frame)
            if list(self._segmenter.feed(to_mono(frame))) or self.speech_frame_count:
                self.speech_frame_count += 1
            elif len(self._frames) > _LEADING_FRAME_COUNT:
                self._frames.popleft()
                self.start_frame += 1
        if self.speech_frame_count < _SPEECH_FRAME_COUNT and not last:
            return None
        samples = np.concatenate([*self._frames, self._remainder], axis=1)
        analyser = ChannelAnalyser(len(samples))
        analyser.feed(samples[:, : len(self._frames) * FRAME_SIZE])
        self.groups = analyser.get_groups(_MAX_LEVEL_DIFFERENCE_DB)
        return samples
