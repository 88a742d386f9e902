"""Where to cut between words. CTC marks the start of a long vowel and not its end, so loudness decides."""

from collections.abc import Sequence

import numpy as np

from entendre.audio import SAMPLE_RATE

_STEP_S, _SMOOTHED_STEPS = 0.02, 5
_QUIET_DB = 30  # below the word's loudest moment
_LEAD_IN_S, _LEAD_OUT_S = 0.3, 0.15  # kept before a word's first unit, and after its sound has died away
_LONGEST_TAIL_S = 2.0


def loudness(samples: np.ndarray) -> np.ndarray:
    """Decibels at regular steps, smoothed so that the closure of a stop is not taken for a pause."""
    step = round(_STEP_S * SAMPLE_RATE)
    power = np.square(np.pad(samples, (0, -len(samples) % step))).reshape(-1, step).mean(axis=1)
    smoothed = np.convolve(power, np.ones(_SMOOTHED_STEPS))[_SMOOTHED_STEPS // 2 :][: len(power)]
    return (10 * np.log10(smoothed + 1e-12)).astype(np.float32)


def cuts(words: Sequence[tuple[float, float]], levels: np.ndarray) -> list[tuple[float, float]]:
    """Each word's start and end widened into the gaps beside it. Times count from the start of `levels`."""
    length = len(levels) * _STEP_S
    widened, taken = [], 0.0
    for number, (start, end) in enumerate(words, 1):
        limit = length if number == len(words) else max((end + words[number][0]) / 2, words[number][0] - _LEAD_IN_S)
        limit = min(limit, end + _LONGEST_TAIL_S)
        first, last, stop = (round(time / _STEP_S) for time in (start, end, limit))
        quiet = levels[last:stop] < levels[first:last].max(initial=-np.inf) - _QUIET_DB
        if quiet.any():
            limit = min(limit, end + int(quiet.argmax()) * _STEP_S + _LEAD_OUT_S)
        widened.append((max(taken, start - _LEAD_IN_S), limit))
        taken = limit
    return widened
