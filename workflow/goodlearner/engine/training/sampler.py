"""The batches of every update. They follow from the seed alone, so resuming needs no saved state."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
import torch

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json
from goodlearner.engine.batches import Pairs
from goodlearner.engine.batching import Batcher, epoch_batches, fitting, padded_batches
from goodlearner.engine.methods.transforms import Transforms
from goodlearner.engine.training.process_group import ProcessGroup
from goodlearner.symbols import PAD


def weighted_rows(offsets: np.ndarray, weights: Sequence[float]) -> np.ndarray:
    """Return an epoch's rows, with each dataset's repeated by its weight. A fraction is evenly spread."""
    parts = []
    for first, size, weight in zip(offsets, np.diff(offsets), weights, strict=False):
        drawn = max(1, round(weight * size)) if size else 0
        parts.append(first + np.arange(drawn) * size // max(drawn, 1))
    return np.concatenate(parts)


def trimmed(side: torch.Tensor) -> torch.Tensor:
    return side[:, : int((side != PAD).sum(1).max())].contiguous()


class BatchSampler:
    def __init__(
        self,
        pairs: Pairs,
        recipe: Recipe,
        seed: int,
        batcher: Batcher = padded_batches,
        transforms: Transforms | None = None,
    ) -> None:
        self.pairs, self.seed, self.accumulate = pairs, seed, recipe.accumulate
        self.transforms = transforms
        fits = fitting(pairs.sizes, recipe)
        self.too_long = int((~fits).sum())
        rows = np.random.default_rng(seed).permutation(weighted_rows(pairs.target.offsets, pairs.weights))
        if len(rows := rows[fits[rows]]) == 0:
            raise UserError("no training pair fits the recipe's `max_length` and `batch_tokens`")
        sources, targets = (pairs.source or pairs.target).lengths, pairs.target.lengths
        self.batches = epoch_batches(rows, sources, targets, recipe, batcher)
        self.updates_per_epoch = math.ceil(len(self.batches) / self.accumulate)

    def sample(self, batch: np.ndarray, group: ProcessGroup, draw: Sequence[int] = ()) -> Json:
        """Return this process's part of a batch.

        If no rows are left for it, it gets one that counts as no tokens.
        """
        source, target = self.pairs.padded(batch)
        if self.transforms:
            source, target = self.transforms(source, target, np.random.default_rng([self.seed, *draw, 1]))
        has_part = group.rank < len(target)
        own = slice(group.rank, None, group.size) if has_part else slice(1)
        sides = {"source": source, "target": target}
        sample: Json = {name: None if side is None else trimmed(side[own]) for name, side in sides.items()}
        counts = {
            "tokens": int((target[own] != PAD).sum()) if has_part else 0,
            "all_tokens": int((target != PAD).sum()),
        }
        return sample | counts | {"rows": torch.tensor(batch[own]) if len(batch) == len(target) else None}

    def after(self, updates: int, group: ProcessGroup) -> Iterator[list[Json]]:
        first_epoch, done = divmod(updates, self.updates_per_epoch)
        for epoch in count(first_epoch):
            order = np.random.default_rng([self.seed, epoch]).permutation(len(self.batches))
            for start in range(done * self.accumulate, len(order), self.accumulate):
                chosen = order[start : start + self.accumulate]
                yield [self.sample(self.batches[index], group, (epoch, index)) for index in chosen]
            done = 0
