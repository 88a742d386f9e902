"""The wav2vec 2.0 encoder, with layer norms before or after each block."""

from typing import Any

import numpy as np

from entendre.convert.graphs.features import add_standardisation
from entendre.convert.graphs.writer import GraphWriter
from entendre.errors import InputError


def add_wav2vec2(graph: GraphWriter, samples: str) -> str:
    """(1, sample_count) to (1, frame_count, hidden_size)."""
    checkpoint, config = graph.checkpoint, graph.checkpoint.config
    if config.get("add_adapter"):
        raise InputError(f"{checkpoint.directory}: wav2vec2 models with add_adapter=true are not supported as a base")
    extractor = checkpoint.read_json("processor_config.json", optional=True).get("feature_extractor")
    if (extractor or checkpoint.read_json("preprocessor_config.json")).get("do_normalize", True):
        samples = add_standardisation(graph, samples, min_variance=1e-7)
    hidden, epsilon = _add_feature_encoder(graph, samples, config), config["layer_norm_eps"]
    hidden = graph.add_layer_norm(hidden, "wav2vec2.feature_projection.layer_norm", epsilon)
    hidden = graph.add_linear(hidden, "wav2vec2.feature_projection.projection")
    hidden = graph.add_node("Add", hidden, _add_positions(graph, hidden, config))
    if not config["do_stable_layer_norm"]:
        hidden = graph.add_layer_norm(hidden, "wav2vec2.encoder.layer_norm", epsilon)
    for index in range(config["num_hidden_layers"]):
        hidden = _add_layer(graph, hidden, f"wav2vec2.encoder.layers.{index}", config)
    if config["do_stable_layer_norm"]:
        hidden = graph.add_layer_norm(hidden, "wav2vec2.encoder.layer_norm", epsilon)
    return hidden


def _add_feature_encoder(graph: GraphWriter, samples: str, config: dict[str, Any]) -> str:
    hidden = graph.add_node("Unsqueeze", samples, [1])
    for index, stride in enumerate(config["conv_stride"]):
        name = f"wav2vec2.feature_extractor.conv_layers.{index}"
        hidden = graph.add_convolution(hidden, f"{name}.conv", strides=[stride])
        if config["feat_extract_norm"] == "layer":
            hidden = graph.add_layer_norm(graph.add_transpose(hidden, 0, 2, 1), f"{name}.layer_norm")
            hidden = graph.add_transpose(hidden, 0, 2, 1)
        elif index == 0:  # a group norm with one channel in each group
            affine = (graph.checkpoint.read_tensor(f"{name}.layer_norm.{field}") for field in ("weight", "bias"))
            hidden = graph.add_node("InstanceNormalization", hidden, *affine)
        hidden = graph.add_activation(hidden, config["feat_extract_activation"])
    return graph.add_transpose(hidden, 0, 2, 1)


def _add_positions(graph: GraphWriter, hidden: str, config: dict[str, Any]) -> str:
    name, checkpoint = "wav2vec2.encoder.pos_conv_embed.conv", graph.checkpoint
    fields = "weight_g", "weight_v"
    if not checkpoint.has_tensor(f"{name}.weight_g"):  # weight normalisation, as torch has stored it since 2.1
        fields = "parametrizations.weight.original0", "parametrizations.weight.original1"
    gain, direction, bias = (checkpoint.read_tensor(f"{name}.{field}") for field in (*fields, "bias"))
    weight = gain * direction / np.linalg.norm(direction, axis=(0, 1), keepdims=True)
    pads, group = [weight.shape[2] // 2, (weight.shape[2] - 1) // 2], config["num_conv_pos_embedding_groups"]
    hidden = graph.add_node("Conv", graph.add_transpose(hidden, 0, 2, 1), weight, bias, pads=pads, group=group)
    return graph.add_transpose(graph.add_activation(hidden, config["feat_extract_activation"]), 0, 2, 1)


def _add_layer(graph: GraphWriter, hidden: str, name: str, config: dict[str, Any]) -> str:
    for add_block, norm in ((_add_attention, "layer_norm"), (_add_feed_forward, "final_layer_norm")):
        if config["do_stable_layer_norm"]:
            normalised = graph.add_layer_norm(hidden, f"{name}.{norm}", config["layer_norm_eps"])
            hidden = graph.add_node("Add", hidden, add_block(graph, normalised, name, config))
        else:
            hidden = graph.add_node("Add", hidden, add_block(graph, hidden, name, config))
            hidden = graph.add_layer_norm(hidden, f"{name}.{norm}", config["layer_norm_eps"])
    adapter = f"{name}.adapter_layer"  # MMS has one
    if graph.checkpoint.has_tensor(f"{adapter}.norm.weight"):
        bottleneck = graph.add_linear(graph.add_layer_norm(hidden, f"{adapter}.norm"), f"{adapter}.linear_1")
        hidden = graph.add_node(
            "Add", hidden, graph.add_linear(graph.add_node("Relu", bottleneck), f"{adapter}.linear_2")
        )
    return hidden


def _add_attention(graph: GraphWriter, hidden: str, layer: str, config: dict[str, Any]) -> str:
    name, head_count = f"{layer}.attention", config["num_attention_heads"]
    scale = (config["hidden_size"] / head_count) ** -0.5
    queries = graph.add_head_split(graph.add_linear(hidden, f"{name}.q_proj", scale), head_count)
    keys = graph.add_head_split(graph.add_linear(hidden, f"{name}.k_proj"), head_count, transposed=True)
    values = graph.add_head_split(graph.add_linear(hidden, f"{name}.v_proj"), head_count)
    weights = graph.add_node("Softmax", graph.add_node("MatMul", queries, keys))
    return graph.add_linear(graph.add_head_merge(weights, values), f"{name}.out_proj")


def _add_feed_forward(graph: GraphWriter, hidden: str, layer: str, config: dict[str, Any]) -> str:
    hidden = graph.add_linear(hidden, f"{layer}.feed_forward.intermediate_dense")
    return graph.add_linear(graph.add_activation(hidden, config["hidden_act"]), f"{layer}.feed_forward.output_dense")
