"""Pretrained speech encoders, cut into a stem and layers, so that any lower part can be frozen as ONNX."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import nn
from transformers.audio_utils import mel_filter_bank

from entendre.audio import SAMPLE_RATE
from entendre.convert import parakeet
from entendre.convert.frontends import LogMel

_WHISPER_WINDOW_S = 30
_WHISPER_TAIL_S = 0.3  # of real padding: the last frames attend closely to what follows them
_STAND_IN_S = 3  # of noise, in place of the speech, when the padding is computed
_PADDING_STEP = 8  # one frame of the padding stands for this many


@dataclass(frozen=True)
class Encoder:
    """`stem` takes (1, samples) to (1, frames, width). Each layer takes that and a (batch, frames) mask, or None."""

    stem: nn.Module
    layers: list[nn.Module]


def load_encoder(folder: Path, layers: int) -> Encoder:
    """The stem and the first `layers` layers of the model in a transformers folder."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32, use_safetensors=True).eval()
    return _FAMILIES[model.config.model_type.split("_")[0]](model, layers)


class _WhisperStem(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        filters = mel_filter_bank(201, encoder.num_mel_bins, 0, SAMPLE_RATE / 2, SAMPLE_RATE, "slaney", "slaney")
        self.front_end = LogMel(filters.T, torch.hann_window(400), pad_mode="reflect")
        self.convolutions = nn.Sequential(encoder.conv1, nn.GELU(), encoder.conv2, nn.GELU())
        self.positions = encoder.embed_positions

    def forward(self, samples: torch.Tensor) -> torch.Tensor:
        samples = nn.functional.pad(samples, (0, round(_WHISPER_TAIL_S * SAMPLE_RATE)))
        mels = self.front_end(samples)[:, :-1] / math.log(10)
        mels = (torch.maximum(mels, mels.amax((1, 2), keepdim=True) - 8) + 4) / 4
        hidden = self.convolutions(mels.mT).mT
        indices = torch.arange(hidden.shape[1], device=hidden.device)
        return hidden + self.positions(indices % self.positions.num_embeddings)


class _WhisperLayer(nn.Module):
    """A layer that does without the padding to 30 s, and attends instead to fixed keys and values that stand for it.

    Whisper parks much of its attention on the padding. With nowhere to put it, it disturbs the frames of speech.
    """

    padding_keys: torch.Tensor
    padding_values: torch.Tensor

    def __init__(self, layer: Any, padding: torch.Tensor) -> None:
        """`padding` is (1, frames, width): what this layer would be given over a sample of the padding."""
        super().__init__()
        self.layer = layer
        _, keys, values = self._project(padding)
        self.register_buffer("padding_keys", keys, persistent=False)
        self.register_buffer("padding_values", values, persistent=False)

    def _project(self, hidden: torch.Tensor) -> list[torch.Tensor]:
        attention, normalised = self.layer.self_attn, self.layer.self_attn_layer_norm(hidden)
        projections = attention.q_proj, attention.k_proj, attention.v_proj
        return [project(normalised).unflatten(2, (attention.num_heads, -1)).transpose(1, 2) for project in projections]

    def forward(self, hidden: torch.Tensor, valid: torch.Tensor | None = None) -> torch.Tensor:
        queries, keys, values = self._project(hidden)
        keys = torch.cat([keys, self.padding_keys.expand(len(hidden), -1, -1, -1)], dim=2)
        values = torch.cat([values, self.padding_values.expand(len(hidden), -1, -1, -1)], dim=2)
        bias = hidden.new_zeros(hidden.shape[:2]) if valid is None else torch.where(valid, 0.0, -math.inf)
        bias = nn.functional.pad(bias, (0, self.padding_keys.shape[2]), value=math.log(_PADDING_STEP))
        attended = nn.functional.scaled_dot_product_attention(queries, keys, values, bias[:, None, None])
        layer = self.layer
        hidden = hidden + layer.self_attn.out_proj(attended.transpose(1, 2).flatten(2))
        return hidden + layer.fc2(layer.activation_fn(layer.fc1(layer.final_layer_norm(hidden))))


@torch.no_grad()
def _whisper(model: Any, count: int) -> Encoder:
    stem, layers = _WhisperStem(model.encoder), list[nn.Module]()
    noise = 0.05 * torch.randn(1, _STAND_IN_S * SAMPLE_RATE, generator=torch.Generator().manual_seed(0))
    silence = round((_WHISPER_WINDOW_S - _STAND_IN_S - _WHISPER_TAIL_S) * SAMPLE_RATE)
    hidden = stem(nn.functional.pad(noise, (0, silence)))
    padding = slice(hidden.shape[1] * (_STAND_IN_S + 1) // _WHISPER_WINDOW_S, None, _PADDING_STEP)
    for layer in model.encoder.layers[:count]:
        layers.append(_WhisperLayer(layer, hidden[:, padding]))
        hidden = layer(hidden, attention_mask=None)
    return Encoder(stem, layers)


class _ParakeetLayer(nn.Module):
    def __init__(self, layer: nn.Module, positions: nn.Module) -> None:
        super().__init__()
        self.layer, self.positions = layer, positions

    def forward(self, hidden: torch.Tensor, valid: torch.Tensor | None = None) -> torch.Tensor:
        mask = None if valid is None else valid[:, None, None]
        return self.layer(hidden, attention_mask=mask, position_embeddings=self.positions(hidden))


def _parakeet(model: Any, count: int) -> Encoder:
    encoder = model.encoder
    stem = parakeet.ParakeetEncoder(encoder)
    layers, encoder.layers = encoder.layers[:count], nn.ModuleList()
    return Encoder(stem, [_ParakeetLayer(layer, encoder.encode_positions) for layer in layers])


class _Wav2Vec2Stem(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.convolutions, self.projection = model.feature_extractor, model.feature_projection
        self.positions = model.encoder.pos_conv_embed
        self.norm = nn.Identity() if model.config.do_stable_layer_norm else model.encoder.layer_norm

    def forward(self, samples: torch.Tensor) -> torch.Tensor:
        samples = samples - samples.mean()
        samples = samples / samples.square().mean().clamp(min=1e-7).sqrt()
        hidden, _ = self.projection(self.convolutions(samples).mT)
        return self.norm(hidden + self.positions(hidden))


class _Wav2Vec2Layer(nn.Module):
    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, hidden: torch.Tensor, valid: torch.Tensor | None = None) -> torch.Tensor:
        return self.layer(hidden, attention_mask=None if valid is None else valid[:, None, None])


def _wav2vec2(model: Any, count: int) -> Encoder:
    return Encoder(_Wav2Vec2Stem(model), [_Wav2Vec2Layer(layer) for layer in model.encoder.layers[:count]])


_FAMILIES: dict[str, Callable[[Any, int], Encoder]] = {
    "whisper": _whisper,
    "parakeet": _parakeet,
    "wav2vec2": _wav2vec2,
}
