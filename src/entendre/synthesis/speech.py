"""Sharing sentences among voices."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import cycle

import numpy as np
import soxr

from entendre.audio import SAMPLE_RATE
from entendre.errors import InputError
from entendre.synthesis.voices import Speak, Voice, espeak_voices, piper_voices
from entendre.text.normalise import plain_words

_SPEEDS = (0.92, 1.1)
_MARGIN = SAMPLE_RATE // 10


def synthesise(
    sentences: Iterable[str], language: str, *, voices: Sequence[Voice] = (), seed: int = 0
) -> Iterator[np.ndarray]:
    """Yield 16 kHz samples for each sentence, in order, with the voices taking turns at varied speeds.

    The default voices are piper's where it has any for the language, and otherwise espeak-ng's. The seed fixes the
    speeds and espeak-ng's output; piper draws noise of its own.
    """
    voices = voices or piper_voices(language) or espeak_voices(language)
    if not voices:
        raise InputError(
            f"no synthetic voice speaks {language!r}; install espeak-ng (`espeak-ng --voices` lists its languages)"
            " or, for English, run: pip install piper-tts"
        )
    return _synthesise_round_robin(sentences, voices, np.random.default_rng(seed))


def _synthesise_round_robin(
    sentences: Iterable[str], voices: Sequence[Voice], rng: np.random.Generator
) -> Iterator[np.ndarray]:
    with ExitStack() as programs:
        started: dict[Voice, Speak] = {}
        for sentence, voice in zip(sentences, cycle(voices)):
            if not plain_words(sentence):
                yield np.zeros(2 * _MARGIN, np.float32)
                continue
            if voice not in started:
                started[voice] = programs.enter_context(voice.started(rng))
            samples, rate = started[voice](_sanitise_line(sentence))
            yield np.pad(soxr.resample(samples, rate * rng.uniform(*_SPEEDS), SAMPLE_RATE), _MARGIN)


def _sanitise_line(sentence: str) -> str:
    # Both programs read [[...]] as phonemes, and take a control character as a command.
    return " ".join("".join(c if c.isprintable() and c not in "[]" else " " for c in sentence).split())
