"""Label-smoothed cross-entropy, summed over tokens, as fairseq defines it."""

import torch.nn.functional as F
from torch import Tensor

from goodlearner.nn import kernels
from goodlearner.nn.kernels import OutputLoss, aligned_linear
from goodlearner.symbols import PAD


def cross_entropy(logits: Tensor, target: Tensor, smoothing: float) -> Tensor:
    """Return the loss summed over all tokens but padding.

    fairseq spreads `smoothing` over the wrong symbols, and PyTorch over all of them, so it is rescaled.
    """
    symbols = logits.size(-1)
    return F.cross_entropy(
        logits.flatten(0, -2).float(),
        target.flatten(),
        ignore_index=PAD,
        reduction="sum",
        label_smoothing=smoothing * symbols / (symbols - 1),
    )


def training_loss(states: Tensor, weight: Tensor, target: Tensor, smoothing: float) -> Tensor:
    """Return what `cross_entropy` does, from the states before the output layer and that layer's `weight`."""
    # On a GPU, picking out the real tokens would make the host wait.
    if not kernels.on_cpu(states):
        return cross_entropy(aligned_linear(states, weight), target, smoothing)
    real = (target != PAD).flatten().nonzero()[:, 0]
    states, target = states.flatten(0, 1).index_select(0, real), target.flatten()[real]
    return OutputLoss.apply(states, weight, target, smoothing)
