"""Transcribing an unfinished utterance again and again, at a cost that is linear in its length."""

from entendre.audio.segment import SpeechSegment
from entendre.model.events import PartialResult, WakeWordDetected
from entendre.model.live_state import LiveState
from entendre.records import Word
from entendre.search.path import join_words

_MAX_WINDOW_S = 6.0  # beyond this, the words of the window's first half are fixed and no longer encoded


class PartialTranscriber:
    """For one speech segment."""

    def __init__(self) -> None:
        self._fixed_words: list[Word] = []
        self._window_start_s = 0.0
        self._wake_word_end_s: float | None = None
        self._last_text = ""

    def update(self, state: LiveState, segment: SpeechSegment) -> list[WakeWordDetected | PartialResult]:
        """`segment` is the speech so far. A partial result is returned only if its text has changed."""
        window = segment.crop(self._window_start_s, segment.end)
        output = state.decoder.frontend.encode(window)
        if output.transcribes_words:
            recent_words = [word.shifted(output.start_s) for word in output.transcript]
        else:
            recent_words = list(state.decoder.pipeline.interpret(output).result.words)
        words = self._fixed_words + recent_words
        if window.end - window.start > _MAX_WINDOW_S:
            middle_s = window.end - _MAX_WINDOW_S / 2
            fixed = [word for word in recent_words[:-1] if (word.end or 0.0) < middle_s]
            self._fixed_words += fixed
            self._window_start_s = (fixed[-1].end or middle_s) if fixed else middle_s
        wake_words = state.find_wake_words(output)
        self._wake_word_end_s = wake_words[-1].end if wake_words else self._wake_word_end_s
        if self._wake_word_end_s is not None:
            words = [word for word in words if (word.start or 0.0) >= self._wake_word_end_s - output.frame_s / 2]
        elif not state.is_awake(segment.start):
            return []
        if not words or (text := join_words(words)) == self._last_text:
            return [*wake_words]
        self._last_text = text
        return [*wake_words, PartialResult(text, max(words[0].start or 0.0, 0.0), segment.end)]
