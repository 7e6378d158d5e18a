"""Keeps a little of the old data, and goes on training on it (Chaudhry et al., 2019)."""

import random
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import torch
import torch.distributed as distributed
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only

from goodlearner.continual.base import Method, unwrapped, zero_for

ARRAY = "numpy array"


def detached(example: Any) -> Any:
    """Copy an example's tensors. A row of a large tensor would keep all of it alive, and be saved with it."""
    return tree_map_only(Tensor, lambda tensor: tensor.detach().clone(), example)


def packed(value: Any) -> Any:
    """Convert a value to what `torch.load` reads without running code. Any mapping becomes a dict."""
    if isinstance(value, Mapping):
        return {key: packed(each) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(packed, value))
    if type(value).__module__ == "numpy":
        return {ARRAY: torch.tensor(value.copy())} if value.ndim else value.item()
    return detached(value)


def unpacked(value: Any) -> Any:
    if isinstance(value, dict):
        return (
            value[ARRAY].numpy() if ARRAY in value else {key: unpacked(each) for key, each in value.items()}
        )
    return type(value)(map(unpacked, value)) if type(value) in (list, tuple) else value


class Replay(Method):
    """The penalty strength · `loss(model, examples)`, on `batch_size` of at most `capacity` old examples.

    Every choice follows from `seed` and the counts, so a loaded copy goes on as the saved one would have.
    """

    def __init__(
        self,
        loss: Callable[[Any, list[Any]], Tensor],
        capacity: int,
        batch_size: int = 16,
        strength: float = 1.0,
        seed: int = 0,
    ) -> None:
        super().__init__()
        if capacity < 1 or batch_size < 1:
            raise ValueError("the capacity and the batch size must be 1 or more")
        self.loss, self.capacity, self.batch_size = loss, capacity, batch_size
        self.strength, self.seed, self.seen, self.draws = strength, seed, 0, 0
        self.examples: list[Any] = []

    def get_extra_state(self) -> dict[str, Any]:
        names = ("capacity", "batch_size", "strength", "seed", "seen", "draws")
        return {name: getattr(self, name) for name in names} | {"examples": packed(self.examples)}

    def set_extra_state(self, state: dict[str, Any]) -> None:
        vars(self).update(state, examples=unpacked(state["examples"]))

    def remember(self, examples: Iterable[Any]) -> None:
        """Add examples by reservoir sampling (Vitter, 1985), so that each so far is equally likely to be
        kept.
        """
        generator = random.Random(f"{self.seed} {self.seen}")
        for example in examples:
            self.seen += 1
            if len(self.examples) < self.capacity:
                self.examples.append(detached(example))
            elif (place := generator.randrange(self.seen)) < self.capacity:
                self.examples[place] = detached(example)

    def sample(self) -> list[Any]:
        """Draw a batch of the kept examples. Each process draws a different one."""
        rank = distributed.get_rank() if distributed.is_available() and distributed.is_initialized() else 0
        self.draws += 1
        generator = random.Random(f"{self.seed} {self.draws} {rank}")
        return generator.sample(self.examples, min(self.batch_size, len(self.examples)))

    def forward(self, model: nn.Module, batch: Any = None) -> Tensor:
        return (
            self.strength * self.loss(unwrapped(model), self.sample()) if self.examples else zero_for(model)
        )
