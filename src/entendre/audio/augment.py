"""Making one recording sound like many: other voices, rooms, channels and noises. The noise is generated here."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import soxr
from scipy import fft, signal

from entendre.audio import SAMPLE_RATE
from entendre.audio.noise import add_noise

_SPEEDS = (0.85, 1.17)  # playing faster also raises the pitch and the formants, as a smaller speaker would
_SNR_DB = (1.0, 26.0)
_REVERBERANT, _COLOURED, _TELEPHONE, _NOISY = 0.35, 0.6, 0.08, 0.8  # shares of the recordings
# Some margins are long, because voice detection lets noise through, in which a network would otherwise hear words.
_MARGINS_S = (0.3, 0.3, 0.3, 0.3, 2.0)
_NOISE_S, _NOISES = 8, 150  # the length of each generated noise, and how many there are of each kind
_TELEPHONE_BAND = signal.butter(4, (300, 3400), "bandpass", fs=SAMPLE_RATE, output="sos")


class Augmenter:
    def __init__(self, speech: Sequence[np.ndarray], noises: Sequence[np.ndarray]) -> None:
        """Babble is made from `speech`. `noises`, the user's recordings, take half of the turns if there are any."""
        self._recorded = noises
        self._kinds = rumble, clatter, partial(babble, speech)
        self._generated: dict[tuple[int, int], np.ndarray] = {}

    def __call__(self, samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        samples = soxr.resample(samples, SAMPLE_RATE * rng.uniform(*_SPEEDS), SAMPLE_RATE, "MQ")
        samples = np.pad(samples, tuple(rng.integers(1, SAMPLE_RATE * rng.choice(_MARGINS_S, 2))))
        if rng.random() < _REVERBERANT:
            samples = reverberate(samples, rng.uniform(0.15, 0.7), rng)
        if rng.random() < _COLOURED:
            samples = colour(samples, 4, rng)
        snr_db = rng.uniform(*_SNR_DB) if rng.random() < _NOISY else rng.uniform(35, 60)
        samples = add_noise(samples, self._noise(len(samples), rng), snr_db, rng)
        if rng.random() < _TELEPHONE:
            samples = telephone(samples)
        return (samples * 10 ** rng.uniform(-1.5, 0) / max(np.abs(samples).max(), 1e-6)).astype(np.float32)

    def _noise(self, length: int, rng: np.random.Generator) -> np.ndarray:
        if self._recorded and rng.random() < 0.5:
            return self._recorded[int(rng.integers(len(self._recorded)))]
        weights = np.sqrt(rng.dirichlet([0.6, 0.6, 0.25])).astype(np.float32)
        return weights @ np.array([self._layer(kind, length, rng) for kind in range(len(self._kinds))])

    def _layer(self, kind: int, length: int, rng: np.random.Generator) -> np.ndarray:
        key = kind, int(rng.integers(_NOISES))
        if key not in self._generated:
            self._generated[key] = _normalised(self._kinds[kind](_NOISE_S * SAMPLE_RATE, rng))
        return np.resize(np.roll(self._generated[key], rng.integers(_NOISE_S * SAMPLE_RATE)), length)


def colour(samples: np.ndarray, spread_db: float, rng: np.random.Generator, tilt_db: float = 0.0) -> np.ndarray:
    """Filter by a random smooth response, with knots half an octave apart. `tilt_db` is per octave."""
    size = fft.next_fast_len(len(samples), real=True)
    knots = np.geomspace(SAMPLE_RATE / 256, SAMPLE_RATE / 2, 15)
    gains_db = rng.normal(0, spread_db, len(knots)) + tilt_db * np.log2(knots / 1000)
    response = np.interp(fft.rfftfreq(size, 1 / SAMPLE_RATE), knots, 10 ** (gains_db / 20)).astype(np.float32)
    return fft.irfft(fft.rfft(samples, size) * response, size)[: len(samples)]


def reverberate(samples: np.ndarray, decay_s: float, rng: np.random.Generator) -> np.ndarray:
    """A room whose echoes fall by 60 dB in `decay_s`, with the direct sound 0 to 15 dB above them."""
    response = _decaying(rng.standard_normal(round(decay_s * SAMPLE_RATE), np.float32))
    response *= 10 ** (rng.uniform(-15, 0) / 20) / np.linalg.norm(response)
    response[0] = 1
    return signal.fftconvolve(samples, response)[: len(samples)]


def telephone(samples: np.ndarray) -> np.ndarray:
    return signal.sosfilt(_TELEPHONE_BAND, samples)


def rumble(length: int, rng: np.random.Generator) -> np.ndarray:
    """Fans, water, traffic: noise of a random colour that swells and fades."""
    noise = colour(rng.standard_normal(length, np.float32), 5, rng, tilt_db=rng.uniform(-6, 2))
    levels = np.exp(rng.normal(0, rng.uniform(0, 0.6), rng.integers(2, 60)))
    return noise * np.interp(np.linspace(0, len(levels) - 1, length), np.arange(len(levels)), levels)


def clatter(length: int, rng: np.random.Generator) -> np.ndarray:
    """Knocks and clinks: bursts of noise and of a few ringing tones."""
    noise = np.zeros(length, np.float32)
    for start in rng.integers(length, size=rng.integers(8, 50)):
        times = np.arange(round(rng.uniform(0.03, 0.8) * SAMPLE_RATE), dtype=np.float32) / SAMPLE_RATE
        tones = np.sin(2 * np.pi * rng.uniform(200, 7500, (rng.integers(1, 7), 1)).astype(np.float32) * times)
        knock = _decaying(colour(rng.standard_normal(len(times), np.float32), 8, rng))
        share = rng.random()
        event = _decaying(share * _normalised(tones.sum(axis=0)) + (1 - share) * _normalised(knock))
        noise[start : start + len(event)] += rng.lognormal(0, 0.6) * event[: length - start]
    return noise


def babble(speech: Sequence[np.ndarray], length: int, rng: np.random.Generator) -> np.ndarray:
    """Several people talking at once."""
    talkers = (speech[index] for index in rng.integers(len(speech), size=rng.integers(4, 9)))
    return np.sum([np.roll(np.resize(_normalised(talker), length), rng.integers(length)) for talker in talkers], axis=0)


def _decaying(samples: np.ndarray) -> np.ndarray:
    return samples * np.geomspace(1, 1e-3, len(samples), dtype=np.float32)


def _normalised(samples: np.ndarray) -> np.ndarray:
    return (samples / max(float(np.sqrt(np.mean(np.square(samples)))), 1e-9)).astype(np.float32)
