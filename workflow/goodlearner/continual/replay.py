"""Keeps a little of the old data, and goes on training on it (Chaudhry et al., 2019)."""

import random
from collections.abc import Callable, Iterable
from typing import Any

import torch.distributed as distributed
from torch import Tensor, nn

from goodlearner.continual.base import Method, unwrapped, zero_for


class Replay(Method):
    """strength · `loss(model, examples)`, on `batch_size` of the at most `capacity` examples that it keeps.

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
        return {name: getattr(self, name) for name in names} | {"examples": list(self.examples)}

    def set_extra_state(self, state: dict[str, Any]) -> None:
        vars(self).update(state, examples=list(state["examples"]))

    def remember(self, examples: Iterable[Any]) -> None:
        """Each example so far is equally likely to be kept (Vitter, 1985)."""
        generator = random.Random(f"{self.seed} {self.seen}")
        for example in examples:
            self.seen += 1
            if len(self.examples) < self.capacity:
                self.examples.append(example)
            elif (place := generator.randrange(self.seen)) < self.capacity:
                self.examples[place] = example

    def sample(self) -> list[Any]:
        """Each process draws its own."""
        rank = distributed.get_rank() if distributed.is_available() and distributed.is_initialized() else 0
        self.draws += 1
        generator = random.Random(f"{self.seed} {self.draws} {rank}")
        return generator.sample(self.examples, min(self.batch_size, len(self.examples)))

    def forward(self, model: nn.Module, batch: Any = None) -> Tensor:
        return (
            self.strength * self.loss(unwrapped(model), self.sample()) if self.examples else zero_for(model)
        )
