"""A small convolutional network that reads an encoder's features."""

import torch
from torch import Tensor, nn

from entendre.training.neural.layers import Masking, Output, drop_channels, valid_frames

STEP_S = 0.04  # the head works at this pace, and gives two frames of scores at each step
_BLOCKS, _KERNEL = 3, 7
_ATTENTION_WIDTH = 64
# For each attention head, the seconds back and ahead over which its weights fade. An opening tag depends on the words
# that follow it, a closing tag on those before, and an intent on all of them.
_REACH_S = ((0.05, 0.7), (0.05, 2.0), (1.0, 0.05), (100.0, 100.0))
_DROPOUT = 0.2
_STANDARDISED_ON = 20  # batches


class EncoderHead(nn.Module):
    """The encoder's tuned layers, if any, then convolutions for the letters and attention for tags and intents."""

    def __init__(self, tuned: list[nn.Module], width: int, feature_width: int, feature_s: float, units: int) -> None:
        super().__init__()
        self.stacked, self.steps_per_frame = max(round(STEP_S / feature_s), 1), max(round(feature_s / STEP_S), 1)
        self.tuned = nn.ModuleList(tuned)
        self.standardise = _Standardise(feature_width)
        self.masking = Masking(feature_s)
        self.input = nn.Linear(self.stacked * feature_width, self.steps_per_frame * width)
        self.blocks = nn.ModuleList(_ConvolutionBlock(width) for _ in range(_BLOCKS))
        self.blocks.insert(_BLOCKS - 1, _Attention(width))
        self.norm = nn.LayerNorm(width)
        self.output = Output(width, units, frames=2)

    def forward(self, features: Tensor, lengths: Tensor | None = None) -> Tensor:
        """(batch, frames, width) to log probabilities (batch, frames of 20 ms, units)."""
        valid = valid_frames(features, lengths)
        for layer in self.tuned:
            features = layer(features, valid)
        features = self.masking(self.standardise(features, valid), valid)
        features = drop_channels(features, _DROPOUT, self.training)
        if self.stacked == 2:
            features = torch.cat([features, nn.functional.pad(features[:, 1:], (0, 0, 0, 1))], dim=2)[:, ::2]
        hidden = self.input(features).reshape(features.shape[0], -1, self.output.in_features)
        valid = valid_frames(hidden, None if lengths is None else -(-lengths // self.stacked) * self.steps_per_frame)
        for block in self.blocks:
            hidden = hidden + block(hidden, valid)
        return self.output(self.norm(hidden))


class _Standardise(nn.Module):
    """Evens out frames, then channels: a few of an encoder's channels are hundreds of times larger than the rest."""

    mean: Tensor
    square: Tensor
    batches: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("square", torch.ones(width))
        self.register_buffer("batches", torch.zeros(()))

    def forward(self, features: Tensor, valid: Tensor | None) -> Tensor:
        features = nn.functional.layer_norm(features, self.mean.shape)
        if self.training and self.batches < _STANDARDISED_ON:
            seen = features.detach()[valid].float()
            self.batches += 1
            self.mean.lerp_(seen.mean(0), 1 / self.batches)
            self.square.lerp_(seen.square().mean(0), 1 / self.batches)
        return (features - self.mean) * (self.square - self.mean.square()).clamp(min=1e-6).rsqrt()


class _ConvolutionBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        # Two-dimensional, because only that kind has a depthwise kernel in oneDNN and in ONNX Runtime.
        self.over_time = nn.Conv2d(width, width, (1, _KERNEL), padding=(0, _KERNEL // 2), groups=width)
        self.expand, self.project = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)

    def forward(self, hidden: Tensor, valid: Tensor | None) -> Tensor:
        hidden = self.norm(hidden) if valid is None else self.norm(hidden) * valid[..., None]
        hidden = self.over_time(hidden.mT[:, :, None])[:, :, 0].mT
        return self.project(drop_channels(nn.functional.gelu(self.expand(hidden)), _DROPOUT, self.training))


class _Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.expand, self.project = nn.Linear(width, 3 * _ATTENTION_WIDTH), nn.Linear(_ATTENTION_WIDTH, width)
        nn.init.zeros_(self.project.weight)  # letters need no attention, and are learned sooner without it

    def forward(self, hidden: Tensor, valid: Tensor | None) -> Tensor:
        heads = self.expand(self.norm(hidden)).unflatten(2, (3 * len(_REACH_S), -1)).transpose(1, 2)
        queries, keys, values = heads.chunk(3, dim=1)
        times = STEP_S * torch.arange(hidden.shape[1], device=hidden.device)
        ahead = times - times[:, None]
        bias = torch.stack([torch.minimum(ahead / back, -ahead / forth) for back, forth in _REACH_S])[None]
        if valid is not None:
            bias = bias.masked_fill(~valid[:, None, None], -torch.inf)
        attended = nn.functional.scaled_dot_product_attention(queries, keys, values, bias)
        return self.project(attended.transpose(1, 2).flatten(2))
