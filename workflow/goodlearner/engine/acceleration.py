"""Mixed precision and compilation, where the device and the config allow them."""

import torch

from goodlearner.nn.objective import Objective, translation_loss
from goodlearner.workspace import Workspace

BF16_CAPABILITY = (8, 0)  # older cards only emulate it
LENGTH_MULTIPLE = 8


def has_bf16(device: str) -> bool:
    return device == "cuda" and torch.cuda.get_device_capability() >= BF16_CAPABILITY


def accelerate(objective: Objective, workspace: Workspace, backend: str = "inductor") -> int:
    """Gives the multiple that the lengths of batches are to be padded to."""
    objective.bf16 = workspace.bf16 and has_bf16(workspace.device)
    if not workspace.compiles:
        return 1
    objective.translation_loss = torch.compile(translation_loss, dynamic=True, backend=backend)
    return LENGTH_MULTIPLE
