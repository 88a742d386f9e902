"""The training device, and the largest batch that fits in its memory."""

from contextlib import AbstractContextManager

import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from entendre.convert.precision import fast_dtype

_MEMORY_SHARE = 0.6  # of the free memory; the rest absorbs fragmentation, since every batch has its own shape
_PARAMETER_COPIES = 8  # two Adam moments, the best weights, and a checkpoint of all four


def get_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def disable_cudnn_attention() -> AbstractContextManager[None]:
    """cuDNN compiles an attention kernel for each new sequence length, which takes longer than a training step."""
    return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])


def measure_max_batch_frames(network: nn.Module, shape: tuple[int, int, int], target_length: int) -> int:
    """Extrapolate the GPU's frame capacity from one training step on features of `shape` (batch, frames, width)."""
    batch_size, frame_count, _ = shape
    device = next(network.parameters()).device
    parameter_bytes = sum(parameter.nbytes for parameter in network.parameters())
    torch.cuda.reset_peak_memory_stats()
    baseline_bytes = torch.cuda.memory_allocated()
    with disable_cudnn_attention(), torch.autocast(device.type, fast_dtype()):
        scores = network(torch.randn(shape, device=device), torch.full((batch_size,), frame_count, device=device))
    targets = torch.ones(batch_size, target_length, dtype=torch.long, device=device)
    lengths = [scores.shape[1]] * batch_size, [target_length] * batch_size
    nn.functional.ctc_loss(scores.transpose(0, 1), targets, *lengths).backward()  # type: ignore[arg-type]
    step_bytes = torch.cuda.max_memory_allocated() - baseline_bytes
    network.cpu()
    torch.cuda.empty_cache()
    budget_bytes = _MEMORY_SHARE * torch.cuda.mem_get_info()[0] - _PARAMETER_COPIES * parameter_bytes
    return max(int(budget_bytes / step_bytes * batch_size * frame_count), 1)
