"""Holds a model's predictions, not its weights: learning without forgetting (Li and Hoiem, 2016)."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from goodlearner.continual.base import Method, old_part, parameters_of, precise, unwrapped


def frozen_copy(model: nn.Module) -> nn.Module:
    copy = deepcopy(unwrapped(model)).eval().requires_grad_(False)
    copy.zero_grad()
    return copy


class Distillation(Method):
    """The penalty strength · T² · KL(old ‖ new) at temperature T (Hinton et al., 2015), averaged over
    predictions.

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
        # In a tuple, so that no trainer takes it for a part of this module, and switches its dropout on.
        self.held, self.logits = (frozen_copy(model),), logits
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

    @torch.no_grad()
    def teacher_for(self, model: nn.Module) -> nn.Module:
        """Return the old model.

        If `model` has grown, it gets the new entries, so that it can read the same batches.
        """
        old, new = parameters_of(self.held[0]), parameters_of(model)
        if any(name in new and new[name].shape != each.shape for name, each in old.items()):
            self.held = (frozen_copy(model),)
            for name, each in parameters_of(self.held[0]).items():
                if name in old:
                    old_part(name, each, old[name]).copy_(old[name])
        first, own = next(iter(new.values())), next(self.held[0].parameters())
        return self.held[0].to(first.device) if first.dtype == own.dtype else self.held[0].to(first)

    def forward(self, model: nn.Module, batch: Any = None, logits: Tensor | None = None) -> Tensor:
        """Return the penalty. Passing the model's own `logits` for the batch spares a second forward pass."""
        new = self.logits(unwrapped(model), batch) if logits is None else logits
        with torch.no_grad():
            old = self.logits(self.teacher_for(model), batch)
        new, old = ((precise(each) / self.temperature).log_softmax(-1) for each in (new, old))
        is_possible = old > -torch.inf  # a class that the old model forbids adds nothing
        terms = F.kl_div(
            new.where(is_possible, 0), old.where(is_possible, 0), reduction="none", log_target=True
        )
        divergence = terms.sum(-1).mean() if terms.numel() else terms.sum()
        return self.strength * self.temperature**2 * divergence
