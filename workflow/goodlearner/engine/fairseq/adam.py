"""Our optimisers and schedules, as fairseq's trainer takes them."""

import json
from dataclasses import dataclass, field
from typing import Any, List  # noqa: UP035

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.optim import FairseqOptimizer, register_optimizer
from fairseq.optim.lr_scheduler import FairseqLRScheduler, register_lr_scheduler
from torch import Tensor, nn

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.steps import from_json
from goodlearner.nn.optimizers import Adam, new_optimizer, rate_schedule, scale_and_clip

ADAM = "goodlearner_adam"


def as_option(recipe: Recipe) -> str:
    """Encode a recipe as text, because fairseq's options cannot hold an object."""
    return json.dumps(recipe.settings(str)).encode().hex()


def from_option(option: str) -> Recipe:
    recipe: Recipe = from_json(json.loads(bytes.fromhex(option)), lambda value: None)
    return recipe


@dataclass
class AdamOptions(FairseqDataclass):
    weight_decay: float = field(default=0.0)
    recipe: str = field(default="")  # without one, it is Adam
    matrices: List[int] = field(default_factory=list)  # noqa: UP006


@register_optimizer(ADAM, dataclass=AdamOptions)
class FusedAdam(FairseqOptimizer):
    def __init__(self, cfg: AdamOptions, params: list[nn.Parameter]) -> None:
        super().__init__(cfg)
        self._optimizer = (
            new_optimizer(from_option(cfg.recipe), params, list(cfg.matrices))
            if cfg.recipe
            else Adam(params, cfg.weight_decay)
        )
        self.scale = 1.0

    def multiply_grads(self, factor: float) -> None:
        """Remember the factor. It is applied with the clipping, which fairseq's trainer always does next."""
        self.scale *= float(factor)

    def clip_grad_norm(self, max_norm: float, aggregate_norm_fn: None = None) -> Tensor:
        scale_and_clip(self.params, self.scale, max_norm)
        self.scale = 1.0
        # The trainer would wait for the GPU to see that the norm is finite. `Training` watches the loss.
        return torch.zeros(())

    def step(self, closure: None = None, scale: float = 1.0, groups: None = None) -> None:
        self.optimizer.step()


@dataclass
class RateOptions(FairseqDataclass):
    recipe: str = field(default="")


@register_lr_scheduler(ADAM, dataclass=RateOptions)
class Rates(FairseqLRScheduler):
    def __init__(self, cfg: RateOptions, optimizer: Any) -> None:
        super().__init__(cfg, optimizer)
        self.rate = rate_schedule(from_option(cfg.recipe), length=1)  # until the updater gives the real one

    def step_update(self, num_updates: int) -> float:
        self.optimizer.set_lr(rate := self.rate(num_updates))
        return rate
