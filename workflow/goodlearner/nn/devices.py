"""A GPU that was asked for and is missing is an error, never a quiet run on the CPU."""

import torch

from goodlearner.errors import UserError


def require_gpu(wanted: int = 1) -> None:
    if not torch.cuda.is_available():
        raise UserError("a GPU was asked for, but PyTorch finds none that it can use. Try `device: cpu`.")
    if (found := torch.cuda.device_count()) < wanted:
        raise UserError(f"`gpu.per_model` is {wanted}, but PyTorch finds {found}")
    # Newer PyTorch may prefer cuDNN's attention, which plans anew for each of our thousands of batch shapes.
    torch.backends.cuda.enable_cudnn_sdp(False)
