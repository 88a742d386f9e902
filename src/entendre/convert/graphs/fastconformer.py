"""NVIDIA's FastConformer, the encoder of the Parakeet models."""

import math
from typing import Any

import numpy as np

from entendre.convert.graphs.features import WINDOW_LENGTH, add_log_mel, add_standardisation
from entendre.convert.graphs.writer import GraphWriter

_FFT_SIZE, _PREEMPHASIS, _LOG_FLOOR = 512, 0.97, 2**-24


def add_fastconformer(graph: GraphWriter, samples: str) -> str:
    """(1, sample_count) to (1, frame_count, hidden_size)."""
    config = graph.checkpoint.config["encoder_config"]
    delayed = graph.add_node("Pad", graph.add_slice(samples, 1, 0, -1), [0, 1, 0, 0])
    emphasised = graph.add_node("Sub", samples, graph.add_node("Mul", delayed, _PREEMPHASIS))
    filter_shape = config["num_mel_bins"], _FFT_SIZE
    mels = add_log_mel(graph, emphasised, np.hanning(WINDOW_LENGTH), filter_shape, _LOG_FLOOR, "constant")
    hidden = _add_subsampling(graph, add_standardisation(graph, mels, epsilon=1e-5), config)
    positions = _add_relative_positions(graph, hidden, config["hidden_size"])
    for index in range(config["num_hidden_layers"]):
        name = f"encoder.layers.{index}"
        hidden = graph.add_node("Add", hidden, _add_feed_forward(graph, hidden, name, 1, config))
        hidden = graph.add_node("Add", hidden, _add_attention(graph, hidden, positions, name, config))
        hidden = graph.add_node("Add", hidden, _add_convolution_module(graph, hidden, name, config))
        hidden = graph.add_node("Add", hidden, _add_feed_forward(graph, hidden, name, 2, config))
        hidden = graph.add_layer_norm(hidden, f"{name}.norm_out")
    return hidden


def _add_subsampling(graph: GraphWriter, mels: str, config: dict[str, Any]) -> str:
    name, activation = "encoder.subsampling", config.get("subsampler_hidden_act", "relu")
    strides, pads = [config["subsampling_conv_stride"]] * 2, [(config["subsampling_conv_kernel_size"] - 1) // 2] * 4
    hidden = graph.add_convolution(
        graph.add_node("Unsqueeze", mels, [1]), f"{name}.layers.0", strides=strides, pads=pads
    )
    hidden, group = graph.add_activation(hidden, activation), config["subsampling_conv_channels"]
    for stage in range(1, int(math.log2(config["subsampling_factor"]))):
        hidden = graph.add_convolution(
            hidden, f"{name}.layers.{3 * stage - 1}", strides=strides, pads=pads, group=group
        )
        hidden = graph.add_activation(graph.add_convolution(hidden, f"{name}.layers.{3 * stage}"), activation)
    hidden = graph.add_node("Reshape", graph.add_transpose(hidden, 0, 2, 1, 3), [0, 0, -1])
    return graph.add_linear(hidden, f"{name}.linear", math.sqrt(config["hidden_size"]) if config["scale_input"] else 1)


def _add_relative_positions(graph: GraphWriter, hidden: str, width: int) -> str:
    """Sinusoids of the offsets frame_count - 1 down to 1 - frame_count, (1, 2 * frame_count - 1, width)."""
    frame_count = graph.add_node("CastLike", graph.add_node("Gather", graph.add_node("Shape", hidden), 1), hidden)
    offsets = graph.add_node("Range", graph.add_node("Sub", frame_count, 1.0), graph.add_node("Neg", frame_count), -1.0)
    frequencies = 10_000.0 ** (-np.arange(0, width, 2)[:, None] / width)
    angles = graph.add_node("Mul", graph.add_node("Reshape", offsets, [-1, 1, 1]), frequencies)
    sinusoids = graph.add_node("Concat", graph.add_node("Sin", angles), graph.add_node("Cos", angles), axis=2)
    return graph.add_node("Reshape", sinusoids, [1, -1, width])


def _add_feed_forward(graph: GraphWriter, hidden: str, layer: str, number: int, config: dict[str, Any]) -> str:
    name = f"{layer}.feed_forward{number}"
    hidden = graph.add_linear(graph.add_layer_norm(hidden, f"{layer}.norm_feed_forward{number}"), f"{name}.linear1")
    return graph.add_linear(graph.add_activation(hidden, config["hidden_act"]), f"{name}.linear2", 0.5)


def _add_attention(graph: GraphWriter, hidden: str, positions: str, layer: str, config: dict[str, Any]) -> str:
    """Transformer-XL attention: a content term, plus a position term under the relative shift."""
    name, head_count = f"{layer}.self_attn", config["num_attention_heads"]
    scale = (config["hidden_size"] / head_count) ** -0.5
    hidden = graph.add_layer_norm(hidden, f"{layer}.norm_self_att")
    queries = graph.add_head_split(graph.add_linear(hidden, f"{name}.q_proj"), head_count)

    def add_term(source: str, projection: str, bias: str) -> str:
        keys = graph.add_head_split(graph.add_linear(source, f"{name}.{projection}", scale), head_count, True)
        biased = graph.add_node("Add", queries, graph.checkpoint.read_tensor(f"{name}.{bias}")[:, None])
        return graph.add_node("MatMul", biased, keys)

    content_term, position_term = add_term(hidden, "k_proj", "bias_u"), add_term(positions, "relative_k_proj", "bias_v")
    frame_count = graph.add_node("Shape", hidden, start=1, end=2)
    shifted = graph.add_node("Reshape", graph.add_node("Pad", position_term, [0, 0, 0, 1, 0, 0, 0, 0]), [0, 0, -1])
    shifted = graph.add_node("Slice", shifted, frame_count, [2**62], [2])
    shifted = graph.add_node("Reshape", shifted, graph.add_node("Shape", position_term))
    shifted = graph.add_node("Slice", shifted, [0], frame_count, [3])
    weights = graph.add_node("Softmax", graph.add_node("Add", content_term, shifted))
    values = graph.add_head_split(graph.add_linear(hidden, f"{name}.v_proj"), head_count)
    return graph.add_linear(graph.add_head_merge(weights, values), f"{name}.o_proj")


def _add_convolution_module(graph: GraphWriter, hidden: str, layer: str, config: dict[str, Any]) -> str:
    name, width, checkpoint = f"{layer}.conv", config["hidden_size"], graph.checkpoint
    hidden = graph.add_linear(graph.add_layer_norm(hidden, f"{layer}.norm_conv"), f"{name}.pointwise_conv1")
    # Two-dimensional, the only depthwise convolution that ONNX Runtime has a kernel for. The batch norm is folded in.
    hidden = graph.add_node("Unsqueeze", graph.add_transpose(graph.add_glu(hidden, width), 0, 2, 1), [2])
    gain, shift, mean, variance = (
        checkpoint.read_tensor(f"{name}.norm.{field}") for field in ("weight", "bias", "running_mean", "running_var")
    )
    gain = gain / np.sqrt(variance + 1e-5)
    if checkpoint.has_tensor(f"{name}.depthwise_conv.bias"):
        mean = mean - checkpoint.read_tensor(f"{name}.depthwise_conv.bias")
    weight = (checkpoint.read_tensor(f"{name}.depthwise_conv.weight") * gain[:, None, None])[:, :, None]
    hidden = graph.add_node(
        "Conv", hidden, weight, shift - mean * gain, pads=[0, weight.shape[-1] // 2] * 2, group=width
    )
    hidden = graph.add_transpose(graph.add_node("Squeeze", hidden, [2]), 0, 2, 1)
    return graph.add_linear(graph.add_activation(hidden, config["hidden_act"]), f"{name}.pointwise_conv2")
