"""The Fisher values of our Transformer (thesis section 5.1). `goodlearner.continual` has the penalties."""

from collections.abc import Iterable

import torch
from torch import Tensor

from goodlearner.continual import Weights, fisher
from goodlearner.nn.forgetting.sentence_gradients import LAYERS, sentence_gradients
from goodlearner.nn.kernels import add_squares
from goodlearner.nn.loss import cross_entropy
from goodlearner.nn.transformer import Transformer


def empirical_fisher(
    model: Transformer, batches: Iterable[tuple[Tensor | None, Tensor]], smoothing: float
) -> Weights:
    """Return the mean over sentences of each sentence's squared gradient (eq. 5.7).

    Tied weights count once.
    """
    squares: dict[Tensor, Tensor] = {
        parameter: torch.zeros_like(parameter) for parameter in model.parameters()
    }
    sentences = 0
    for source, target in batches:
        for parameter, gradients in sentence_gradients(model.eval(), source, target, smoothing):
            add_squares(squares[parameter], gradients)
        sentences += len(target)
    return {name: squares[parameter] / sentences for name, parameter in model.named_parameters()}


def has_plain_layers(model: Transformer) -> bool:
    """Tell whether `sentence_gradients` can compute the gradient of every parameter of a model."""
    owners = (module for module in model.modules() if list(module.parameters(recurse=False)))
    return all(isinstance(module, LAYERS) for module in owners)


def fisher_of(
    model: Transformer, batches: Iterable[tuple[Tensor | None, Tensor]], smoothing: float
) -> Weights:
    """Return the empirical Fisher diagonal, in batches if the model's layers allow it and else by
    sentence.
    """
    if has_plain_layers(model):
        return empirical_fisher(model, batches, smoothing)
    pairs = (
        (source if source is None else source[[row]], target[[row]])
        for source, target in batches
        for row in range(len(target))
    )
    return fisher(model, lambda network, pair: cross_entropy(network(*pair), pair[1], smoothing), pairs)
