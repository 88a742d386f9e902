"""Which channels of a recording carry the same sound, and one mono signal for each such group.

Blocks are 16 kHz samples shaped (channel_count, sample_count). No output depends on the block sizes.
"""

from collections.abc import Sequence

import numpy as np

from entendre.audio.samples import to_mono

ChannelGroup = tuple[int, ...]

_ANALYSIS_FRAME_SIZE = 2048  # resolves the harmonics of a voice, and outlasts the delay between two microphones
_MIN_BIN = 12  # 94 Hz; below is hum
# Two microphones in one room score over 0.65; two speakers under 0.5, even with crosstalk at -12 dB.
_SAME_SOUND_CORRELATION = 0.55
_GATE_FRAME_SIZE, _MAX_CROSSTALK_LAG = 1024, 160
_CROSSTALK_CORRELATION = 0.7
_MAX_CROSSTALK_ENERGY_RATIO = 0.25


class _Framer:
    def __init__(self, frame_size: int) -> None:
        self._frame_size = frame_size
        self.remainder: np.ndarray | None = None

    def feed(self, block: np.ndarray) -> np.ndarray:
        """The frames that `block` completes, shaped (channel_count, frame_count, frame_size)."""
        samples = block if self.remainder is None else np.concatenate([self.remainder, block], axis=1)
        frame_count = samples.shape[1] // self._frame_size
        self.remainder = samples[:, frame_count * self._frame_size :]
        return samples[:, : frame_count * self._frame_size].reshape(len(samples), frame_count, self._frame_size)


class ChannelAnalyser:
    """Correlates the channels' magnitude spectrograms, which ignores polarity, gain and small delays."""

    def __init__(self, channel_count: int) -> None:
        self._framer = _Framer(_ANALYSIS_FRAME_SIZE)
        self._frame_count = 0
        self._sums = np.zeros((channel_count, _ANALYSIS_FRAME_SIZE // 2 + 1 - _MIN_BIN))
        self._products = np.zeros((channel_count, channel_count))

    def feed(self, block: np.ndarray) -> None:
        frames = self._framer.feed(block)
        magnitudes = np.abs(np.fft.rfft(frames * np.hanning(_ANALYSIS_FRAME_SIZE)))[..., _MIN_BIN:]
        self._frame_count += frames.shape[1]
        self._sums += magnitudes.sum(axis=1)
        self._products += np.tensordot(magnitudes, magnitudes, ((1, 2), (1, 2)))

    def get_groups(self, max_level_difference_db: float = np.inf) -> list[ChannelGroup]:
        """The channels, grouped by their sound. Those further apart in level than the given limit stay apart."""
        if self._frame_count < 2:
            return [tuple(range(len(self._products)))]
        # Without each bin's mean over time, stationary noise and the shared spectrum of all speech do not count.
        covariance = self._products - self._sums @ self._sums.T / self._frame_count
        variances = np.maximum(covariance.diagonal(), 1e-20)
        levels_db = 10 * np.log10(variances)
        is_same_sound = covariance > _SAME_SOUND_CORRELATION * np.sqrt(np.outer(variances, variances))
        is_same_sound &= np.abs(levels_db - levels_db[:, None]) <= max_level_difference_db
        groups: list[list[int]] = []
        for channel in range(len(covariance)):
            if group := next((group for group in groups if is_same_sound[channel, group].any()), None):
                group.append(channel)
            else:
                groups.append([channel])
        return [tuple(group) for group in groups]


class GroupExtractor:
    """Mixes one group of channels, and mutes the frames that are only a faint copy of another group."""

    def __init__(self, groups: Sequence[ChannelGroup], group: ChannelGroup) -> None:
        self._group = list(group)
        self._other_channels = [other[0] for other in groups if other != group]
        self._framer = _Framer(_GATE_FRAME_SIZE)

    def feed(self, block: np.ndarray, *, last: bool = False) -> np.ndarray:
        mixed = to_mono(block[self._group])
        if not self._other_channels:
            return mixed
        frames = self._framer.feed(np.concatenate([mixed[None], block[self._other_channels]]))
        samples = np.where(_detect_crosstalk(frames)[:, None], np.float32(0), frames[0]).ravel()
        return np.concatenate([samples, self._framer.remainder[0]]) if last else samples  # type: ignore[index]


def _detect_crosstalk(frames: np.ndarray) -> np.ndarray:
    """For each frame of the first channel, whether it is a delayed and attenuated copy of another channel."""
    energies = np.square(frames).sum(axis=2)
    spectra = np.fft.rfft(frames, 2 * _GATE_FRAME_SIZE)
    correlations = np.fft.irfft(spectra[0] * spectra[1:].conj())[..., :_MAX_CROSSTALK_LAG]
    is_copy = np.abs(correlations).max(axis=2) > _CROSSTALK_CORRELATION * np.sqrt(energies[0] * energies[1:])
    return np.any(is_copy & (energies[0] < _MAX_CROSSTALK_ENERGY_RATIO * energies[1:]), axis=0)
