"""Arrays of samples: conversion to float, channel selection and mixing, DC removal and resampling."""

from collections import deque
from statistics import median
from typing import Any

import numpy as np
import soxr

from entendre.audio import SAMPLE_RATE
from entendre.audio.formats import MAX_CHANNELS, MAX_RATE, MIN_RATE
from entendre.errors import InputError, LimitError

_INVERTED_CORRELATION = -0.5
_DC_FRAME_S, _DC_FRAME_COUNT = 0.1, 5
_MIN_DC_OFFSET = 0.01  # speech alone gives smaller means, and passes through unchanged


def to_channels(samples: Any, channel_count: int = 0) -> np.ndarray:
    """A caller's array as a float32 copy shaped (channel_count, sample_count).

    It holds floats from -1 to 1, or integer PCM, shaped (sample_count,) or with one more axis for the channels.
    `channel_count`, if it is known, tells the axes of a very short array apart.
    """
    array = np.asarray(samples)
    if array.ndim not in (1, 2) or array.dtype.kind not in "fiu":
        raise InputError(f"samples must be numbers in one or two dimensions, not {array.dtype} in shape {array.shape}")
    if array.ndim == 1:
        return to_float_channels(array[None])
    row_count, column_count = array.shape
    is_channels_first = 0 < row_count < column_count and (row_count <= 8 or column_count > MAX_CHANNELS)
    is_channels_first = column_count != channel_count and (is_channels_first or row_count == channel_count > 0)
    if not column_count:
        return np.zeros((row_count if 0 < row_count <= MAX_CHANNELS else 1, 0), np.float32)
    return to_float_channels(array if is_channels_first else array.T)


def to_float_channels(channels: np.ndarray) -> np.ndarray:
    """A float32 copy of PCM shaped (channel_count, sample_count). The caller may then reuse its buffer."""
    if len(channels) > MAX_CHANNELS:
        raise LimitError(f"has {len(channels)} channels; the limit is {MAX_CHANNELS}")
    converted = np.array(channels, np.float32, order="C")
    if channels.dtype.kind == "f":
        if not np.isfinite(converted).all():
            raise InputError("has samples that are NaN or infinite")
        return converted
    bit_count = 16 if channels.itemsize == 8 else 8 * channels.itemsize  # a list of Python ints holds 16-bit PCM
    converted *= 2.0 ** (1 - bit_count)
    return converted - 1 if channels.dtype.kind == "u" else converted


def check_channel(channel: int, channel_count: int) -> None:
    if not 0 <= channel < channel_count:
        raise InputError(f"has no channel {channel}: it has {channel_count}, counted from 0")


def to_mono(channels: np.ndarray, channel: int | None = None) -> np.ndarray:
    """One channel; or by default the mean of all, with inverted ones negated so that they do not cancel."""
    if channel is not None:
        check_channel(channel, len(channels))
        return channels[channel]
    if len(channels) == 1 or not channels.shape[1]:
        return channels[0]
    centred = channels - channels.mean(axis=1, keepdims=True)
    covariance = centred @ centred.T
    deviations = np.sqrt(covariance.diagonal())
    reference = int(np.argmax(deviations >= deviations.max() / 2))  # the first loud channel
    is_inverted = covariance[reference] < _INVERTED_CORRELATION * deviations * deviations[reference]
    return (np.where(is_inverted, -1, 1).astype(np.float32) / len(channels)) @ channels


def match_channel_count(channels: np.ndarray, channel_count: int) -> np.ndarray:
    """Where the number of channels changes midway, each of the original channels gets their mix."""
    return channels if len(channels) == channel_count else np.tile(to_mono(channels), (channel_count, 1))


class Resampler:
    """Brings consecutive blocks to 16 kHz, without a DC offset. The output does not depend on the block sizes.

    Blocks are shaped (sample_count,), or (channel_count, sample_count) if `channel_count` is given.
    """

    def __init__(self, rate: int, channel_count: int | None = None) -> None:
        if not MIN_RATE <= rate <= MAX_RATE:
            raise InputError(f"the sample rate must be from {MIN_RATE} to {MAX_RATE} Hz, not {rate}")
        self._dc_filters = [_DcFilter(rate) for _ in range(channel_count or 1)]
        self._stream = None if rate == SAMPLE_RATE else soxr.ResampleStream(rate, SAMPLE_RATE, channel_count or 1)

    def feed(self, samples: np.ndarray, *, last: bool = False) -> np.ndarray:
        pairs = zip(self._dc_filters, np.atleast_2d(samples), strict=True)
        channels = np.stack([dc_filter.feed(channel, last) for dc_filter, channel in pairs])
        if self._stream is not None:
            channels = self._stream.resample_chunk(np.ascontiguousarray(channels.T), last=last).T
        return np.ascontiguousarray(channels[0] if samples.ndim == 1 else channels)


class _DcFilter:
    """Subtracts from each frame the median of the preceding frames' means. Only the first frame is delayed."""

    def __init__(self, rate: int) -> None:
        self._frame_size = round(_DC_FRAME_S * rate)
        self._means: deque[float] = deque(maxlen=_DC_FRAME_COUNT)
        self._partial_frame = np.zeros(0, np.float32)

    def feed(self, samples: np.ndarray, last: bool) -> np.ndarray:
        returned_count = len(self._partial_frame) if self._means else 0
        samples = np.concatenate([self._partial_frame, samples], dtype=np.float32)
        frame_count = len(samples) // self._frame_size
        self._partial_frame = samples[frame_count * self._frame_size :].copy()
        if not self._means:
            if not frame_count and not (last and len(samples)):
                return samples[:0]
            self._means.append(float(samples[: self._frame_size].mean()))
        means = samples[: frame_count * self._frame_size].reshape(-1, self._frame_size).mean(axis=1).tolist()
        for index in range(frame_count + 1):
            if abs(offset := median(self._means)) > _MIN_DC_OFFSET:
                samples[index * self._frame_size : (index + 1) * self._frame_size] -= offset
            self._means.extend(means[index : index + 1])
        return samples[returned_count:]
