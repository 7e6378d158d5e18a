"""Holds a model's predictions, not its weights: learning without forgetting (Li and Hoiem, 2016)."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from goodlearner.continual.base import Method, precise, unwrapped


class Distillation(Method):
    """strength · T² · KL(old ‖ new) at temperature T (Hinton et al., 2015), as a mean over the predictions.

    `logits(model, batch)` gives [..., class], without any padding.
    """

    def __init__(
        self,
        model: nn.Module,
        logits: Callable[[Any, Any], Tensor],
        strength: float = 1.0,
        temperature: float = 1.0,
    ) -> None:
        super().__init__()
        teacher = deepcopy(unwrapped(model)).eval().requires_grad_(False)
        teacher.zero_grad()
        # In a tuple, so that no trainer takes it for a part of this module, and switches its dropout on.
        self.held, self.logits = (teacher,), logits
        self.strength, self.temperature = strength, temperature

    def get_extra_state(self) -> dict[str, Any]:
        return {
            "teacher": self.held[0].state_dict(),
            "strength": self.strength,
            "temperature": self.temperature,
        }

    def set_extra_state(self, state: dict[str, Any]) -> None:
        self.held[0].load_state_dict(state["teacher"])
        self.strength, self.temperature = state["strength"], state["temperature"]

    def values_kept(self) -> int:
        return sum(each.numel() for each in self.held[0].parameters())

    def forward(self, model: nn.Module, batch: Any = None, logits: Tensor | None = None) -> Tensor:
        """The model's own `logits` for the batch, if they are at hand, spare a second pass."""
        new = self.logits(unwrapped(model), batch) if logits is None else logits
        with torch.no_grad():
            old = self.logits(self.held[0].to(new.device), batch)
        new, old = ((precise(each) / self.temperature).log_softmax(-1) for each in (new, old))
        divergence = F.kl_div(new, old, reduction="none", log_target=True).sum(-1).mean()
        return self.strength * self.temperature**2 * divergence
