"""Exporting the trained part of a network to ONNX."""

import tempfile
from pathlib import Path

import numpy as np
import torch

from entendre.convert.export import export_onnx
from entendre.errors import EntendreError
from entendre.runtime.onnx import open_network
from entendre.training.neural.config import NetworkConfig
from entendre.training.neural.network import Network, build_network

_TRACED_FRAMES, _CHECKED_FRAMES = 100, 37


def export_network(network: Network, config: NetworkConfig, path: Path) -> None:
    example = torch.zeros(1, _TRACED_FRAMES, config.feature_width)
    export_onnx(network, (example,), path, quantise=config.tuned_layers > 0)


def check_export(config: NetworkConfig) -> None:
    """Export a narrow, untrained network with the same operators, and run it at another sequence length."""
    config = config.model_copy(update={"width": 8, "tuned_layers": min(config.tuned_layers, 1)})
    network = build_network(config)
    with tempfile.TemporaryDirectory() as directory:
        try:
            export_network(network, config, path := Path(directory, "network.onnx"))
            open_network(path).run(None, {"features": np.zeros((1, _CHECKED_FRAMES, config.feature_width), np.float32)})
        except EntendreError:
            raise
        except Exception as error:  # the exporter's and ONNX Runtime's errors share no narrower base
            cause = type(error.__cause__ or error).__name__
            raise EntendreError(
                f"torch {torch.__version__} cannot export the network for {config.base} to ONNX ({cause}), so training "
                "was not started; run: pip install --upgrade torch onnxscript"
            ) from error
