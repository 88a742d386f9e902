"""Perceptual linear prediction (Hermansky 1990): 12 cepstra and log energy, with two derivatives, every 10 ms."""

from functools import cache

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft

from entendre.audio import SAMPLE_RATE

HOP = 160
FRAME_S = HOP / SAMPLE_RATE
ORDER = 12
ENERGY = ORDER  # the column of log energy
STATICS = ORDER + 1
DIMENSIONS = 3 * STATICS

_WINDOW = np.hamming(400).astype(np.float32)
_FFT_SIZE = 512
_BANDS = 26
_BLOCK_FRAMES = 2000
_DITHER = np.random.default_rng(0).standard_normal(SAMPLE_RATE + 1, np.float32)
_DITHER_BELOW_PEAK = 2e-4
_MIN_PEAK = 0.003  # a clip that never reaches this amplitude is not raised to the level of speech


def plp(samples: np.ndarray) -> np.ndarray:
    """Features shaped (frames, 39), free of the clip's gain and of its channel's colour."""
    if len(samples) < HOP:
        return np.zeros((0, DIMENSIONS), np.float32)
    # Dither makes digital silence look like a quiet room, where it would give log(0).
    peak = max(float(np.abs(samples).max()), _MIN_PEAK)
    signal = samples.astype(np.float32) / peak + _DITHER_BELOW_PEAK * np.resize(_DITHER, len(samples))
    frames = sliding_window_view(np.pad(signal, (len(_WINDOW) - HOP) // 2, "reflect"), len(_WINDOW))[::HOP]
    statics = np.concatenate(
        [_compute_statics(frames[at : at + _BLOCK_FRAMES]) for at in range(0, len(frames), _BLOCK_FRAMES)]
    )
    statics = _normalise_mean(statics)
    deltas = _compute_deltas(statics)
    return np.hstack([statics, deltas, _compute_deltas(deltas)])


def _compute_statics(frames: np.ndarray) -> np.ndarray:
    frames = frames - frames.mean(axis=1, keepdims=True)
    spectrum = rfft(frames * _WINDOW, _FFT_SIZE)
    bands = (spectrum.real**2 + spectrum.imag**2) @ _build_filterbank() + 1e-12
    loudness = np.cbrt(bands)
    cepstra = all_pole_cepstra(loudness.astype(np.float64) @ _build_inverse_dct())
    return np.column_stack([cepstra, np.log(bands.sum(axis=1))]).astype(np.float32)


def _normalise_mean(statics: np.ndarray) -> np.ndarray:
    offset = statics.mean(axis=0)
    offset[ENERGY] = max(statics[:, ENERGY].max(), 0.0)  # dither alone stays far below the level of speech
    return statics - offset


def _compute_deltas(values: np.ndarray) -> np.ndarray:
    """The least-squares slope over five frames."""
    padded = values[np.clip(np.arange(-2, len(values) + 2), 0, len(values) - 1)]
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10


@cache
def _build_filterbank() -> np.ndarray:
    """Triangular mel filters, (bins, bands), weighted by the ear's equal-loudness curve."""
    hertz = np.fft.rfftfreq(_FFT_SIZE, 1 / SAMPLE_RATE)
    edges = np.linspace(np.log1p(60 / 700), np.log1p(7600 / 700), _BANDS + 2)
    distance = np.abs(np.log1p(hertz / 700)[:, None] - edges[1:-1]) / (edges[1] - edges[0])
    squared = (700 * np.expm1(edges[1:-1])) ** 2
    equal_loudness = (squared / (squared + 1.6e5)) ** 2 * (squared + 1.44e6) / (squared + 9.61e6)
    return (np.maximum(1 - distance, 0) * equal_loudness).astype(np.float32)


@cache
def _build_inverse_dct() -> np.ndarray:
    """From a power spectrum in bands to its autocorrelation, (bands, ORDER + 1)."""
    return np.cos(np.pi * np.outer(np.arange(_BANDS) + 0.5, np.arange(ORDER + 1)) / _BANDS)


@njit(cache=True, nogil=True)
def all_pole_cepstra(autocorrelations: np.ndarray) -> np.ndarray:
    """Cepstra 1 to n of the all-pole filter that fits each row of n + 1 lags (Levinson-Durbin)."""
    order = autocorrelations.shape[1] - 1
    cepstra = np.zeros((len(autocorrelations), order))
    predictor, before = np.zeros(order), np.zeros(order)
    for frame, lags in enumerate(autocorrelations):
        error = lags[0]
        for n in range(order):
            reflection = lags[n + 1]
            for k in range(n):
                reflection -= predictor[k] * lags[n - k]
                before[k] = predictor[k]
            predictor[n] = reflection = reflection / error
            for k in range(n):
                predictor[k] -= reflection * before[n - 1 - k]
            error *= 1 - reflection**2
        # c[n] = a[n] + sum over k < n of (k / n) c[k] a[n - k], counting from 1
        for n in range(order):
            cepstra[frame, n] = predictor[n]
            for k in range(n):
                cepstra[frame, n] += (k + 1) / (n + 1) * cepstra[frame, k] * predictor[n - 1 - k]
    return cepstra
