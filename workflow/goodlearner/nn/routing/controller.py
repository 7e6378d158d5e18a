"""The module controller (thesis section 6.1.1)."""

from itertools import chain

import torch
from torch import Tensor, nn

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.routing import Controllers, Gating
from goodlearner.nn.blocks import Dropout
from goodlearner.nn.context import Decisions, ForwardContext
from goodlearner.nn.kernels import in_fp32


def temperature(gating: Gating, updates: int | Tensor) -> Tensor:
    """Return the Gumbel temperature after some updates.

    Update t multiplies it by exp(−r·t), so the decay compounds.
    """
    t = torch.as_tensor(updates, dtype=torch.float64)
    decay = torch.exp(-gating.anneal_rate * t * (t + 1) / 2)
    return (gating.start_temperature * decay).clamp(min=gating.final_temperature)


def gumbel_sigmoid(logits: Tensor, temperature: float | Tensor) -> Tensor:
    """Draw a relaxed Bernoulli sample for each logit (eq. 6.8)."""
    first, second = torch.rand(2, *logits.shape, device=logits.device).clamp_min(1e-20)
    return torch.sigmoid((logits - (first.log() / second.log()).log()) / temperature)


def straight_through(soft: Tensor) -> Tensor:
    """Round a sample to 0 or 1 (eq. 6.9), and keep the gradient of the soft one."""
    return (soft > 0.5).to(soft.dtype) + (soft - soft.detach())


class Controller(nn.Module):
    """Predicts the masks of one block from that block's input."""

    def __init__(self, recipe: Recipe, settings: Controllers, modules: int) -> None:
        super().__init__()
        self.settings = settings
        self.temperature: float | Tensor = settings.gating.start_temperature
        self.is_tested_soft = False
        hidden = (  # eq. 6.6, 6.7
            (nn.Linear(recipe.width, recipe.width), nn.ReLU(), Dropout(recipe.dropout))
            for _ in range(settings.gating.depth)
        )
        self.logits = nn.Sequential(*chain.from_iterable(hidden), nn.Linear(recipe.width, modules))

    def pooled(self, states: Tensor, context: ForwardContext) -> tuple[Tensor, Tensor]:
        """Return the input of each decision (eq. 6.5), and which decisions are not for padding."""
        real = context.real
        if self.settings.pooling == "tok":
            return states, real
        if not context.causal:
            return (states * real[..., None]).sum(1, keepdim=True) / real.sum(1)[:, None, None], real[:, :1]
        sums = states.cumsum(1) + context.cache.other.get(self, 0)
        context.cache.other[self] = sums[:, -1:]
        counts = context.cache.length + 1 + torch.arange(states.size(1), device=states.device)
        return sums / counts[:, None], real

    def forward(self, states: Tensor, context: ForwardContext) -> Tensor:
        pooled, real = self.pooled(in_fp32(states), context)
        logits = in_fp32(self.logits(pooled))  # a GPU's autocast gives bf16
        if self.training:
            masks = gumbel_sigmoid(logits, self.temperature)
            masks = straight_through(masks) if self.settings.sampling == "hard" else masks
        elif self.is_tested_soft:
            masks = torch.sigmoid(logits / self.temperature)  # eq. 6.8 without its noise
        else:
            masks = (logits > 0).to(logits.dtype)
            if logits.requires_grad:  # for Fisher values: the gradient of a module's probability of being on
                masks = masks + (logits.sigmoid() - logits.sigmoid().detach())
        context.decisions[self] = Decisions(masks, real)
        return masks
