"""Finding speech that is clearly louder than continuous talk in the background, where no silence marks its ends."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from entendre.audio.segment import FRAME_S, SpeechSegment

_HISTORY_S = 16.0
_PEAK_WINDOW_S = 6.0
_MIN_CONTRAST_DB = 8.0  # from the background's level up to the foreground's peak
_BACKGROUND_PERCENTILE = 95
_BACKGROUND_MARGIN_DB, _MAX_FOREGROUND_RANGE_DB = 3.0, 20.0  # bound the level that counts as foreground
_MIN_BACKGROUND_S = 2.0  # less quiet speech could be the rest of the speaker's own sentence
_MAX_GAP_S = 1.0  # inside foreground speech
_EDGE_S = 0.3  # speech this close to a loud frame may be the foreground's own soft sounds
_CONTEXT_S = 0.8  # returned before the foreground
_DELAYS_S = (0.45, 1.2, 2.6)  # after the foreground's end; each later look has more context


@dataclass(frozen=True)
class ForegroundSpeech:
    start: float  # with `end`, the span of the frames that are too loud to be background
    end: float
    window: SpeechSegment  # the foreground, with the audio before it and all audio since
    is_loud: np.ndarray  # for each frame of `window`

    def get_loud_share(self, start_s: float, end_s: float) -> float:
        first, last = (max(round((time_s - self.window.start) / FRAME_S), 0) for time_s in (start_s, end_s))
        return float(self.is_loud[first : last + 1].sum() / (last + 1 - first))


class ForegroundDetector:
    def __init__(self, min_delay_s: float = 0.0) -> None:
        length = _to_frames(_HISTORY_S)
        self._frames: deque[np.ndarray] = deque(maxlen=length)
        self._levels_db: deque[float] = deque(maxlen=length)
        self._is_speech: deque[bool] = deque(maxlen=length)
        self._delays = sorted({_to_frames(max(delay_s, min_delay_s)) for delay_s in _DELAYS_S})
        self._reported_end_s, self._report_count = -np.inf, 0

    def append(self, frame: np.ndarray, is_speech: bool) -> None:
        self._frames.append(frame)
        self._levels_db.append(10 * np.log10(float(frame @ frame) + 1e-12))
        self._is_speech.append(is_speech)

    def detect(self, position_s: float) -> ForegroundSpeech | None:
        """The foreground speech that ended one of `_DELAYS_S` before `position_s`, the end of the last frame."""
        levels_db, is_speech = np.array(self._levels_db), np.array(self._is_speech)
        peak_db = (levels_db + np.where(is_speech, 0, -np.inf))[-_to_frames(_PEAK_WINDOW_S) :].max()
        is_background = is_speech & ~_dilate(levels_db > peak_db - _MIN_CONTRAST_DB, _to_frames(_EDGE_S))
        if is_background.sum() < _to_frames(_MIN_BACKGROUND_S):
            return None
        background_db = np.percentile(levels_db[is_background], _BACKGROUND_PERCENTILE)
        is_loud = levels_db > max(background_db + _BACKGROUND_MARGIN_DB, peak_db - _MAX_FOREGROUND_RANGE_DB)
        indices = np.flatnonzero(is_loud & is_speech)
        runs = np.split(indices, np.flatnonzero(np.diff(indices) > _to_frames(_MAX_GAP_S)) + 1)
        run = next(run for run in reversed(runs) if levels_db[run].max() > peak_db - _MIN_CONTRAST_DB)
        history_start_s = position_s - len(levels_db) * FRAME_S
        if not self._is_due(history_start_s + run[-1] * FRAME_S, len(levels_db) - 1 - run[-1]):
            return None
        first = max(run[0] - _to_frames(_CONTEXT_S), 0)
        if not is_background[first:].any():  # silence surrounds it, so segmentation finds it
            return None
        window = SpeechSegment(history_start_s + first * FRAME_S, np.concatenate(list(self._frames)[first:]))
        is_loud[: run[0]] = is_loud[run[-1] + 1 :] = False
        loudest = run[levels_db[run] > peak_db - _MIN_CONTRAST_DB]
        start_s, end_s = history_start_s + np.array([loudest[0], loudest[-1] + 1]) * FRAME_S
        return ForegroundSpeech(start_s, end_s, window, is_loud[first:])

    def _is_due(self, end_s: float, elapsed_frame_count: int) -> bool:
        due_count = sum(elapsed_frame_count >= delay for delay in self._delays)
        is_new = end_s > self._reported_end_s + FRAME_S / 2
        if due_count <= (0 if is_new else self._report_count):
            return False
        self._reported_end_s, self._report_count = max(end_s, self._reported_end_s), due_count
        return True


def _to_frames(duration_s: float) -> int:
    return round(duration_s / FRAME_S)


def _dilate(mask: np.ndarray, radius: int) -> np.ndarray:
    return np.convolve(mask, np.ones(2 * radius + 1))[radius : radius + len(mask)] > 0
