"""What training minimises, under either engine."""

from collections.abc import Iterator
from contextlib import nullcontext

import torch
from torch import Tensor, nn

from goodlearner.nn.regularizers import Batch, Regularizer
from goodlearner.nn.transformer import Transformer


def translation_loss(network: Transformer, batch: Batch, smoothing: float) -> Tensor:
    batch.context = network.encode(batch.source, batch.heads)
    return network.loss(network.states(batch.context, batch.target), batch.context, batch.target, smoothing)


class Objective(nn.Module):
    def __init__(self, smoothing: float) -> None:
        super().__init__()
        self.smoothing, self.bf16 = smoothing, False
        self.regularizers = nn.ModuleList()

    def __iter__(self) -> Iterator[Regularizer]:
        return (each for each in self.regularizers if isinstance(each, Regularizer))

    def losses(self, network: Transformer, batch: Batch) -> tuple[Tensor, Tensor]:
        # A cache would hand the E step's copies of the weights, which take no gradient, to the M step.
        device = batch.target.device.type
        with torch.autocast(device, torch.bfloat16, cache_enabled=False) if self.bf16 else nullcontext():
            for each in self:
                each.before_batch(network, batch)
            total = loss = translation_loss(network, batch, self.smoothing)
            for each in self:
                total = total + each.summed_penalty(network, batch)
        return total, loss

    def forward(self, network: Transformer, batch: Batch) -> tuple[Tensor, Tensor]:
        """With and without the penalties, both summed over tokens."""
        total, loss = self.losses(network, batch)
        if not batch.tokens:  # a process with no part in this batch
            total, loss = 0 * total, 0 * loss
        return total, loss.detach()

    def after_update(self, network: Transformer) -> None:
        for each in self:
            each.after_update(network)
