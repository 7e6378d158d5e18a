"""The protocol of every method, and the bookkeeping of a model's weights."""

from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch import Tensor, nn

Weights = dict[str, Tensor]  # by the names that `named_parameters` gives
WRAPPERS = (nn.parallel.DistributedDataParallel, nn.DataParallel)


def unwrapped(model: nn.Module) -> nn.Module:
    """Without the wrappers for several devices and for compilation, which change the parameters' names."""
    inner = model.module if isinstance(model, WRAPPERS) else getattr(model, "_orig_mod", None)
    return unwrapped(inner) if isinstance(inner, nn.Module) else model


def trainable(model: nn.Module) -> Weights:
    """Tied weights come once."""
    return {name: each for name, each in unwrapped(model).named_parameters() if each.requires_grad}


def precise(tensor: Tensor) -> Tensor:
    """In 32 bits at least: a small drift of a 16-bit weight would vanish when it is squared."""
    return tensor.to(torch.promote_types(tensor.dtype, torch.float32))


def zero_for(model: nn.Module) -> Tensor:
    return next(model.parameters()).new_zeros((), dtype=torch.float32)


class Tensors(nn.Module):
    """A copy of a tensor for each of some parameters, saved by `state_dict`."""

    def __init__(self, tensors: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.names = list(tensors)
        for name, tensor in tensors.items():
            self.register_buffer(name.replace(".", "/") + "/", precise(tensor.detach()).clone())

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def beside(self, name: str, parameter: Tensor) -> Tensor:
        """It follows the parameter to its device."""
        key = name.replace(".", "/") + "/"
        if (tensor := self.get_buffer(key)).device != parameter.device:
            setattr(self, key, tensor := tensor.to(parameter.device))
        return tensor


class Method(nn.Module):
    """Add `method(model, batch)` to the loss, and call `method.after_update(model)` after each update.

    Under several processes, each has its own copy. The penalties are averaged like the rest of the loss.
    """

    def forward(self, model: nn.Module, batch: Any = None) -> Tensor:
        return zero_for(model)

    def after_update(self, model: nn.Module) -> None:
        """The weights have just moved, and still hold the gradients that moved them."""

    def values_kept(self) -> int:
        """The numbers that it holds in memory."""
        return sum(buffer.numel() for buffer in self.buffers())
