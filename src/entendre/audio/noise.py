"""Adding noise at a set signal-to-noise ratio, as Picovoice's speech-to-intent benchmark defines it."""

import numpy as np

LADDER_DB = (6.0, 9.0, 12.0, 15.0, 18.0, 21.0, 24.0)
_FRAME = 2048


def add_noise(speech: np.ndarray, noise: np.ndarray, snr_db: float, rng: np.random.Generator) -> np.ndarray:
    """Mix in a random stretch of `noise`. The ratio is between the loudest 2048-sample frames of the two."""
    offset = rng.integers(max(len(noise) - len(speech), 0) + 1)
    stretch = np.resize(noise[offset : offset + len(speech)], len(speech))
    gain = np.sqrt(_peak_energy(speech) / max(_peak_energy(stretch), 1e-12) / 10 ** (snr_db / 10))
    return (speech + gain * stretch).astype(np.float32)


def _peak_energy(samples: np.ndarray) -> float:
    padded = np.pad(samples, (0, _FRAME - len(samples) % _FRAME))
    return float(np.square(padded).reshape(-1, _FRAME).sum(axis=1).max())
