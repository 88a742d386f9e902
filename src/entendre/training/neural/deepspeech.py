"""DeepSpeech 2 as Caubrière et al. use it (section 3): 2 convolutions, 5 biLSTM layers, lookahead, a linear layer."""

import torch
from torch import Tensor, nn

from entendre.convert.frontends import Spectrum
from entendre.training.neural.config import SPECTRUM_WINDOW
from entendre.training.neural.layers import Masking, Output, valid_frames

_RECURRENT_LAYERS = 5
_LOOKAHEAD = 20  # frames
_CEILING = 20  # of the clipped ReLU


class LogSpectrogram(nn.Module):
    """Windows of 20 ms every 10 ms, standardised over the utterance. Telephone audio leaves the upper half empty."""

    def __init__(self) -> None:
        super().__init__()
        self.front_end = Spectrum(torch.hamming_window(SPECTRUM_WINDOW), SPECTRUM_WINDOW, SPECTRUM_WINDOW // 2)

    def forward(self, samples: Tensor) -> Tensor:
        power = self.front_end(samples)
        # A floor that follows the level, so that the gain of the recording changes nothing.
        spectrum = torch.log(power + (1e-5 * power.mean((1, 2), keepdim=True)).clamp(min=1e-12))
        spectrum = spectrum - spectrum.mean(1, keepdim=True)
        return spectrum / spectrum.square().mean((1, 2), keepdim=True).clamp(min=1e-4).sqrt()


class DeepSpeech(nn.Module):
    def __init__(self, channels: int, width: int, bins: int, feature_s: float, units: int) -> None:
        super().__init__()
        self.masking = Masking(feature_s)
        self.convolutions = nn.ModuleList(
            [
                _build_convolution(1, channels, (41, 11), (2, 2)),
                _build_convolution(channels, channels, (21, 11), (2, 1)),
            ]
        )
        self.input = nn.Linear(channels * -(-bins // 4), width)
        self.recurrent = nn.ModuleList(_BidirectionalLstm(width) for _ in range(_RECURRENT_LAYERS))
        self.lookahead = nn.Conv2d(width, width, (1, _LOOKAHEAD + 1), groups=width, bias=False)
        nn.init.dirac_(self.lookahead.weight[..., :1], groups=width)
        nn.init.zeros_(self.lookahead.weight[..., 1:])
        self.norm = nn.LayerNorm(width)
        self.output = Output(width, units)

    @torch.autocast("cpu", enabled=False)  # its convolutions and LSTMs are slower in bfloat16 there
    def forward(self, features: Tensor, lengths: Tensor | None = None) -> Tensor:
        """(batch, frames of 10 ms, bins) to log probabilities (batch, frames of 20 ms, units)."""
        # Time goes last: oneDNN's convolutions are four times as fast that way.
        image = self.masking(features, valid_frames(features, lengths)).mT[:, None].contiguous()
        valid = valid_frames(features[:, ::2], None if lengths is None else (lengths + 1) // 2)
        for convolution in self.convolutions:
            image = convolution(image) if valid is None else convolution(image) * valid[:, None, None]
        hidden = self.input(image.flatten(1, 2).mT)
        for layer in self.recurrent:
            hidden = hidden + layer(hidden, valid)  # without the shortcut, five layers need many hours of speech
        hidden = hidden if valid is None else hidden * valid[..., None]
        ahead = self.lookahead(nn.functional.pad(hidden, (0, 0, 0, _LOOKAHEAD)).mT[:, :, None])[:, :, 0].mT
        return self.output(self.norm(ahead))


def _build_convolution(inputs: int, outputs: int, kernel: tuple[int, int], stride: tuple[int, int]) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel[0] // 2, kernel[1] // 2), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.Hardtanh(0, _CEILING))


class _BidirectionalLstm(nn.Module):
    """The sum of two LSTMs. Turning each utterance round, in place of packing the batch, keeps the fused kernels."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.forwards, self.backwards = (nn.LSTM(width, width, batch_first=True) for _ in range(2))

    def forward(self, hidden: Tensor, valid: Tensor | None) -> Tensor:
        hidden = self.norm(hidden)
        if torch.onnx.is_in_onnx_export():
            return self._emit_onnx_lstm(hidden)
        # Autocast runs cuDNN's LSTM in float16 even under bfloat16, and a large batch's unscaled gradients underflow.
        with torch.autocast(hidden.device.type, enabled=False):
            backward, _ = self.backwards(_reverse_sequences(hidden, valid))
            return self.forwards(hidden)[0] + _reverse_sequences(backward, valid)

    def _emit_onnx_lstm(self, hidden: Tensor) -> Tensor:
        """Emit one bidirectional ONNX LSTM node. Torch 2.11 cannot trace `nn.LSTM` with a dynamic sequence length."""

        def stack_directions(name: str) -> Tensor:
            # Torch orders the gates input, forget, cell, output; ONNX orders them input, output, forget, cell.
            gates = torch.stack([getattr(self.forwards, name), getattr(self.backwards, name)]).chunk(4, dim=1)
            return torch.cat([gates[index] for index in (0, 3, 1, 2)], dim=1)

        batch_size, frame_count, width = hidden.shape
        bias = torch.cat([stack_directions("bias_ih_l0"), stack_directions("bias_hh_l0")], dim=1)
        output = torch.onnx.ops.symbolic(
            "LSTM",
            [hidden.transpose(0, 1), stack_directions("weight_ih_l0"), stack_directions("weight_hh_l0"), bias],
            {"hidden_size": width, "direction": "bidirectional"},
            dtype=hidden.dtype,
            shape=(frame_count, 2, batch_size, width),
        )
        return output.sum(1).transpose(0, 1)


def _reverse_sequences(values: Tensor, valid: Tensor | None) -> Tensor:
    """Each utterance from its last frame to its first, with the padding still at the end."""
    if valid is None:
        return values.flip(1)
    order = (valid.sum(1, keepdim=True) - 1 - torch.arange(values.shape[1], device=values.device)) % values.shape[1]
    return values.gather(1, order[..., None].expand_as(values))
