"""Sets up fairseq's trainer and its batches for a model's description."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np
import torch
from fairseq import tasks
from fairseq.data.data_utils import batch_by_size
from fairseq.dataclass.configs import FairseqConfig
from fairseq.trainer import Trainer
from omegaconf import OmegaConf

from goodlearner.descriptions.models import Recipe
from goodlearner.descriptions.routing import Routing
from goodlearner.engine.adam import ADAM
from goodlearner.engine.batches import Pairs
from goodlearner.engine.plugins import NAME
from goodlearner.engine.team import Team
from goodlearner.errors import UserError
from goodlearner.files import Json
from goodlearner.nn.transformer import Symbols

SEED_SPACING = 10**7  # fairseq reseeds each update with seed + update


def new_trainer(
    recipe: Recipe,
    symbols: Symbols,
    seed: int,
    device: str,
    crash_folder: str,
    routing: Routing | None = None,
    processes: int = 1,
) -> Trainer:
    cfg = OmegaConf.structured(FairseqConfig)
    cfg.common.seed = seed * SEED_SPACING
    cfg.common.cpu = device == "cpu"
    cfg.checkpoint.save_dir = crash_folder
    cfg.distributed_training.distributed_world_size = processes
    cfg.distributed_training.ddp_backend = "legacy_ddp"  # copes with parameters that a batch leaves unused
    cfg.optimization.clip_norm = recipe.clip_norm
    cfg.optimization.lr = rates = [recipe.learning_rate]
    cfg.task = cfg.model = cfg.criterion = {"_name": NAME}
    cfg.lr_scheduler = {"_name": "inverse_sqrt", "lr": rates, "warmup_updates": recipe.warmup}
    if recipe.optimizer == "adam":
        cfg.optimizer = {"_name": ADAM, "weight_decay": recipe.weight_decay}
    else:
        cfg.optimizer = {"_name": "sgd", "lr": rates, "momentum": 0.0, "weight_decay": recipe.weight_decay}

    torch.manual_seed(cfg.common.seed)
    task = tasks.setup_task(cfg.task, recipe=recipe, symbols=symbols, routing=routing)
    return Trainer(cfg, task, task.build_model(cfg.model), task.build_criterion(cfg.criterion))


class Schedule:
    """The batches of every update. They follow from the seed alone, so resuming needs no saved state."""

    def __init__(self, pairs: Pairs, recipe: Recipe, seed: int) -> None:
        self.pairs, self.seed, self.accumulate = pairs, seed, recipe.accumulate
        rows = np.random.default_rng(seed).permutation(len(pairs))
        rows = rows[pairs.sizes[rows] <= min(recipe.max_length, recipe.batch_tokens)]
        self.too_long = len(pairs) - len(rows)
        if len(rows) == 0:
            raise UserError("no training pair fits the recipe's `max_length` and `batch_tokens`")
        for column in filter(None, [pairs.target, pairs.source]):  # as fairseq orders them
            rows = rows[np.argsort(column.lengths[rows], kind="stable")]
        sizes = pairs.sizes[rows].astype(np.int64)
        self.batches = batch_by_size(rows, None, sizes, recipe.batch_tokens, required_batch_size_multiple=8)
        self.updates_per_epoch = math.ceil(len(self.batches) / self.accumulate)

    def sample(self, batch: np.ndarray, team: Team) -> Json:
        """One process's part of a batch. With no rows left for it, it goes through the motions."""
        rows = batch[team.rank :: team.size]
        tokens = int(self.pairs.target.lengths[rows].sum())
        rows = rows if tokens else batch[:1]
        source, target = self.pairs.padded(rows)
        return {"source": source, "target": target, "tokens": tokens, "rows": torch.tensor(rows)}

    def after(self, updates: int, team: Team) -> Iterator[list[Json]]:
        first_epoch, done = divmod(updates, self.updates_per_epoch)
        for epoch in count(first_epoch):
            order = np.random.default_rng([self.seed, epoch]).permutation(len(self.batches))
            for start in range(done * self.accumulate, len(order), self.accumulate):
                chosen = order[start : start + self.accumulate]
                yield [self.sample(self.batches[index], team) for index in chosen]
            done = 0
