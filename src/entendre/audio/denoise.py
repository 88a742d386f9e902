"""Taking steady noise out of a clip by spectral subtraction."""

import numpy as np

_WINDOW, _HOP = 512, 128
_QUIET_SHARE = 0.25  # of the frames, which in any one band are taken to hold noise alone
_LEAST_GAIN = 0.1  # in power; cutting deeper damages the speech more than the noise does
_CLEAN_DB = 35.0  # from the noise up to the loudest frame


def denoised(samples: np.ndarray) -> np.ndarray | None:
    """The samples with less noise, or None if they have too little to matter."""
    window = np.hanning(_WINDOW + 1)[:-1]
    padded = np.pad(samples, (_WINDOW, _WINDOW + -len(samples) % _HOP))
    spectra = np.fft.rfft(np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[::_HOP] * window)
    power = np.abs(spectra) ** 2
    # The power of noise in a band is exponentially distributed, so a quantile gives its mean.
    noise = np.quantile(power, _QUIET_SHARE, axis=0) / -np.log(1 - _QUIET_SHARE)
    if power.sum(axis=1).max() >= noise.sum() * 10 ** (_CLEAN_DB / 10):
        return None
    smooth = np.lib.stride_tricks.sliding_window_view(np.pad(power, ((2, 2), (1, 1)), "edge"), (5, 3)).mean(axis=(2, 3))
    frames = np.fft.irfft(spectra * np.sqrt(np.clip(1 - noise / (smooth + 1e-20), _LEAST_GAIN, 1))) * window
    output = np.zeros(len(padded))
    for index, frame in enumerate(frames):
        output[index * _HOP : index * _HOP + _WINDOW] += frame
    return (output[_WINDOW : _WINDOW + len(samples)] * _HOP / np.square(window).sum()).astype(np.float32)
