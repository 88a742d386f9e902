"""Spectra as matrix products, so that a network's front end lives inside its ONNX graph."""

import numpy as np
import torch
from torch import nn

from entendre.convert.filterbanks import build_dft_basis


class Spectrum(nn.Module):
    """Power spectra of centred frames: (batch, samples) to (batch, 1 + samples // hop, bins), as `torch.stft` has it.

    Keep it under an attribute named `front_end`, which `export_onnx` leaves unquantised.
    """

    basis: torch.Tensor

    def __init__(self, window: torch.Tensor, fft_size: int, hop: int, pad_mode: str = "constant") -> None:
        super().__init__()
        self.hop, self.pad_mode, self.margin = hop, pad_mode, len(window) // 2
        basis = torch.from_numpy(build_dft_basis(window.numpy(), fft_size))
        self.register_buffer("basis", basis, persistent=False)

    def forward(self, samples: torch.Tensor) -> torch.Tensor:
        padded = nn.functional.pad(samples[:, None], (self.margin, self.margin), self.pad_mode)
        real, imaginary = nn.functional.conv1d(padded, self.basis, stride=self.hop).transpose(1, 2).chunk(2, dim=-1)
        return real * real + imaginary * imaginary


class LogMel(nn.Module):
    """Natural log of mel energies plus `floor`: (batch, samples) to (batch, 1 + samples // hop, mels).

    `filters` is (mels, fft_size // 2 + 1). Keep it under an attribute named `front_end`, as `Spectrum`.
    """

    filters: torch.Tensor
    floor: torch.Tensor

    def __init__(
        self,
        filters: np.ndarray,
        window: torch.Tensor,
        hop: int = 160,
        floor: float = 1e-10,
        pad_mode: str = "constant",
    ) -> None:
        super().__init__()
        self.spectrum = Spectrum(window, 2 * (filters.shape[1] - 1), hop, pad_mode)
        # A vector, because the ONNX optimiser takes a tiny scalar for zero and drops the addition.
        self.register_buffer("floor", torch.full((len(filters),), floor), persistent=False)
        self.register_buffer("filters", torch.as_tensor(filters).float().T.contiguous(), persistent=False)

    def forward(self, samples: torch.Tensor) -> torch.Tensor:
        return torch.log(self.spectrum(samples) @ self.filters + self.floor)
