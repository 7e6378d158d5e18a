"""Elastic weight consolidation (thesis sections 5.1 and 5.3.1)."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from goodlearner.descriptions.models import Normalization, Penalty
from goodlearner.nn.kernels import add_squares
from goodlearner.nn.regularizers import Batch, Regularizer
from goodlearner.nn.sentence_gradients import sentence_gradients
from goodlearner.nn.transformer import Transformer

Weights = dict[str, Tensor]


def empirical_fisher(
    model: Transformer, batches: Iterable[tuple[Tensor | None, Tensor]], smoothing: float
) -> Weights:
    """The mean over sentences of each sentence's squared gradient (eq. 5.7). Tied weights count once."""
    squares: dict[Tensor, Tensor] = {
        parameter: torch.zeros_like(parameter) for parameter in model.parameters()
    }
    sentences = 0
    for source, target in batches:
        for parameter, gradients in sentence_gradients(model.eval(), source, target, smoothing):
            add_squares(squares[parameter], gradients)
        sentences += len(target)
    return {name: squares[parameter] / sentences for name, parameter in model.named_parameters()}


def normalized(fisher: Weights, normalization: Normalization) -> Weights:
    """Eq. 5.8: `sent` is the mean as it stands; `max` makes the model's largest entry 1."""
    if normalization == "sent":
        return fisher
    largest = max(float(values.max()) for values in fisher.values())
    return {name: values / largest for name, values in fisher.items()}


def importance(fisher: Tensor, penalty: Penalty) -> Tensor:
    """Weight of each parameter's pull towards its old value (eq. 5.2, 5.10)."""
    return fisher / (fisher + 1) if penalty == "stable" else fisher


class Anchor(Regularizer):
    """Holds the parameters named in `fisher` near their `old` values."""

    old: Tensor
    stiffness: Tensor

    def __init__(self, old: Weights, fisher: Weights, strength: float, penalty: Penalty) -> None:
        super().__init__()
        self.names = list(fisher)
        self.register_buffer("old", self.flattened(old).detach())
        self.register_buffer("stiffness", strength * importance(self.flattened(fisher), penalty))

    def flattened(self, weights: Weights) -> Tensor:
        return torch.cat([weights[name].flatten() for name in self.names])

    def forward(self, model: nn.Module) -> Tensor:
        """λ/2 · Σ F (θ − θ*)²"""
        drift = self.flattened(dict(model.named_parameters())) - self.old
        return (self.stiffness * drift.square()).sum() / 2

    def penalty(self, network: nn.Module, batch: Batch) -> Tensor:
        return self.forward(network)
