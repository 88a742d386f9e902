"""Layers that both networks use. A batch comes with its lengths; a single utterance, as in ONNX, with None."""

import torch
from torch import Tensor, nn

_MASK_S = 0.12  # the longest mask in time
_MASKED_SHARE = 0.2  # of the frames, before overlaps
_BANDS, _BAND_SHARE = 2, 0.1  # masks across the channels, and the widest of them


def valid_frames(values: Tensor, lengths: Tensor | None) -> Tensor | None:
    """(batch, frames), true where a frame is not padding."""
    return None if lengths is None else torch.arange(values.shape[1], device=values.device) < lengths[:, None]


def drop_channels(values: Tensor, share: float, training: bool) -> Tensor:
    """Dropout with one draw for all the frames of an utterance. A draw per frame would take a third of a CPU step."""
    if not training:
        return values
    return values * nn.functional.dropout(values.new_ones(len(values), 1, values.shape[2]), share)


class Masking(nn.Module):
    """SpecAugment (Park et al., 2019) on standardised features. It also silences the padding."""

    def __init__(self, feature_s: float) -> None:
        super().__init__()
        self.longest = max(_MASK_S / feature_s, 1)
        self.strength = 1.0  # scales the number of masks in time

    def forward(self, features: Tensor, valid: Tensor | None) -> Tensor:
        if valid is None:
            return features
        if not self.training:
            return features * valid[..., None]
        batch, frames, width = features.shape
        count = round(2 * self.strength * _MASKED_SHARE * frames / self.longest)
        kept_frames = valid & _sample_mask(batch, frames, count, self.longest, valid.device)
        kept_channels = _sample_mask(batch, width, _BANDS, _BAND_SHARE * width, valid.device)
        return features * kept_frames[..., None] * kept_channels[:, None]


def _sample_mask(batch: int, size: int, count: int, longest: float, device: torch.device) -> Tensor:
    """Return (batch, size), false inside `count` random spans."""
    starts = torch.rand(batch, count, 1, device=device) * size
    ends, positions = starts + torch.rand(batch, count, 1, device=device) * longest, torch.arange(size, device=device)
    return ~((positions >= starts) & (positions < ends)).any(dim=1)


class Output(nn.Linear):
    """Log probabilities for `frames` frames at each step. Rows go unit by unit, so that new units are new rows."""

    def __init__(self, width: int, units: int, frames: int = 1) -> None:
        super().__init__(width, units * frames)
        self.frames = frames

    def forward(self, input: Tensor) -> Tensor:
        logits = super().forward(input).unflatten(2, (-1, self.frames)).mT.flatten(1, 2)
        return logits.float().log_softmax(dim=-1)
