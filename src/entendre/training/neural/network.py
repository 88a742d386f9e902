"""Making the two parts of a network from its `NetworkConfig`."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock
from torch import nn

from entendre.audio import SAMPLE_RATE
from entendre.convert.download import download
from entendre.io.files import get_cache_directory
from entendre.runtime.progress import working
from entendre.training.digests import digest
from entendre.training.neural.config import NetworkConfig
from entendre.training.neural.deepspeech import DeepSpeech, LogSpectrogram
from entendre.training.neural.device import disable_cudnn_attention
from entendre.training.neural.head import EncoderHead

Network = EncoderHead | DeepSpeech

_MIN_SAMPLES = SAMPLE_RATE // 5  # the convolutions need a few frames
_CONVERSION = 1  # raise it when a frozen part changes, so that caches are made again


def export_frozen_encoder(network_config: NetworkConfig) -> Path:
    """The ONNX file that turns samples into features, converted once and cached."""
    count = network_config.layers - network_config.tuned_layers
    weights = [] if network_config.from_scratch else sorted(download(network_config.base).glob("*.safetensors"))
    version = digest(_CONVERSION, count, [(str(file), file.stat().st_mtime_ns) for file in weights])
    path = get_cache_directory("encoders") / f"{Path(network_config.base).name}-{count}-{version[:12]}.onnx"
    with FileLock(f"{path}.lock"):
        if not path.exists():
            with working(f"Converting {network_config.base} to ONNX; this happens once"):
                _convert(network_config, path)
    return path


def _convert(network_config: NetworkConfig, path: Path) -> None:
    from entendre.convert.export import export_onnx

    example = torch.zeros(1, 2 * SAMPLE_RATE)
    export_onnx(_build_frozen_encoder(network_config), (example,), path, quantise=not network_config.from_scratch)


def _build_frozen_encoder(network_config: NetworkConfig) -> nn.Module:
    if network_config.from_scratch:
        return LogSpectrogram()
    from entendre.convert.encoders import load_encoder

    encoder = load_encoder(download(network_config.base), network_config.layers - network_config.tuned_layers)
    return nn.Sequential(encoder.stem, *encoder.layers)


class TorchEncoder:
    """The frozen encoder as a float32 torch module, which a GPU can run."""

    def __init__(self, network_config: NetworkConfig, device: torch.device) -> None:
        self._network_config, self._device = network_config, device

    @contextmanager
    def open(self) -> Iterator[Callable[[np.ndarray], np.ndarray]]:
        """Yield a thread-safe function from samples to (frames, width). The weights are on the device meanwhile."""
        module = _build_frozen_encoder(self._network_config).to(self._device).eval()
        lock = threading.Lock()  # threads that launch kernels together only contend for the GIL

        def encode(samples: np.ndarray) -> np.ndarray:
            padded = np.pad(samples, (0, max(_MIN_SAMPLES - len(samples), 0)))
            with lock, torch.inference_mode():
                return module(torch.from_numpy(padded).to(self._device)[None])[0].cpu().numpy()

        # Every clip has its own length, and cuDNN would plan its convolutions again for each.
        with disable_cudnn_attention(), torch.backends.cudnn.flags(enabled=False):
            yield encode


def build_network(network_config: NetworkConfig) -> Network:
    """The torch module that turns features into scores, before any training here."""
    shape = network_config.width, network_config.feature_width, network_config.feature_s, len(network_config.units)
    if network_config.from_scratch:
        return DeepSpeech(network_config.channels, *shape)
    if not network_config.tuned_layers:
        return EncoderHead([], *shape)
    from entendre.convert.encoders import load_encoder

    layers = load_encoder(download(network_config.base), network_config.layers).layers
    return EncoderHead(layers[-network_config.tuned_layers :], *shape)
