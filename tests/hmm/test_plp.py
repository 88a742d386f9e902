import numpy as np
import pytest
from scipy.linalg import solve_toeplitz

from entendre.acoustic.hmm.plp import ENERGY, STATICS, all_pole_cepstra, plp


def noise(seconds: float) -> np.ndarray:
    return 0.1 * np.random.default_rng(0).standard_normal(round(16000 * seconds), np.float32)


def test_cepstra_are_those_of_the_all_pole_spectrum():
    signal = np.convolve(noise(0.1), [1, 0.8, -0.3, 0.2])
    lags = np.array([signal[lag:] @ signal[: len(signal) - lag] for lag in range(13)])
    inverse_filter = np.r_[1, -solve_toeplitz(lags[:-1], lags[1:])]
    log_spectrum = -np.log(np.abs(np.fft.rfft(inverse_filter, 4096)) ** 2)
    np.testing.assert_allclose(all_pole_cepstra(lags[None])[0], np.fft.irfft(log_spectrum)[1:13], atol=1e-8)


@pytest.mark.parametrize("samples", [0, 159, 160, 401, 16000, 330_000])
def test_digital_silence_of_any_length_gives_39_finite_features_every_10_ms(samples):
    features = plp(np.zeros(samples, np.float32))
    assert features.shape == (samples // 160, 39)
    assert np.isfinite(features).all()
    assert (features[:, ENERGY] < -5).all()


def test_gain_changes_nothing():
    np.testing.assert_allclose(plp(noise(1)), plp(noise(1) / 20), atol=1e-3)


def test_a_click_is_loudest_in_the_frame_that_holds_it():
    samples = np.zeros(16000, np.float32)
    samples[50 * 160 + 80] = 1
    assert plp(samples)[:, ENERGY].argmax() == 50


def test_derivatives_follow_a_steady_rise_in_energy():
    time = np.arange(16000) / 16000
    features = plp((np.sin(2 * np.pi * 1000 * time) * np.exp(2 * time - 2)).astype(np.float32))[10:-10]
    np.testing.assert_allclose(features[:, STATICS + ENERGY], 0.04, atol=1e-3)
    np.testing.assert_allclose(features[:, 2 * STATICS + ENERGY], 0, atol=1e-3)
