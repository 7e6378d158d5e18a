"""Label-smoothed cross-entropy, summed over tokens, as fairseq defines it."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from goodlearner.nn.transformer import Stack
from goodlearner.symbols import PAD


def cross_entropy(logits: Tensor, target: Tensor, smoothing: float) -> Tensor:
    """The definition. fairseq spreads `smoothing` over the wrong symbols, torch over all of them."""
    symbols = logits.size(-1)
    return F.cross_entropy(
        logits.flatten(0, -2).float(),
        target.flatten(),
        ignore_index=PAD,
        reduction="sum",
        label_smoothing=smoothing * symbols / (symbols - 1),
    )


class FusedCrossEntropy(torch.autograd.Function):
    """The same value with fewer passes over the logits, the largest tensor of a training step."""

    @staticmethod
    def forward(context: Any, logits: Tensor, target: Tensor, smoothing: float) -> Tensor:
        each_wrong = smoothing / (logits.size(-1) - 1)
        extra_for_right = 1 - smoothing - each_wrong
        log_probabilities = logits.float().log_softmax(-1)
        right = target[:, None]
        loss = -extra_for_right * log_probabilities.gather(1, right).sum()
        loss -= each_wrong * log_probabilities.sum()
        context.gradient = log_probabilities.exp_().sub_(each_wrong)
        context.gradient.scatter_(1, right, -extra_for_right, reduce="add")
        return loss

    @staticmethod
    def backward(context: Any, *upstream: Tensor) -> tuple[Tensor, None, None]:
        return context.gradient.mul_(upstream[0]), None, None


def training_loss(stack: Stack, states: Tensor, target: Tensor, smoothing: float) -> Tensor:
    real = (target != PAD).flatten().nonzero()[:, 0]
    logits = stack.logits(states.flatten(0, 1).index_select(0, real))
    return FusedCrossEntropy.apply(logits, target.flatten()[real], smoothing)
