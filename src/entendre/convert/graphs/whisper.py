"""Whisper's encoder, without the padding to 30 s, and its decoder with a key-value cache.

Whisper puts much of its attention on the padding, and fails without it. So the keys and values of the padding are
computed once, at conversion, and each attention layer reads a sample of them as constants.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from entendre.acoustic.whisper import PADDING_STRIDE
from entendre.convert.graphs.features import WINDOW_LENGTH, add_log_mel
from entendre.convert.graphs.writer import GraphWriter

_DYNAMIC_RANGE = 8 * math.log(10)  # of the log-mel features: 80 dB


def add_encoder(graph: GraphWriter, padding: Mapping[str, np.ndarray] | None) -> dict[str, str]:
    """Return the keys and values of every attention layer that reads the audio, by the layer's name.

    Keys are (1, head_count, head_width, frame_count), and values (1, head_count, frame_count, head_width). Those in
    `padding` have the same names and layout, and are appended to them.
    """
    config, memories = graph.checkpoint.config, {}

    def add_memory(hidden: str, name: str) -> tuple[str, str]:
        for kind, value, axis in zip(("keys", "values"), _add_keys_values(graph, hidden, name), (3, 2), strict=True):
            key = f"{name}.{kind}"
            memories[key] = graph.add_node("Concat", value, padding[key], axis=axis) if padding else value
        return memories[f"{name}.keys"], memories[f"{name}.values"]

    hidden = _add_stem(graph, graph.add_input("samples", [1, "sample_count"]))
    bias = graph.add_node("ConstantOfShape", graph.add_node("Shape", hidden, start=1, end=2))
    if padding:
        padding_bias = np.full(padding["model.encoder.layers.0.self_attn.keys"].shape[3], math.log(PADDING_STRIDE))
        bias = graph.add_node("Concat", bias, padding_bias, axis=0)
    for index in range(config["encoder_layers"]):
        name = f"model.encoder.layers.{index}"
        normalised = graph.add_layer_norm(hidden, f"{name}.self_attn_layer_norm")
        memory = add_memory(normalised, f"{name}.self_attn")
        attended, _ = _add_attention(graph, normalised, memory, bias, f"{name}.self_attn")
        hidden = _add_feed_forward(graph, graph.add_node("Add", hidden, attended), name)
    hidden = graph.add_layer_norm(hidden, "model.encoder.layer_norm")
    for index in range(config["decoder_layers"]):
        add_memory(hidden, f"model.decoder.layers.{index}.encoder_attn")
    return memories | {"audio_bias": bias}


def add_decoder(graph: GraphWriter, alignment_heads: Sequence[Sequence[int]]) -> None:
    """Outputs: the logits after the last token, the new cache, and the mean attention of the `alignment_heads`."""
    checkpoint = graph.checkpoint
    tokens = graph.add_input("tokens", ["batch", "token_count"], np.int64)
    positions = graph.add_input("positions", ["token_count"], np.int64)
    causal_bias = graph.add_input("causal_bias", ["token_count", "total_count"])
    audio_bias = graph.add_input("audio_bias", ["frame_count"])
    embeddings = checkpoint.read_tensor("model.decoder.embed_tokens.weight").astype(np.float16)
    hidden = graph.add_node("Gather", checkpoint.read_tensor("model.decoder.embed_positions.weight"), positions)
    hidden = graph.add_node(
        "Add", graph.add_node("CastLike", graph.add_node("Gather", embeddings, tokens), hidden), hidden
    )
    cache, alignments = {}, []
    for index in range(checkpoint.config["decoder_layers"]):
        name = f"model.decoder.layers.{index}"
        normalised = graph.add_layer_norm(hidden, f"{name}.self_attn_layer_norm")
        keys, values = _add_keys_values(graph, normalised, f"{name}.self_attn")
        past_keys, past_values = _add_memory_inputs(graph, f"{name}.self_attn")
        keys = cache[f"next.{past_keys}"] = graph.add_node("Concat", past_keys, keys, axis=3)
        values = cache[f"next.{past_values}"] = graph.add_node("Concat", past_values, values, axis=2)
        attended, _ = _add_attention(graph, normalised, (keys, values), causal_bias, f"{name}.self_attn")
        hidden = graph.add_node("Add", hidden, attended)
        normalised = graph.add_layer_norm(hidden, f"{name}.encoder_attn_layer_norm")
        memory = _add_memory_inputs(graph, f"{name}.encoder_attn")
        attended, weights = _add_attention(graph, normalised, memory, audio_bias, f"{name}.encoder_attn")
        if heads := [head for layer, head in alignment_heads if layer == index]:
            alignments.append(graph.add_node("Gather", weights, heads, axis=1))
        hidden = _add_feed_forward(graph, graph.add_node("Add", hidden, attended), name)
    hidden = graph.add_layer_norm(graph.add_node("Gather", hidden, -1, axis=1), "model.decoder.layer_norm")
    alignment = graph.add_node("ReduceMean", graph.add_node("Concat", *alignments, axis=1), [1], keepdims=0)
    graph.add_outputs(
        {"logits": graph.add_linear(hidden, "model.decoder.embed_tokens"), "alignment": alignment} | cache
    )


def _add_stem(graph: GraphWriter, samples: str) -> str:
    window, mel_count = np.hanning(WINDOW_LENGTH + 1)[:-1], graph.checkpoint.config["num_mel_bins"]
    mels = add_log_mel(graph, samples, window, (mel_count, WINDOW_LENGTH), 1e-10, "reflect")
    mels = graph.add_node("Max", mels, graph.add_node("Sub", graph.add_node("ReduceMax", mels), _DYNAMIC_RANGE))
    hidden = graph.add_transpose(graph.add_node("Add", graph.add_node("Div", mels, 4 * math.log(10)), 1.0), 0, 2, 1)
    for name, stride in (("conv1", 1), ("conv2", 2)):
        hidden = graph.add_convolution(hidden, f"model.encoder.{name}", pads=[1, 1], strides=[stride])
        hidden = graph.add_node("Gelu", hidden)
    positions = graph.checkpoint.read_tensor("model.encoder.embed_positions.weight")
    frame_count = graph.add_node("Gather", graph.add_node("Shape", hidden), 2)
    indices = graph.add_node("Mod", graph.add_node("Range", 0, frame_count, 1), len(positions))
    return graph.add_node("Add", graph.add_transpose(hidden, 0, 2, 1), graph.add_node("Gather", positions, indices))


def _add_memory_inputs(graph: GraphWriter, name: str) -> tuple[str, str]:
    config = graph.checkpoint.config
    head_count = config["decoder_attention_heads"]
    head_width = config["d_model"] // head_count
    keys = graph.add_input(f"{name}.keys", [f"{name}.batch", head_count, head_width, f"{name}.length"])
    return keys, graph.add_input(f"{name}.values", [f"{name}.batch", head_count, f"{name}.length", head_width])


def _get_head_count(graph: GraphWriter, name: str) -> int:
    return graph.checkpoint.config[f"{name.split('.')[1]}_attention_heads"]


def _add_keys_values(graph: GraphWriter, hidden: str, name: str) -> tuple[str, str]:
    head_count = _get_head_count(graph, name)
    keys = graph.add_head_split(graph.add_linear(hidden, f"{name}.k_proj"), head_count, transposed=True)
    return keys, graph.add_head_split(graph.add_linear(hidden, f"{name}.v_proj"), head_count)


def _add_attention(graph: GraphWriter, hidden: str, memory: tuple[str, str], bias: str, name: str) -> tuple[str, str]:
    """Return the layer's output and its attention weights."""
    head_count, (keys, values) = _get_head_count(graph, name), memory
    scale = (graph.checkpoint.config["d_model"] / head_count) ** -0.5
    queries = graph.add_head_split(graph.add_linear(hidden, f"{name}.q_proj", scale), head_count)
    weights = graph.add_node("Softmax", graph.add_node("Add", graph.add_node("MatMul", queries, keys), bias))
    return graph.add_linear(graph.add_head_merge(weights, values), f"{name}.out_proj"), weights


def _add_feed_forward(graph: GraphWriter, hidden: str, name: str) -> str:
    expanded = graph.add_linear(graph.add_layer_norm(hidden, f"{name}.final_layer_norm"), f"{name}.fc1")
    return graph.add_node("Add", hidden, graph.add_linear(graph.add_node("Gelu", expanded), f"{name}.fc2"))
