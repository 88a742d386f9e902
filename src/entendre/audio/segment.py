"""Finding the speech in audio with Silero VAD, and cutting long audio at its pauses in bounded memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from entendre.audio import SAMPLE_RATE
from entendre.runtime.onnx import open_network

END_OF_SPEECH_S = 0.8  # a pause this long ends an utterance
MAX_SEGMENT_S = 30.0  # longer speech is cut at its quietest point
FRAME_SIZE = 512  # the samples in one of Silero's frames
FRAME_S = FRAME_SIZE / SAMPLE_RATE

_CONTEXT_SIZE = 64  # the samples that the network needs from the frame before
_BATCH_SIZE = 64  # frames; the network keeps the memory of the largest batch that it has seen
_ONSET_THRESHOLD, _OFFSET_THRESHOLD = 0.4, 0.15  # speech probabilities; the second is low to keep quiet endings
_LEADING_FRAME_COUNT, _TRAILING_FRAME_COUNT = 8, 6  # kept around the speech
_MAX_FRAME_COUNT = round(MAX_SEGMENT_S / FRAME_S)


@dataclass(frozen=True)
class SpeechStarted:
    start: float  # seconds
    channel: int | None = None


@dataclass(frozen=True)
class SpeechSegment:
    """Speech between two pauses, with a little of the silence around it."""

    start: float  # seconds
    samples: np.ndarray

    @property
    def end(self) -> float:
        return self.start + len(self.samples) / SAMPLE_RATE

    def crop(self, start: float, end: float) -> "SpeechSegment":
        """The part between two times of the recording."""
        first, last = (max(round((time_s - self.start) * SAMPLE_RATE), 0) for time_s in (start, end))
        return SpeechSegment(self.start + first / SAMPLE_RATE, self.samples[first:last])


@cache
def _get_network() -> Any:
    return open_network(Path(__file__).with_name("silero_vad.onnx"), threads=1)


class Segmenter:
    """Takes 16 kHz samples in blocks of any size; what comes out does not depend on the sizes."""

    def __init__(self, endpoint_timeout_s: float = END_OF_SPEECH_S, start_frame: int = 0) -> None:
        self._timeout_frame_count = max(round(endpoint_timeout_s / FRAME_S), 1)
        self._state = dict.fromkeys("hc", np.zeros((1, 1, 128), np.float32))
        self._unread = np.zeros(_CONTEXT_SIZE, np.float32)
        self._frames: list[tuple[np.ndarray, float]] = []  # the open segment, or the silence that may lead into one
        self._first_index = start_frame  # of _frames[0] in the recording
        self._silent_count: int | None = None  # frames since the last speech; None between segments

    @property
    def position_s(self) -> float:
        """The end of the last frame that has been classified."""
        return (self._first_index + len(self._frames)) * FRAME_SIZE / SAMPLE_RATE

    @property
    def pause_s(self) -> float | None:
        """The time since the last speech of the open segment; None if no segment is open."""
        return None if self._silent_count is None else self._silent_count * FRAME_S

    @property
    def segment_duration_s(self) -> float:
        return len(self._frames) * FRAME_S

    @property
    def last_frame(self) -> np.ndarray:
        return self._frames[-1][0] if self._frames else np.zeros(FRAME_SIZE, np.float32)

    def feed(self, samples: np.ndarray) -> Iterator[SpeechStarted | SpeechSegment]:
        return filter(None, self.feed_frames(samples))

    def feed_frames(self, samples: np.ndarray) -> Iterator[SpeechStarted | SpeechSegment | None]:
        """Yield once for each frame, so that the caller can inspect the segmenter after every one."""
        unread = np.concatenate([self._unread, samples])
        frame_count = (len(unread) - _CONTEXT_SIZE) // FRAME_SIZE
        self._unread = unread[frame_count * FRAME_SIZE :]
        if not frame_count:
            return
        windows = np.lib.stride_tricks.sliding_window_view(unread, _CONTEXT_SIZE + FRAME_SIZE)[::FRAME_SIZE]
        for batch in (windows[first : first + _BATCH_SIZE].copy() for first in range(0, frame_count, _BATCH_SIZE)):
            outputs = _get_network().run(None, {"input": batch, **self._state})
            probabilities, self._state["h"], self._state["c"] = outputs
            for window, probability in zip(batch, probabilities.tolist(), strict=True):
                self._frames.append((window[_CONTEXT_SIZE:], probability))
                yield self._advance(probability)

    def finish(self) -> Iterator[SpeechSegment]:
        if self._silent_count is not None:
            self._frames.append((self._unread[_CONTEXT_SIZE:], 0.0))
            yield self._pop_segment(len(self._frames) - max(self._silent_count + 1 - _TRAILING_FRAME_COUNT, 0))
            self._silent_count = None

    def peek_segment(self) -> SpeechSegment:
        """The open segment. In a pause it has its final length: the pause so far stands in for the rest of it."""
        if not self._silent_count:
            return self._join_frames(len(self._frames))
        missing_count = min(_TRAILING_FRAME_COUNT, self._timeout_frame_count) - self._silent_count
        segment = self._join_frames(len(self._frames) + min(missing_count, 0))
        return SpeechSegment(segment.start, np.pad(segment.samples, (0, max(missing_count, 0) * FRAME_SIZE), "reflect"))

    def _advance(self, probability: float) -> SpeechStarted | SpeechSegment | None:
        if self._silent_count is None:
            self._drop_frames(max(len(self._frames) - 1 - _LEADING_FRAME_COUNT, 0))
            if probability < _ONSET_THRESHOLD:
                return None
            self._silent_count = 0
            return SpeechStarted((self._first_index + len(self._frames) - 1) * FRAME_SIZE / SAMPLE_RATE)
        self._silent_count = 0 if probability >= _OFFSET_THRESHOLD else self._silent_count + 1
        if self._silent_count >= self._timeout_frame_count:
            self._silent_count = None
            return self._pop_segment(len(self._frames) - max(self._timeout_frame_count - _TRAILING_FRAME_COUNT, 0))
        if len(self._frames) < _MAX_FRAME_COUNT:
            return None
        # Cut in the middle of the quietest quarter second, but not in the pause that may be ending the segment.
        probabilities = [own for _, own in self._frames[_MAX_FRAME_COUNT // 3 : -self._timeout_frame_count]]
        return self._pop_segment(
            _MAX_FRAME_COUNT // 3 + int(np.convolve(probabilities, np.ones(8), "valid").argmin()) + 4
        )

    def _join_frames(self, frame_count: int) -> SpeechSegment:
        samples = np.concatenate([frame for frame, _ in self._frames[:frame_count]])
        return SpeechSegment(self._first_index * FRAME_SIZE / SAMPLE_RATE, samples)

    def _pop_segment(self, frame_count: int) -> SpeechSegment:
        segment = self._join_frames(frame_count)
        self._drop_frames(frame_count)
        return segment

    def _drop_frames(self, frame_count: int) -> None:
        del self._frames[:frame_count]
        self._first_index += frame_count


def segment_speech(blocks: Iterable[np.ndarray]) -> Iterator[SpeechSegment]:
    segmenter = Segmenter()
    for block in blocks:
        yield from (event for event in segmenter.feed(block) if isinstance(event, SpeechSegment))
    yield from segmenter.finish()


def trim_silence(samples: np.ndarray) -> SpeechSegment | None:
    """A clip from its first speech to its last, or None if it has none."""
    segments = list(segment_speech([samples]))
    return SpeechSegment(0.0, samples).crop(segments[0].start, segments[-1].end) if segments else None


def trim_to_audible(samples: np.ndarray) -> SpeechSegment:
    """A clip without the samples at its ends that are 40 dB under its peak."""
    audible = np.flatnonzero(np.abs(samples) > 0.01 * np.abs(samples).max(initial=0))
    first, last = (audible[0], audible[-1] + 1) if len(audible) else (0, len(samples))
    return SpeechSegment(float(first / SAMPLE_RATE), samples[first:last])
