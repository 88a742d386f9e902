"""Decoding one channel of live audio.

Segments are those of a file. At a pause inside one, the speech so far is decoded speculatively, and its results are
sent once the pause has lasted as long as its words call for. If the speaker goes on, they may be superseded.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import filterfalse

import numpy as np

from entendre.audio.foreground import ForegroundDetector
from entendre.audio.segment import END_OF_SPEECH_S, FRAME_S, Segmenter, SpeechSegment, SpeechStarted
from entendre.model.endpointing import FINAL_TIMEOUT_S, select_timeout
from entendre.model.events import Event, WakeWordDetected
from entendre.model.foreground_commands import ForegroundCommands
from entendre.model.live_state import LiveState
from entendre.model.partial_results import PartialTranscriber
from entendre.model.result_history import ResultHistory, covers
from entendre.nlu.options import StreamOptions
from entendre.records import Result

_ENCODER_LEAD_S = 0.3  # how long before a known timeout the encoder starts
_MAX_EARLY_SEGMENT_S = 12.0  # longer speech is not encoded again at every short pause
_PARTIAL_INTERVAL_FRAMES = 12
_MIN_WAKE_WORD_INTERVAL_S = 0.2  # closer detections are two readings of one occurrence


@dataclass(frozen=True)
class _Speculation:
    segment: SpeechSegment
    state: LiveState
    timeout_s: float


class LiveDecoder:
    def __init__(self, state: LiveState, options: StreamOptions, history: ResultHistory, start_frame: int = 0) -> None:
        self._state = state
        self.expected_slot: str | None = None
        self._options = options
        self._history = history
        self._timeout_s = options.endpoint_timeout_s or END_OF_SPEECH_S
        self._segmenter = Segmenter(self._timeout_s, start_frame)
        self._is_adaptive = options.endpoint_timeout_s is None and state.decoder.pipeline.classifies_intent
        self._may_end_early = False
        self._speculation: _Speculation | None = None  # valid while the pause lasts
        self._is_speculation_sent = False
        self._withheld: tuple[Result, ...] = ()  # an unfinished sentence, which the next segment may complete
        self._withheld_until_s = math.inf
        self._partials = PartialTranscriber()
        self._speech_frame_count = 0
        has_transcript = state.decoder.frontend.output_class.transcribes_words
        self._finds_foreground_commands = has_transcript and state.decoder.pipeline.classifies_intent
        self._foreground_detector = ForegroundDetector(options.endpoint_timeout_s or 0.0)
        self._foreground_commands = ForegroundCommands(state)
        self._wake_word_end_s = -math.inf

    @property
    def hears_speech(self) -> bool:
        return bool(self._withheld) or self._segmenter.pause_s is not None

    def feed(self, samples: np.ndarray) -> Iterator[Event]:
        for event in self._segmenter.feed_frames(samples):
            if self._finds_foreground_commands:
                yield from self._find_foreground_commands()
            if isinstance(event, SpeechSegment):
                yield from self._close_segment(event)
            elif isinstance(event, SpeechStarted):
                self._speech_frame_count, self._may_end_early = 0, self._is_adaptive
                yield event
            elif (pause_s := self._segmenter.pause_s) is not None:
                yield from self._process_pause(pause_s) if pause_s else self._process_speech()
            elif self._segmenter.position_s >= self._withheld_until_s:
                yield from self._publish(())

    def finish(self) -> Iterator[Event]:
        for segment in self._segmenter.finish():
            yield from self._close_segment(segment)
        yield from self._publish(())

    def _find_foreground_commands(self) -> Iterator[Event]:
        segmenter = self._segmenter
        self._foreground_detector.append(segmenter.last_frame, segmenter.pause_s == 0)
        if segmenter.pause_s is not None and (speech := self._foreground_detector.detect(segmenter.position_s)):
            state = self._foreground_commands.decode(speech)
            yield from self._drop_repeats(state.wake_words)
            yield from self._history.publish(state.results)

    def _process_speech(self) -> Iterator[Event]:
        self._speculation = None
        self._speech_frame_count += 1
        if self._options.partial_results and self._speech_frame_count % _PARTIAL_INTERVAL_FRAMES == 0:
            yield from self._drop_repeats(self._partials.update(self._state, self._segmenter.peek_segment()))

    def _process_pause(self, pause_s: float) -> Iterator[Event]:
        pause_s += FRAME_S / 2  # so that comparisons round to the nearest frame
        if self._speculation is None:
            starts_early = self._may_end_early and self._segmenter.segment_duration_s < _MAX_EARLY_SEGMENT_S
            if pause_s < (FINAL_TIMEOUT_S if starts_early else max(self._timeout_s - _ENCODER_LEAD_S, FINAL_TIMEOUT_S)):
                return
            self._speculation, self._is_speculation_sent = self._decode(self._segmenter.peek_segment()), False
            state = self._speculation.state
            if self._speculation.timeout_s == self._timeout_s and state.results and not state.spotter:
                self._may_end_early = False  # what has been said begins no command that could end sooner
            yield from self._drop_repeats(state.wake_words)
        timeout_s = self._speculation.timeout_s
        if timeout_s < self._timeout_s and pause_s >= timeout_s and not self._is_speculation_sent:
            self._is_speculation_sent = True
            yield from self._publish(self._speculation.state.results)

    def _close_segment(self, segment: SpeechSegment) -> Iterator[Event]:
        decoded, self._speculation, self._partials = self._speculation, None, PartialTranscriber()
        if decoded is None or (decoded.segment.start, decoded.segment.end) != (segment.start, segment.end):
            decoded = self._decode(segment)
        self._state = decoded.state
        yield from self._drop_repeats(self._state.wake_words)
        results = self._state.results
        if decoded.timeout_s <= self._timeout_s:
            yield from self._publish(results)
            return
        self._drop_covered(results)
        yield from self._publish(results[:-1])
        self._withheld = results[-1:]
        self._withheld_until_s = self._segmenter.position_s + decoded.timeout_s - self._timeout_s

    def _decode(self, segment: SpeechSegment) -> _Speculation:
        state = self._state.expect_slot(self.expected_slot).decode(segment)
        if self._is_adaptive and state.results and state.session.previous:
            return _Speculation(segment, state, select_timeout(state.decoder.pipeline, state.session.previous))
        return _Speculation(segment, state, self._timeout_s)

    def _publish(self, results: tuple[Result, ...]) -> list[Result]:
        self._drop_covered(results)
        withheld, self._withheld, self._withheld_until_s = self._withheld, (), math.inf
        return self._history.publish(filterfalse(self._foreground_commands.is_superfluous, [*withheld, *results]))

    def _drop_covered(self, results: tuple[Result, ...]) -> None:
        self._withheld = tuple(own for own in self._withheld if not any(covers(result, own) for result in results))

    def _drop_repeats(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            if isinstance(event, WakeWordDetected):
                if event.end < self._wake_word_end_s + _MIN_WAKE_WORD_INTERVAL_S or event.start < self._wake_word_end_s:
                    continue
                self._wake_word_end_s = event.end
            yield event
