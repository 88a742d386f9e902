"""Live audio: raw PCM from a socket, a pipe or the microphone."""

import logging
import queue
import sys
import wave
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np

from entendre.audio.samples import to_mono
from entendre.errors import InputError, require_extra

_MAX_CHANNELS = 8

_log = logging.getLogger(__name__)


class PcmReader:
    """Turns raw little-endian PCM into samples, even where a chunk ends in the middle of a sample."""

    def __init__(self, width: int = 2, channels: int = 1) -> None:
        if width not in (1, 2, 3, 4) or channels not in range(1, _MAX_CHANNELS + 1):
            raise InputError(
                f"PCM has 1 to 4 bytes a sample and 1 to {_MAX_CHANNELS} channels, not {width} and {channels}"
            )
        self._width, self._channels = width, channels
        self._left_over = b""

    def feed(self, chunk: bytes) -> np.ndarray:
        """The mix of the channels."""
        return to_mono(self.feed_channels(chunk).T)

    def feed_channels(self, chunk: bytes) -> np.ndarray:
        """Samples shaped (sample_count, channel_count)."""
        data = self._left_over + chunk
        whole = len(data) - len(data) % (self._width * self._channels)
        self._left_over = data[whole:]
        # Each sample becomes the high bytes of a 32-bit integer. As in WAV, only 8-bit samples are unsigned.
        widened = np.zeros((whole // self._width, 4), np.uint8)
        widened[:, -self._width :] = np.frombuffer(data, np.uint8, whole).reshape(-1, self._width)
        widened[:, -1] ^= 0x80 * (self._width == 1)
        return widened.view("<i4").reshape(-1, self._channels).astype(np.float32) / 2**31


def open_stdin_pcm(rate: int, channel_count: int) -> tuple[int, int, int, Iterator[bytes]]:
    """The rate, sample width, channels and chunks of stdin. A WAV header, as `arecord` writes, states its own."""
    stdin: Any = sys.stdin.buffer
    chunks = iter(lambda: stdin.read1(2**16), b"")
    start = stdin.peek(4)[:4]
    if start in (b"OggS", b"fLaC") or start.startswith(b"ID3"):
        raise InputError("stdin: compressed audio; decode it with `ffmpeg -i FILE -f wav -`, or use `entendre run`")
    if start != b"RIFF":
        return rate, 2, channel_count, chunks
    try:
        with wave.open(stdin) as header:  # reads up to the samples
            return header.getframerate(), header.getsampwidth(), header.getnchannels(), chunks
    except (wave.Error, EOFError) as error:
        raise InputError(f"stdin: not a plain PCM WAV: {str(error) or 'its header is cut short'}") from error


def read_microphone_pcm(rate: int, channel_count: int) -> Iterator[bytes]:
    """Chunks of 16-bit samples."""
    require_extra("serve", "miniaudio")
    import miniaudio

    chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def receive() -> Generator[None, Any, None]:
        while True:
            chunks.put(bytes((yield)))

    receiver = receive()
    next(receiver)
    real = [backend for backend in miniaudio.Backend if backend != miniaudio.Backend.NULL]  # that one invents silence
    try:
        with miniaudio.CaptureDevice(
            nchannels=channel_count, sample_rate=rate, buffersize_msec=32, backends=real
        ) as device:
            device.start(receiver)
            _log.info("Listening; Ctrl-C stops.")
            yield from iter(chunks.get, None)
    except miniaudio.MiniaudioError as error:
        raise InputError("no microphone could be opened; connect one, or pipe 16-bit PCM to stdin") from error
