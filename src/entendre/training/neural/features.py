"""The frozen part's features, computed once and kept on disk under the content of the audio and of the network."""

import logging
import shutil
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from pathlib import Path

import numpy as np
import soxr

from entendre.acoustic.ctc import run_networks
from entendre.audio import SAMPLE_RATE
from entendre.audio.noise import add_noise
from entendre.audio.segment import trim_silence
from entendre.errors import EntendreError
from entendre.io.cache import remove_unused_entries, renew_entry
from entendre.io.files import get_cache_directory
from entendre.io.outputs import write_atomically
from entendre.runtime.onnx import open_network
from entendre.runtime.progress import track
from entendre.training.digests import audio_digest, file_digest
from entendre.training.neural.network import TorchEncoder
from entendre.training.neural.prefetch import prefetch
from entendre.training.trainer import Example

SPEEDS = (1.0, 0.9, 1.1)  # the original, then copies that may also gain noise
_NOISY_SHARE, _SNR_DB = 0.5, (10, 30)
_MIN_FREE_BYTES = 2**28

_log = logging.getLogger(__name__)


class FeatureCache:
    """Files of float16 (frames, width)."""

    def __init__(
        self, network: Path, threads: int, directory: Path | None = None, gpu_encoder: TorchEncoder | None = None
    ) -> None:
        """`gpu_encoder` runs in place of the int8 `network`. Its features differ slightly, and are cached apart."""
        self._network, self._threads, self._gpu_encoder = network, threads, gpu_encoder
        key = file_digest(network) + "-float" * (gpu_encoder is not None)
        self._directory = (directory or get_cache_directory("features")) / key
        remove_unused_entries(self._directory.parent, "*/*.npy")

    def files(self, examples: Sequence[Example], speed: float = 1.0) -> list[Path]:
        """Each example's file, after computing those that are missing."""
        paths = [self._directory / f"{audio_digest(example)}-{speed}.npy" for example in examples]
        if missing := {path: example for path, example in zip(paths, examples, strict=True) if not renew_entry(path)}:
            self._compute_features(missing, speed)
        return paths

    def _compute_features(self, missing: dict[Path, Example], speed: float) -> None:
        description = f"Encoding {len(missing):,} utterances" + f" at speed {speed}" * (speed != 1)
        _log.info(description)
        self._directory.mkdir(parents=True, exist_ok=True)

        def write_features(path: Path) -> None:
            if shutil.disk_usage(self._directory).free < _MIN_FREE_BYTES:
                raise EntendreError(f"{self._directory}: the disk is full; make room, or set ENTENDRE_CACHE to another")
            samples = missing[path].samples()
            if speech := trim_silence(samples):  # as at inference
                samples = speech.samples
            if speed != 1:
                samples = _perturb_samples(samples, speed, np.random.default_rng(list(path.name.encode())))
            features = encode(samples)
            with write_atomically(path) as draft:
                np.save(draft, features.clip(-6e4, 6e4).astype(np.float16))

        with self._open_encoder() as encode, closing(prefetch(write_features, missing, self._threads)) as results:
            for _ in track(results, description, len(missing)):
                pass

    def _open_encoder(self) -> AbstractContextManager[Callable[[np.ndarray], np.ndarray]]:
        if self._gpu_encoder:
            return self._gpu_encoder.open()
        # One thread for each clip keeps the cores busier than all the threads on one short clip.
        return nullcontext(partial(run_networks, [open_network(self._network, threads=1)]))


def _perturb_samples(samples: np.ndarray, speed: float, rng: np.random.Generator) -> np.ndarray:
    samples = soxr.resample(samples, SAMPLE_RATE * speed, SAMPLE_RATE)
    if rng.random() >= _NOISY_SHARE:
        return samples
    white = np.fft.rfft(rng.standard_normal(2 * SAMPLE_RATE))
    coloured = np.fft.irfft(white / np.arange(100, 100 + len(white)) ** rng.random())  # from white to brown
    return add_noise(samples, coloured, rng.uniform(*_SNR_DB), rng)
