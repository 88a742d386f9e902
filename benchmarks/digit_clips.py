"""Single digits at 8 kHz, cut without margins from the numbers that callers read out."""

from itertools import pairwise

import numpy as np

from entendre.audio import SAMPLE_RATE
from entendre.audio.read import read_audio
from entendre.corpus import read_rows

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def cut_digit_clips(model, manifest, count):
    """Up to `count` of (digit, samples). Each cut is at the quietest point before the recogniser's start of a word."""
    clips = []
    for row in read_rows(manifest):
        texts = row.text.split()
        if len(clips) >= count or len(texts) < 3 or not set(DIGITS).issuperset(texts):
            continue
        samples = read_audio(row.audio, row.start, row.stop)
        output = model.encode(samples)
        if [word.text for word in output.transcript] != texts:
            continue
        level = np.sqrt(np.convolve(samples**2, np.ones(320) / 320, "same"))
        starts = [round((output.start_s + word.start) * SAMPLE_RATE) for word in output.transcript]
        cuts = [max(starts[0] - 4800, 0)]
        for previous, start in pairwise(starts):
            first = min(max(start - 4000, previous + 1600), start)
            cuts.append(first + int(level[first : start + 320].argmin()))
        cuts.append(min(starts[-1] + 8000, len(samples)))
        for text, first, last in zip(texts, cuts, cuts[1:], strict=False):
            audible = first + np.flatnonzero(level[first:last] > 0.02 * level[first:last].max())
            if audible[-1] - audible[0] > 3500:
                clips.append((text, samples[audible[0] : audible[-1] + 1]))
    return clips[:count]
