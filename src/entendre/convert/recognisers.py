"""Converting a pretrained recogniser of a known family to the files and settings of an acoustic model."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import safetensors.numpy

from entendre.acoustic.ctc import CtcSettings
from entendre.acoustic.transducer import TransducerSettings
from entendre.acoustic.whisper import WhisperSettings
from entendre.audio import SAMPLE_RATE
from entendre.convert.checkpoint import Checkpoint
from entendre.convert.download import check_free_space
from entendre.convert.graphs.fastconformer import add_fastconformer
from entendre.convert.graphs.features import HOP_LENGTH
from entendre.convert.graphs.wav2vec2 import add_wav2vec2
from entendre.convert.graphs.writer import GraphWriter, open_graph_writer
from entendre.convert.whisper import convert_whisper
from entendre.errors import InputError

RecogniserSettings = CtcSettings | TransducerSettings | WhisperSettings

_ENCODER_FILE, _TRANSDUCER_FILE = "encoder.onnx", "transducer.safetensors"
_BYTES_PER_PARAMETER = 1.4  # int8, with a margin for the layers that stay in floating point


def convert_recogniser(source: Path, name: str, output_directory: Path) -> RecogniserSettings:
    """Write the model in `source`, a transformers directory, into `output_directory`."""
    checkpoint = Checkpoint(source)
    family = checkpoint.config.get("model_type")
    if family not in _CONVERTERS:
        raise InputError(
            f"{name}: a {family} model cannot be built on; use Parakeet, Whisper or wav2vec2, or `entendre train`"
        )
    required_bytes = round(_BYTES_PER_PARAMETER * checkpoint.parameter_count)
    check_free_space(output_directory, required_bytes, f"converting {name}", "ENTENDRE_CACHE")
    try:
        return _CONVERTERS[family](checkpoint, output_directory)
    except KeyError as error:
        raise InputError(f"{name}: its configuration or tokenizer lacks the key {error}") from error


def _convert_parakeet_ctc(checkpoint: Checkpoint, directory: Path) -> CtcSettings:
    return _convert_ctc(checkpoint, directory, add_fastconformer, "ctc_head", _get_parakeet_frame_s(checkpoint))


def _convert_wav2vec2(checkpoint: Checkpoint, directory: Path) -> CtcSettings:
    frame_s = math.prod(checkpoint.config["conv_stride"]) / SAMPLE_RATE
    return _convert_ctc(checkpoint, directory, add_wav2vec2, "lm_head", frame_s)


def _convert_ctc(
    checkpoint: Checkpoint, directory: Path, add_encoder: Callable[[GraphWriter, str], str], head: str, frame_s: float
) -> CtcSettings:
    units = [piece and piece.lower() for piece in checkpoint.read_pieces()]
    with open_graph_writer(directory / _ENCODER_FILE, checkpoint) as graph:
        hidden = add_encoder(graph, graph.add_input("samples", [1, "sample_count"]))
        graph.add_outputs({"log_probs": graph.add_node("LogSoftmax", graph.add_linear(hidden, head))})
    return CtcSettings(networks=[_ENCODER_FILE], frame_s=frame_s, units=units, blank=checkpoint.config["pad_token_id"])


def _convert_parakeet_tdt(checkpoint: Checkpoint, directory: Path) -> TransducerSettings:
    settings = TransducerSettings(
        network=_ENCODER_FILE,
        weights=_TRANSDUCER_FILE,
        frame_s=_get_parakeet_frame_s(checkpoint),
        pieces=checkpoint.read_pieces(),
        blank=checkpoint.config["blank_token_id"],
        durations=checkpoint.config["durations"],
    )
    with open_graph_writer(directory / _ENCODER_FILE, checkpoint) as graph:
        hidden = add_fastconformer(graph, graph.add_input("samples", [1, "sample_count"]))
        graph.add_outputs({"frames": graph.add_linear(hidden, "encoder_projector")})
    weights = {
        name.partition(".")[2]: checkpoint.read_tensor(name).astype(np.float16)
        for name in checkpoint.tensor_names
        if name.startswith(("decoder.", "joint."))
    }
    (directory / _TRANSDUCER_FILE).write_bytes(safetensors.numpy.save(weights))
    return settings


def _get_parakeet_frame_s(checkpoint: Checkpoint) -> float:
    return checkpoint.config["encoder_config"]["subsampling_factor"] * HOP_LENGTH / SAMPLE_RATE


_CONVERTERS: dict[str, Callable[[Checkpoint, Path], RecogniserSettings]] = {
    "parakeet_ctc": _convert_parakeet_ctc,
    "parakeet_tdt": _convert_parakeet_tdt,
    "wav2vec2": _convert_wav2vec2,
    "whisper": convert_whisper,
}
