"""The small part in which the engines differ: how pairs are batched, and how a batch moves the weights."""

from typing import Protocol

import numpy as np
import torch
import torch.distributed as distributed
from torch import Tensor, nn

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.routing import Routing
from goodlearner.core.files import Json
from goodlearner.engine.batching import padded_batches
from goodlearner.nn.architectures import new_network, own_regularizers
from goodlearner.nn.objective import Objective
from goodlearner.nn.optimizers import (
    Optimizer,
    Rate,
    hidden_matrices,
    new_optimizer,
    rate_schedule,
    scale_and_clip,
)
from goodlearner.nn.regularizers import Batch
from goodlearner.nn.transformer import Transformer, VocabularySizes

SEED_SPACING = 10**7  # each update is seeded with seed + update, as in fairseq


class Updater(Protocol):
    network: Transformer
    objective: Objective
    seed: int  # of the first update
    updates: int
    rate: Rate

    def __init__(
        self,
        recipe: Recipe,
        symbols: VocabularySizes,
        seed: int,
        device: str,
        routing: Routing | None,
        processes: int,
    ) -> None: ...

    @staticmethod
    def batches(rows: np.ndarray, sizes: np.ndarray, max_tokens: int) -> list[np.ndarray]:
        """Cut `rows`, in their order, into batches of at most `max_tokens` with padding."""

    @property
    def optimizer(self) -> Optimizer: ...

    def follow(self, rate: Rate) -> None: ...

    def step(self, samples: list[Json]) -> tuple[Tensor, int]:
        """Make one update.

        Return the loss per token, without penalties, and the target tokens of all processes.
        """

    def state_dict(self) -> Json:
        """Return the `optimizer` and the `schedule_updates` of a checkpoint."""

    def load_state_dict(self, state: Json) -> None: ...


def as_batch(sample: Json, update: int, device: str | None = None) -> Batch:
    def moved(name: str) -> Tensor | None:
        tensor: Tensor | None = sample.get(name)
        if tensor is None or device != "cuda":
            return tensor
        return tensor.pin_memory().to(device, non_blocking=True)

    target = moved("target")
    assert target is not None
    return Batch(moved("source"), target, sample["tokens"], moved("rows"), update)


def summed_over_processes(parameters: list[nn.Parameter], loss: Tensor) -> Tensor:
    """All-reduce the gradients and the loss in one exchange, and return the summed loss."""
    gradients = []
    for each in parameters:
        if each.grad is None:
            each.grad = torch.zeros_like(each)
        gradients.append(each.grad)
    flat = torch.cat([loss.float().view(1), *(each.flatten() for each in gradients)])
    distributed.all_reduce(flat)
    parts = flat[1:].split([each.numel() for each in gradients])
    torch._foreach_copy_(gradients, [part.view_as(each) for part, each in zip(parts, gradients, strict=True)])
    return flat[0]


def tokens_of(samples: list[Json]) -> int:
    """Return the number of target tokens in an update, over all processes."""
    return sum(int(sample.get("all_tokens") or sample["tokens"]) for sample in samples)


class TorchUpdater:
    """Makes the same updates as fairseq's trainer does for our models, in plain PyTorch."""

    def __init__(
        self,
        recipe: Recipe,
        symbols: VocabularySizes,
        seed: int,
        device: str,
        routing: Routing | None,
        processes: int,
    ) -> None:
        self.recipe, self.seed, self.device, self.processes = recipe, seed * SEED_SPACING, device, processes
        torch.manual_seed(self.seed)
        self.network = new_network(recipe, symbols, routing).to(device)
        self.objective = Objective(recipe.label_smoothing)
        self.objective.regularizers.extend(own_regularizers(self.network))
        self.parameters = list(self.network.parameters())
        self.optimizer = new_optimizer(recipe, self.parameters, hidden_matrices(self.network))
        self.updates, self.rate = 0, rate_schedule(recipe)

    @staticmethod
    def batches(rows: np.ndarray, sizes: np.ndarray, max_tokens: int) -> list[np.ndarray]:
        return padded_batches(rows, sizes, max_tokens)

    def follow(self, rate: Rate) -> None:
        self.rate = rate

    def step(self, samples: list[Json]) -> tuple[Tensor, int]:
        torch.manual_seed(self.seed + self.updates)
        self.network.train()
        self.optimizer.zero_grad()
        losses = []
        for sample in samples:
            total, loss = self.objective(self.network, as_batch(sample, self.updates, self.device))
            total.backward()
            losses.append(loss)
        loss = torch.stack(losses).sum()
        loss = summed_over_processes(self.parameters, loss) if self.processes > 1 else loss
        tokens = tokens_of(samples)
        scale_and_clip(self.parameters, 1 / tokens, self.recipe.clip_norm)
        for group in self.optimizer.param_groups:
            group["lr"] = self.rate(self.updates)
        self.optimizer.step()
        self.updates += 1
        self.objective.after_update(self.network)
        return loss / tokens, tokens

    def state_dict(self) -> Json:
        return {"optimizer": self.optimizer.state_dict(), "schedule_updates": self.updates}

    def load_state_dict(self, state: Json) -> None:
        self.optimizer.load_state_dict(state["optimizer"])
        self.updates = state["schedule_updates"]
