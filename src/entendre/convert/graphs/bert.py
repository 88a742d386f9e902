"""The graph of a text encoder of the BERT family: BERT, MPNet, RoBERTa and XLM-R.

Activations are quantised with one scale for each token. With ONNX Runtime's one scale for each tensor, outlier tokens
cost accuracy, and a sentence's embedding depends on the rest of its batch.
"""

from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from entendre.convert.graphs.writer import GraphWriter, quantise_rows
from entendre.errors import InputError

_MODEL_TYPES = ("bert", "mpnet", "roberta", "xlm-roberta")
_ATTENTION_NAMES = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")
_MPNET_ATTENTION_NAMES = ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm")
_MAX_RELATIVE_DISTANCE = 128
_ACTIVATION_STEP, _ACTIVATION_ZERO = np.float32(1 / 127), np.uint8(128)


class _QuantisedTokens(NamedTuple):
    values: str
    peaks: str  # each token's largest magnitude


def write_text_encoder(graph: GraphWriter, max_tokens: int) -> None:
    """From token ids (batch, length) to the hidden states after each quarter of the layers. There is no padding."""
    checkpoint = graph.checkpoint
    config = checkpoint.config
    if (model_type := config.get("model_type")) not in _MODEL_TYPES:
        raise InputError(
            f"{checkpoint.directory}: model_type={model_type!r} is not a supported text encoder; "
            f"expected one of {', '.join(_MODEL_TYPES)}"
        )
    suffix = "embeddings.word_embeddings.weight"  # a model with a head has a prefix before it
    prefix = next((name.removesuffix(suffix) for name in checkpoint.tensor_names if name.endswith(suffix)), "")
    ids = graph.add_input("ids", ["batch", "length"], np.int64)
    length = graph.add_node("Shape", ids, start=1)
    attention_bias = None
    if model_type == "mpnet":
        table = checkpoint.read_tensor(f"{prefix}encoder.relative_attention_bias.weight")
        buckets = _compute_relative_buckets(len(table), max_tokens)
        square = graph.add_node("Slice", buckets, [0, 0], graph.add_node("Concat", length, length, axis=0))
        attention_bias = graph.add_transpose(graph.add_node("Gather", table, square), 2, 0, 1)
    states = [_add_embeddings(graph, ids, length, f"{prefix}embeddings")]
    layer_count = config["num_hidden_layers"]
    for index in range(layer_count):
        states.append(_add_layer(graph, states[-1], f"{prefix}encoder.layer.{index}", attention_bias))
    graph.add_outputs({f"quarter_{quarter}": states[-(-quarter * layer_count // 4)] for quarter in (1, 2, 3, 4)})


def _add_embeddings(graph: GraphWriter, ids: str, length: str, name: str) -> str:
    checkpoint = graph.checkpoint
    table, steps = quantise_rows(checkpoint.read_tensor(f"{name}.word_embeddings.weight"), 127)
    words = graph.add_node("Cast", graph.add_node("Gather", table, ids), to=TensorProto.FLOAT)
    words = graph.add_node("Mul", words, graph.add_node("Gather", steps[:, None], ids))
    first_position = 0 if checkpoint.config["model_type"] == "bert" else checkpoint.config["pad_token_id"] + 1
    positions = checkpoint.read_tensor(f"{name}.position_embeddings.weight")[first_position:]
    if checkpoint.has_tensor(f"{name}.token_type_embeddings.weight"):
        positions = positions + checkpoint.read_tensor(f"{name}.token_type_embeddings.weight")[0]
    return _add_residual_norm(graph, words, graph.add_node("Slice", positions, [0], length), f"{name}.LayerNorm")


def _add_layer(graph: GraphWriter, states: str, name: str, attention_bias: str | None) -> str:
    config = graph.checkpoint.config
    head_count = config["num_attention_heads"]
    names = _MPNET_ATTENTION_NAMES if config["model_type"] == "mpnet" else _ATTENTION_NAMES
    *projection_names, output_name, norm_name = (f"{name}.attention.{own}" for own in names)
    tokens = _quantise_tokens(graph, states)
    query, key, value = (
        graph.add_head_split(_add_linear(graph, tokens, own), head_count, transposed=index == 1)
        for index, own in enumerate(projection_names)
    )
    scores = graph.add_node("Mul", graph.add_node("MatMul", query, key), (config["hidden_size"] / head_count) ** -0.5)
    if attention_bias:
        scores = graph.add_node("Add", scores, attention_bias)
    context = graph.add_head_merge(graph.add_node("Softmax", scores), value)
    attended = _add_linear(graph, _quantise_tokens(graph, context), output_name)
    states = _add_residual_norm(graph, states, attended, norm_name)
    inner = _add_linear(graph, _quantise_tokens(graph, states), f"{name}.intermediate.dense")
    inner = graph.add_activation(inner, config["hidden_act"])
    output = _add_linear(graph, _quantise_tokens(graph, inner), f"{name}.output.dense")
    return _add_residual_norm(graph, states, output, f"{name}.output.LayerNorm")


def _quantise_tokens(graph: GraphWriter, states: str) -> _QuantisedTokens:
    peaks = graph.add_node("ReduceMax", graph.add_node("Abs", states), [-1])
    scaled = graph.add_node("Div", states, peaks)
    return _QuantisedTokens(graph.add_node("QuantizeLinear", scaled, _ACTIVATION_STEP, _ACTIVATION_ZERO), peaks)


def _add_linear(graph: GraphWriter, tokens: _QuantisedTokens, name: str) -> str:
    weight, steps = quantise_rows(graph.checkpoint.read_tensor(f"{name}.weight"))
    inputs = tokens.values, weight.T, _ACTIVATION_STEP, steps, _ACTIVATION_ZERO
    product = graph.add_node("MatMulIntegerToFloat", *inputs, domain="com.microsoft")
    bias = graph.checkpoint.read_tensor(f"{name}.bias")
    return graph.add_node("Add", graph.add_node("Mul", product, tokens.peaks), bias)


def _add_residual_norm(graph: GraphWriter, states: str, residual: str, name: str) -> str:
    checkpoint = graph.checkpoint
    keys = ("gamma", "beta") if checkpoint.has_tensor(f"{name}.gamma") else ("weight", "bias")  # as TensorFlow's BERT
    gain, bias = (checkpoint.read_tensor(f"{name}.{key}") for key in keys)
    total = graph.add_node("Add", states, residual)
    return graph.add_node("LayerNormalization", total, gain, bias, epsilon=float(checkpoint.config["layer_norm_eps"]))


def _compute_relative_buckets(bucket_count: int, length: int) -> np.ndarray:
    """MPNet's bucket for each (query, key) pair: exact for near positions, and logarithmic for far ones."""
    offsets = np.arange(length)[None] - np.arange(length)[:, None]
    half, exact, distances = bucket_count // 2, bucket_count // 4, np.abs(offsets)
    log_ratios = np.log(np.maximum(distances, 1) / exact) / np.log(_MAX_RELATIVE_DISTANCE / exact)
    far = np.minimum(exact + (log_ratios * (half - exact)).astype(np.int64), half - 1)
    return half * (offsets > 0) + np.where(distances < exact, distances, far)
