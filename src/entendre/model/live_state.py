"""Decoding a segment of live audio without side effects, so that it can be done before the segment has ended."""

from __future__ import annotations

import math
from copy import copy
from dataclasses import dataclass, replace

from entendre.audio.segment import SpeechSegment
from entendre.model.events import WakeWordDetected
from entendre.model.segment_decoder import SegmentDecoder
from entendre.model.session import Session
from entendre.model.wake_word import WakeWordSpotter
from entendre.nlu.encoder_output import EncoderOutput
from entendre.records import Result

_WAKE_TIMEOUT_S = 6.0  # from the wake word to the start of its command


@dataclass(frozen=True)
class LiveState:
    """The state after a segment, and what that segment gave."""

    decoder: SegmentDecoder
    spotter: WakeWordSpotter | None
    session: Session
    wake_deadline_s: float = -math.inf
    results: tuple[Result, ...] = ()
    wake_words: tuple[WakeWordDetected, ...] = ()

    def is_awake(self, time_s: float) -> bool:
        return self.spotter is None or time_s < self.wake_deadline_s

    def find_wake_words(self, output: EncoderOutput) -> tuple[WakeWordDetected, ...]:
        spans = self.spotter.find_spans(output) if self.spotter else ()
        return tuple(WakeWordDetected(output.start_s + start_s, output.start_s + end_s) for start_s, end_s in spans)

    def decode(self, segment: SpeechSegment, output: EncoderOutput | None = None) -> LiveState:
        """`output` is that of `segment`, if the encoder has already run."""
        output = output or self.decoder.frontend.encode(segment)
        if not (wake_words := self.find_wake_words(output)):
            return self._decode_part(segment, output)
        state, results = self, list[Result]()
        for wake_word, following in zip(wake_words, [*wake_words[1:], None], strict=True):
            end_s = following.start if following else segment.end
            part = output.select(wake_word.end - output.start_s, end_s - output.start_s if following else None)
            state = replace(self.forget_context(), wake_deadline_s=wake_word.end + _WAKE_TIMEOUT_S)
            if part.transcript:
                state = state._decode_part(segment.crop(wake_word.end, end_s), part)
                results += state.results
        return replace(state, results=tuple(results), wake_words=wake_words)

    def forget_context(self) -> LiveState:
        """A state in which the next segment continues no earlier one."""
        session = copy(self.session)
        session.previous = None
        return replace(self, session=session)

    def expect_slot(self, name: str | None) -> LiveState:
        session = copy(self.session)
        session.expect_slot(name)
        return replace(self, session=session)

    def _decode_part(self, segment: SpeechSegment, output: EncoderOutput) -> LiveState:
        unchanged = replace(self, results=(), wake_words=())
        is_awake = self.is_awake(segment.start)
        if not (is_awake or self.session.previous):
            return unchanged
        session = copy(self.session)
        results, revises_previous = session.process(self.decoder.decode_output(segment, output), segment.end)
        if not is_awake:  # without the wake word, speech can only complete or retract the last command
            if revises_previous and len(results) == 1:
                return replace(unchanged, session=session, results=tuple(results))
            return unchanged.forget_context() if results else unchanged
        is_answered = any(result.intent or not self.decoder.pipeline.classifies_intent for result in results)
        deadline_s = -math.inf if is_answered else self.wake_deadline_s
        return replace(unchanged, session=session, results=tuple(results), wake_deadline_s=deadline_s)
