"""Label-smoothed cross-entropy, summed over tokens, as fairseq defines it."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from goodlearner.nn.transformer import Stack
from goodlearner.symbols import PAD

ROWS_AT_ONCE = 128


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


class OutputLoss(torch.autograd.Function):
    """The output layer and the same loss, for so few rows at once that their logits stay in a CPU's cache."""

    @staticmethod
    def forward(context: Any, states: Tensor, weight: Tensor, target: Tensor, smoothing: float) -> Tensor:
        # The smoothed target is `each` on every symbol, and `extra` more on the right one.
        each = smoothing / (len(weight) - 1)
        extra = 1 - smoothing - each
        expected_weight = extra * weight[target] + each * weight.sum(0)
        for_weight = (
            (-each * states.sum(0)).repeat(len(weight), 1).index_add_(0, target, states, alpha=-extra)
        )
        for_states, loss = -expected_weight, -(states * expected_weight).sum(1)
        for rows in (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(states), ROWS_AT_ONCE)):
            logits = F.linear(states[rows], weight)
            probabilities = logits.softmax(-1)
            loss[rows] += logits.amax(-1) - probabilities.amax(-1).log()  # the log of the normaliser
            for_states[rows].addmm_(probabilities, weight)
            for_weight.addmm_(probabilities.T, states[rows])
        context.save_for_backward(for_states, for_weight)
        return loss.sum()

    @staticmethod
    def backward(context: Any, *upstream: Tensor) -> tuple[Tensor, Tensor, None, None]:
        for_states, for_weight = context.saved_tensors
        return upstream[0] * for_states, upstream[0] * for_weight, None, None


def training_loss(stack: Stack, states: Tensor, target: Tensor, smoothing: float) -> Tensor:
    if not states.is_cpu:  # picking out the real tokens would make the host wait for the GPU
        return cross_entropy(stack.logits(states), target, smoothing)
    real = (target != PAD).flatten().nonzero()[:, 0]
    states, target = states.flatten(0, 1).index_select(0, real), target.flatten()[real]
    return OutputLoss.apply(states, stack.embed_tokens.weight, target, smoothing)
