"""Converting a Whisper checkpoint to the files and settings of an acoustic model."""

import json
from pathlib import Path

import numpy as np

from entendre.acoustic.whisper import PADDING_STRIDE, WHISPER_FRAME_S, WhisperSettings
from entendre.audio import SAMPLE_RATE
from entendre.convert.checkpoint import Checkpoint
from entendre.convert.graphs.whisper import add_decoder, add_encoder
from entendre.convert.graphs.writer import open_graph_writer
from entendre.runtime.onnx import open_network

_STAND_IN_S = 3  # of noise, in place of the speech, when the padding is computed


def convert_whisper(checkpoint: Checkpoint, directory: Path) -> WhisperSettings:
    config, generation = checkpoint.config, checkpoint.read_json("generation_config.json")
    start, no_timestamps = generation["decoder_start_token_id"], generation["no_timestamps_token_id"]
    prompts = {"en": [start, no_timestamps]}
    for token, language_id in generation.get("lang_to_id", {}).items():
        prompts[token.strip("<|>")] = [start, language_id, generation["task_to_id"]["transcribe"], no_timestamps]
    settings = WhisperSettings(
        encoder="encoder.onnx",
        decoder="decoder.onnx",
        tokens="tokens.json",
        prompts=prompts,
        suppressed_tokens=generation.get("suppress_tokens") or [],
        max_token_count=config["max_target_positions"],
    )
    tokens = _read_text_tokens(checkpoint, generation["eos_token_id"])
    (directory / settings.tokens).write_text(json.dumps([token.hex() for token in tokens]), encoding="ascii")
    padding = _compute_padding(checkpoint, directory / settings.encoder)
    with open_graph_writer(directory / settings.encoder, checkpoint) as graph:
        outputs = add_encoder(graph, padding)
        graph.add_outputs({name: value for name, value in outputs.items() if not name.startswith("model.encoder.")})
    layer_count, head_count = config["decoder_layers"], config["decoder_attention_heads"]
    upper_heads = [(layer, head) for layer in range(layer_count // 2, layer_count) for head in range(head_count)]
    with open_graph_writer(directory / settings.decoder, checkpoint) as graph:
        add_decoder(graph, generation.get("alignment_heads") or upper_heads)
    return settings


def _compute_padding(checkpoint: Checkpoint, scratch_path: Path) -> dict[str, np.ndarray]:
    """The keys and values of every PADDING_STRIDE-th frame of silence, in a full window that starts with noise."""
    first_frame = round((_STAND_IN_S + 1) / WHISPER_FRAME_S)
    with open_graph_writer(scratch_path, checkpoint) as graph:
        memories = {name: value for name, value in add_encoder(graph, None).items() if name != "audio_bias"}
        graph.add_outputs(
            {
                name: graph.add_node(
                    "Slice", value, [first_frame], [2**62], [2 + name.endswith("keys")], [PADDING_STRIDE]
                )
                for name, value in memories.items()
            }
        )
    samples = np.zeros(
        (1, round(checkpoint.config["max_source_positions"] * WHISPER_FRAME_S * SAMPLE_RATE)), np.float32
    )
    samples[0, : _STAND_IN_S * SAMPLE_RATE] = np.random.default_rng(0).normal(0, 0.05, _STAND_IN_S * SAMPLE_RATE)
    return dict(zip(memories, open_network(scratch_path).run(list(memories), {"samples": samples}), strict=True))


def _read_text_tokens(checkpoint: Checkpoint, end_token: int) -> list[bytes]:
    """The bytes of each token under `end_token`. GPT-2's vocabulary writes unprintable bytes from U+0100 on."""
    tokenizer = checkpoint.read_json("tokenizer.json", optional=True)
    vocabulary = tokenizer["model"]["vocab"] if tokenizer else checkpoint.read_json("vocab.json")
    unprintable = [*range(33), *range(127, 161), 173]
    table = {256 + index: byte for index, byte in enumerate(unprintable)}
    texts = {token: text for text, token in vocabulary.items()}
    return [texts[token].translate(table).encode("latin-1") for token in range(end_token)]
