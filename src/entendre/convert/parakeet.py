"""NVIDIA's Parakeet encoder, from samples to hidden states, in a form that ONNX Runtime runs fast."""

from typing import Any

import torch
from torch import nn
from transformers import ParakeetFeatureExtractor

from entendre.convert.frontends import LogMel


class ParakeetEncoder(nn.Module):
    """Wraps the `encoder` of a transformers Parakeet model: (batch, samples) to (batch, frames, width)."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        extractor = ParakeetFeatureExtractor(feature_size=encoder.config.num_mel_bins)
        window = torch.hann_window(extractor.win_length, periodic=False)
        self.front_end = LogMel(torch.as_tensor(extractor.mel_filters).numpy(), window, floor=2**-24)
        self.preemphasis = extractor.preemphasis
        self.encoder = encoder
        for layer in encoder.layers:
            layer.conv = _Convolution(layer.conv)

    def forward(self, samples: torch.Tensor) -> torch.Tensor:
        emphasised = samples - self.preemphasis * nn.functional.pad(samples[:, :-1], (1, 0))
        mels = self.front_end(emphasised)[:, :-1]
        mels = mels - mels.mean(dim=1, keepdim=True)
        mels = mels / (mels.square().mean(dim=1, keepdim=True).sqrt() + 1e-5)
        return self.encoder(mels).last_hidden_state


class _Convolution(nn.Module):
    """The conformer's convolution block with the same weights, in other operators.

    Pointwise convolutions become matrix products, which int8 covers. The depthwise one becomes two-dimensional, the
    only kind that ONNX Runtime has a depthwise kernel for.
    """

    def __init__(self, block: Any) -> None:
        super().__init__()
        self.expand, self.project = _convert_to_linear(block.pointwise_conv1), _convert_to_linear(block.pointwise_conv2)
        fused = nn.utils.fuse_conv_bn_eval(block.depthwise_conv.eval(), block.norm.eval())
        self.depthwise = nn.Parameter(fused.weight.detach()[:, :, None])
        self.depthwise_bias = fused.bias

    def forward(self, hidden: torch.Tensor, attention_mask: None = None) -> torch.Tensor:
        gated = nn.functional.glu(self.expand(hidden), dim=-1).transpose(1, 2)[:, :, None]
        channels, _, _, width = self.depthwise.shape
        mixed = nn.functional.conv2d(
            gated, self.depthwise, self.depthwise_bias, padding=(0, width // 2), groups=channels
        )
        return self.project(nn.functional.silu(mixed[:, :, 0].transpose(1, 2)))


def _convert_to_linear(pointwise: nn.Conv1d) -> nn.Linear:
    """The linear layer that a convolution of width 1 amounts to."""
    linear = nn.Linear(pointwise.in_channels, pointwise.out_channels, device="meta")
    linear.weight, linear.bias = nn.Parameter(pointwise.weight.detach()[:, :, 0]), pointwise.bias  # type: ignore[assignment]
    return linear
