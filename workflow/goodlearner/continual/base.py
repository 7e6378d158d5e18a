"""The protocol of every method, and the bookkeeping of a model's weights."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import torch
from torch import Tensor, nn

Weights = dict[str, Tensor]  # by the names that `named_parameters` gives
WRAPPERS = (nn.parallel.DistributedDataParallel, nn.DataParallel)
WRAPPED = ("_orig_mod", "_checkpoint_wrapped_module")


def unwrapped(model: nn.Module) -> nn.Module:
    """Return the model inside the wrappers of DDP and `torch.compile`, which change the parameters' names."""
    inner = model.module if isinstance(model, WRAPPERS) else getattr(model, "_orig_mod", None)
    return unwrapped(inner) if isinstance(inner, nn.Module) else model


def plain_name(name: str) -> str:
    """Return a parameter's name without the parts that compilation and activation checkpointing add."""
    return ".".join(part for part in name.split(".") if part not in WRAPPED)


def parameters_of(model: nn.Module, with_aliases: bool = False) -> Weights:
    named = unwrapped(model).named_parameters(remove_duplicate=not with_aliases)
    return {plain_name(name): each for name, each in named}


def trainable(model: nn.Module) -> Weights:
    """Return the parameters that require a gradient, by name. Tied weights come once."""
    return {name: each for name, each in parameters_of(model).items() if each.requires_grad}


def parameters_named(model: nn.Module, names: Iterable[str]) -> Weights:
    parameters, wanted = parameters_of(model, with_aliases=True), [plain_name(name) for name in names]
    if lacking := [name for name in wanted if name not in parameters]:
        raise ValueError(f"the model has no parameter {lacking[0]!r}")
    return {name: parameters[name] for name in wanted}


def old_part(name: str, parameter: Tensor, old: Tensor) -> Tensor:
    """Return the slice of a parameter that `old` covers.

    It may have grown, as embeddings do for new tokens.
    """
    if parameter.shape == old.shape:
        return parameter
    if parameter.dim() != old.dim() or any(
        now < then for now, then in zip(parameter.shape, old.shape, strict=True)
    ):
        raise ValueError(f"{name} had the shape {tuple(old.shape)}, and now has {tuple(parameter.shape)}")
    return parameter[tuple(map(slice, old.shape))]


def precise(tensor: Tensor) -> Tensor:
    """Widen a tensor to at least 32 bits, since a small drift of a 16-bit weight vanishes when it
    is squared.
    """
    return tensor.to(torch.promote_types(tensor.dtype, torch.float32))


def zero_for(model: nn.Module) -> Tensor:
    return next(model.parameters()).new_zeros((), dtype=torch.float32)


class ParameterCopies(nn.Module):
    """A copy of a tensor for each of some parameters, saved by `state_dict`."""

    def __init__(self, tensors: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.keys: dict[str, str] = {}  # of the buffers, which cannot have dots
        for name, tensor in tensors.items():
            self[name] = tensor

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys)

    def __contains__(self, name: str) -> bool:
        return name in self.keys

    def __setitem__(self, name: str, tensor: Tensor) -> None:
        key = self.keys[plain_name(name)] = plain_name(name).replace(".", "/") + "/"
        self.register_buffer(key, precise(tensor.detach()).clone())

    def beside(self, name: str, parameter: Tensor) -> Tensor:
        """Return the tensor that is kept for `parameter`, moved to the parameter's device."""
        tensor: Tensor = getattr(self, self.keys[name])
        if tensor.device != parameter.device:
            setattr(self, self.keys[name], tensor := tensor.to(parameter.device))
        return tensor

    def extend(self, name: str, whole: Tensor) -> None:
        """Grow the tensor for a parameter that is new or has grown.

        `whole` has the values of the new entries.
        """
        if name in self and self.beside(name, whole).shape == whole.shape:
            return
        old = self.beside(name, whole) if name in self else None
        self[name] = whole
        if old is not None:
            old_part(name, self.beside(name, whole), old).copy_(old)

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> "ParameterCopies":
        """Move the tensors but never cast them, because small importances would vanish in 16 bits."""
        super()._apply(lambda tensor: tensor.to(fn(tensor.new_empty(0)).device), recurse)
        return self

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *arguments: Any) -> None:
        """Load the saved tensors, which may be more, or larger, than those that this was made with."""
        for key in (key for key in state_dict if key.startswith(prefix)):
            name, saved = key.removeprefix(prefix).rstrip("/").replace("/", "."), state_dict[key]
            if name not in self or self.get_buffer(self.keys[name]).shape != saved.shape:
                self[name] = saved
        super()._load_from_state_dict(state_dict, prefix, *arguments)


class Method(nn.Module):
    """Add `method(model, batch)` to the loss, and call `method.after_update(model)` after each update.

    Under several processes, each has its own copy. The penalties are averaged like the rest of the loss.
    """

    def forward(self, model: nn.Module, batch: Any = None) -> Tensor:
        return zero_for(model)

    def after_update(self, model: nn.Module) -> None:
        """React to an update. The weights have just moved, and still hold the gradients that moved them."""

    def values_kept(self) -> int:
        """Return how many numbers the method holds in memory."""
        return sum(buffer.numel() for buffer in self.buffers())
