"""Decides whether a model can be trained on this machine: whole, through LoRA, or not at all."""

from typing import Any

import torch

from goodlearner.core.errors import UserError
from goodlearner.nn.devices import has_bf16
from goodlearner.probes.systems.in_transformers.pretrained import explained, kind_of

LARGE = 400_000_000  # parameters, above which only an adapter is trained
WHOLE_BYTES = 16  # for a weight, its gradient and Adam's two moments
WORKING_BYTES = 1.5e9  # for a batch and the libraries
LORA_RANK = 16


def parameter_count(config: Any, remote_code: bool) -> int:
    """Count a model's parameters without loading any of them."""
    with explained(), torch.device("meta"):
        return int(kind_of(config).from_config(config, trust_remote_code=remote_code).num_parameters())


def free_bytes(device: str) -> int:
    import psutil

    return int(torch.cuda.mem_get_info()[0] if device == "cuda" else psutil.virtual_memory().available)


def computes_in_bf16(device: str) -> bool:
    """Tell whether a cure takes bf16. A processor never does, so that every one cures as was measured."""
    return device == "cuda" and has_bf16(device)


def frozen_type(device: str) -> torch.dtype:
    return torch.bfloat16 if computes_in_bf16(device) else torch.float32


def needs_adapter(parameters: int, free: float, device: str) -> bool:
    if parameters <= LARGE and parameters * WHOLE_BYTES + WORKING_BYTES <= free:
        return False
    if (needed := 1.2 * parameters * frozen_type(device).itemsize + WORKING_BYTES) > free:
        raise UserError(
            f"its {parameters / 1e6:,.0f} million weights need {needed / 1e9:,.1f} GB even with LoRA, and "
            f"{free / 1e9:,.1f} GB are free on the {'GPU' if device == 'cuda' else 'machine'}."
        )
    return True


def with_lora(model: Any) -> Any:
    import peft

    settings = peft.LoraConfig(r=LORA_RANK, lora_alpha=2 * LORA_RANK, target_modules="all-linear")
    return peft.get_peft_model(model, settings)
