"""Estimates how much each weight matters to a task, by the diagonal of the Fisher information."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import torch
import torch.distributed as distributed
from torch import Tensor, nn

from goodlearner.continual.base import Weights, precise, trainable, unwrapped

Normalization = Literal["sent", "max"]
Penalty = Literal["orig", "stable"]


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Put a model into evaluation mode, and afterwards give each submodule its own mode back."""
    modes = [(module, module.training) for module in model.modules()]
    model.eval()
    try:
        yield
    finally:
        for module, mode in modes:
            module.training = mode


def fisher(
    model: nn.Module,
    loss: Callable[[Any, Any], Tensor],
    examples: Iterable[Any],
    across_processes: bool = False,
) -> Weights:
    """Return the mean over `examples` of each one's squared gradient (the thesis's eq. 5.7).

    `loss(model, example)` is a scalar. With `across_processes`, each process gives its own part of the
    examples, and all get the same result.
    """
    model, parameters, count = unwrapped(model), trainable(model), 0
    if not parameters:
        raise ValueError("the model has no trainable parameter")
    squares = {name: torch.zeros_like(precise(each)) for name, each in parameters.items()}
    # cuDNN gives no gradients for a recurrent layer that is not training.
    with evaluating(model), torch.enable_grad(), torch.backends.cudnn.flags(enabled=False):
        for count, example in enumerate(examples, 1):
            if (value := loss(model, example)).numel() != 1:
                raise ValueError(
                    f"the loss of one example must be a scalar, not of shape {tuple(value.shape)}"
                )
            gradients = torch.autograd.grad(value, list(parameters.values()), allow_unused=True)
            for total, gradient in zip(squares.values(), gradients, strict=True):
                if gradient is not None:
                    total += precise(gradient.to_dense()).square()
            if (
                not torch.stack([total.max().to(value.device) for total in squares.values() if total.numel()])
                .isfinite()
                .all()
            ):
                raise ValueError(f"example {count} has a gradient that is not finite")
    counted = next(iter(squares.values())).new_tensor(count)
    if across_processes:
        for total in [counted, *squares.values()]:
            distributed.all_reduce(total)
    if not counted:
        raise ValueError("there are no examples")
    return {name: total / float(counted) for name, total in squares.items()}


def normalized(fisher: Weights, normalization: Normalization) -> Weights:
    """Normalise the Fisher values (eq. 5.8).

    `sent` leaves the mean as it is, and `max` makes the largest 1.
    """
    if normalization not in ("sent", "max"):
        raise ValueError(f"the normalization must be 'sent' or 'max', not {normalization!r}")
    for name, values in fisher.items():
        if not values.is_meta and not (values.isfinite() & (values >= 0)).all():
            raise ValueError(f"the importance of {name} is negative or not finite")
    if normalization == "sent":
        return fisher
    largest = max(float(values.max()) for values in fisher.values())
    return {name: values / (largest or 1) for name, values in fisher.items()}


def importance(fisher: Tensor, penalty: Penalty) -> Tensor:
    """Weight of each parameter's pull towards its old value (eq. 5.2, 5.10)."""
    if penalty not in ("orig", "stable"):
        raise ValueError(f"the penalty must be 'orig' or 'stable', not {penalty!r}")
    return fisher / (fisher + 1) if penalty == "stable" else fisher
