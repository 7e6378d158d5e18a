"""The training objective: the translation loss plus every regulariser's penalty, such as that of EWC."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor, nn

from goodlearner.nn import kernels
from goodlearner.nn.kernels import in_fp32
from goodlearner.nn.regularizers import Batch, Regularizer
from goodlearner.nn.transformer import Transformer


def translation_loss(
    network: Transformer, batch: Batch, smoothing: float, dtype: torch.dtype | None = None
) -> Tensor:
    batch.context = context = network.encode(batch.source, batch.heads, dtype)
    loss = network.loss(network.states(context, batch.target), context, batch.target, smoothing)
    if dtype and context.source is not None:  # a penalty may read it, and penalties stay in 32 bits
        context.source = in_fp32(context.source)
    return loss


class Objective(nn.Module):
    def __init__(self, smoothing: float) -> None:
        super().__init__()
        self.smoothing, self.bf16 = smoothing, False
        self.regularizers = nn.ModuleList()

    def __iter__(self) -> Iterator[Regularizer]:
        return (each for each in self.regularizers if isinstance(each, Regularizer))

    def losses(self, network: Transformer, batch: Batch) -> tuple[Tensor, Tensor]:
        # On a CPU, autocast's many conversions cost more than they save. So the layers themselves take bf16.
        dtype = torch.bfloat16 if self.bf16 and kernels.on_cpu(batch.target) else None
        autocast: AbstractContextManager = nullcontext()
        if self.bf16 and not dtype:
            # A cache would hand the E step's copies of the weights, which take no gradient, to the M step.
            autocast = torch.autocast(batch.target.device.type, torch.bfloat16, cache_enabled=False)
        with autocast:
            for each in self:
                each.before_batch(network, batch)
            total = loss = translation_loss(network, batch, self.smoothing, dtype)
            for each in self:
                total = total + each.summed_penalty(network, batch)
        return total, loss

    def forward(self, network: Transformer, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the loss with the penalties and the loss without them, both summed over tokens."""
        total, loss = self.losses(network, batch)
        if not batch.tokens:  # a process with no part in this batch
            total, loss = 0 * total, 0 * loss
        return total, loss.detach()

    def after_update(self, network: Transformer) -> None:
        for each in self:
            each.after_update(network)
