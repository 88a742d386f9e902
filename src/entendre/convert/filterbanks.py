"""The constant matrices of a log-mel front end."""

import numpy as np

from entendre.audio import SAMPLE_RATE

_LINEAR_MEL_COUNT, _LOG_STEP = 15.0, np.log(6.4) / 27  # Slaney's scale is linear below 1 kHz, and logarithmic above


def build_dft_basis(window: np.ndarray, fft_size: int) -> np.ndarray:
    """Convolution weights, (2 * bin_count, 1, window length): the real parts of the spectrum, then the imaginary."""
    angles = 2 * np.pi * np.outer(np.arange(fft_size // 2 + 1), np.arange(len(window))) / fft_size
    return (np.concatenate([np.cos(angles), np.sin(angles)]) * window).astype(np.float32)[:, None]


def build_mel_filters(mel_count: int, fft_size: int) -> np.ndarray:
    """Slaney's area-normalised triangular filters, (bin_count, mel_count)."""
    mels = np.linspace(0, _LINEAR_MEL_COUNT + np.log(SAMPLE_RATE / 2000) / _LOG_STEP, mel_count + 2)
    edges_hz = 1000 * np.where(
        mels < _LINEAR_MEL_COUNT, mels / _LINEAR_MEL_COUNT, np.exp(_LOG_STEP * (mels - _LINEAR_MEL_COUNT))
    )
    bins_hz = np.fft.rfftfreq(fft_size, 1 / SAMPLE_RATE)
    triangles = [np.interp(bins_hz, edges_hz[index : index + 3], [0, 1, 0]) for index in range(mel_count)]
    return (np.transpose(triangles) * 2 / (edges_hz[2:] - edges_hz[:-2])).astype(np.float32)
