"""What a job may expect of its device: a usable GPU, bf16 instructions, and memory for larger batches."""

import torch

from goodlearner.core.errors import UserError
from goodlearner.core.processor import has_bf16_flag

BF16_CAPABILITY = (8, 0)  # older cards only emulate it
MEMORY_A_SCALE, LARGEST_SCALE = 10**10, 8  # at worst, the thesis's model fills half of it in a search


def require_gpu(wanted: int = 1) -> None:
    """Raise an error if fewer GPUs than `wanted` are usable, so that a job never falls back to the CPU."""
    if not torch.cuda.is_available():
        raise UserError("a GPU was asked for, but PyTorch finds none that it can use. Try `device: cpu`.")
    if (found := torch.cuda.device_count()) < wanted:
        raise UserError(f"`gpu.per_model` is {wanted}, but PyTorch finds {found}")
    # Newer PyTorch may prefer cuDNN's attention, which plans anew for each of our thousands of batch shapes.
    torch.backends.cuda.enable_cudnn_sdp(False)


def batch_scale(device: str) -> int:
    """Return by what factor this device's memory allows larger batches, for work that their size cannot
    change.
    """
    if device != "cuda":
        return 1
    return max(1, min(LARGEST_SCALE, torch.cuda.get_device_properties(0).total_memory // MEMORY_A_SCALE))


def has_bf16(device: str) -> bool:
    """Tell whether the hardware has bf16 instructions.

    Nothing is timed, so a rerun gives the same numbers.
    """
    if device == "cuda":
        return torch.cuda.get_device_capability() >= BF16_CAPABILITY
    return device == "cpu" and has_bf16_flag() and torch.backends.mkldnn.is_available()
