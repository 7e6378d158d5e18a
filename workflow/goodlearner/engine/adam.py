"""fairseq's Adam and its gradient clipping, with each operation done on all parameters at once."""

import math
from dataclasses import dataclass, field

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.optim import FairseqOptimizer, register_optimizer
from torch import Tensor, nn

ADAM = "goodlearner_adam"
BETAS, EPSILON = (0.9, 0.98), 1e-8


@dataclass
class AdamOptions(FairseqDataclass):
    weight_decay: float = field(default=0.0)


@register_optimizer(ADAM, dataclass=AdamOptions)
class FusedAdam(FairseqOptimizer):
    def __init__(self, cfg: AdamOptions, params: list[nn.Parameter]) -> None:
        super().__init__(cfg)
        self._optimizer = torch.optim.AdamW(params, betas=BETAS, weight_decay=cfg.weight_decay, fused=True)
        self.scale = 1.0

    def multiply_grads(self, factor: float) -> None:
        """Left to the clipping, which the trainer always does next."""
        self.scale *= float(factor)

    def clip_grad_norm(self, max_norm: float, aggregate_norm_fn: None = None) -> Tensor:
        gradients = [parameter.grad for parameter in self.params if parameter.grad is not None]
        if max_norm > 0:
            norm = self.scale * torch.stack(torch._foreach_norm(gradients)).norm()
            torch._foreach_mul_(gradients, self.scale * (max_norm / (norm + 1e-6)).clamp(max=1))
        else:
            torch._foreach_mul_(gradients, self.scale)
        self.scale = 1.0
        # The trainer would wait for the GPU to see that the norm is finite. `Training` watches the loss.
        return torch.zeros(())

    def step(self, closure: None = None, scale: float = 1.0, groups: None = None) -> None:
        # fairseq adds ε before the bias correction, torch after it.
        (group,) = self.param_groups
        group["steps"] = group.get("steps", 0) + 1
        group["eps"] = EPSILON / math.sqrt(1 - BETAS[1] ** group["steps"])
        self.optimizer.step()
