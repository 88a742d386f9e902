"""The number format that this machine computes fastest in."""

import torch


def fast_dtype() -> torch.dtype:
    """Emulated, bfloat16 is slower than float32."""
    if torch.cuda.is_available():
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
