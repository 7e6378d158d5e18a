"""The fairseq engine: its trainer and its batches, around our model and objective."""

import logging
import tempfile

import numpy as np
import torch
from fairseq import tasks
from fairseq.data.data_utils import batch_by_size
from fairseq.dataclass.configs import FairseqConfig
from fairseq.trainer import Trainer
from omegaconf import OmegaConf
from torch import Tensor

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.routing import Routing
from goodlearner.core.files import Json
from goodlearner.engine.batching import BATCH_MULTIPLE
from goodlearner.engine.fairseq.adam import ADAM, as_option
from goodlearner.engine.fairseq.parts import NAME
from goodlearner.engine.updaters import SEED_SPACING
from goodlearner.nn.architectures import own_regularizers
from goodlearner.nn.optimizers import Optimizer, Rate, hidden_matrices
from goodlearner.nn.transformer import VocabularySizes


def new_trainer(
    recipe: Recipe,
    symbols: VocabularySizes,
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
    cfg.optimization.lr = [recipe.learning_rate]
    cfg.task = cfg.model = cfg.criterion = {"_name": NAME}
    cfg.lr_scheduler = {"_name": ADAM, "recipe": as_option(recipe)}

    torch.manual_seed(cfg.common.seed)
    task = tasks.setup_task(cfg.task, recipe=recipe, symbols=symbols, routing=routing)
    model, criterion = task.build_model(cfg.model), task.build_criterion(cfg.criterion)
    criterion.objective.regularizers.extend(own_regularizers(model.network))
    cfg.optimizer = {"_name": ADAM, "recipe": as_option(recipe), "matrices": hidden_matrices(model.network)}
    return Trainer(cfg, task, model, criterion)


class FairseqUpdater:
    def __init__(
        self,
        recipe: Recipe,
        symbols: VocabularySizes,
        seed: int,
        device: str,
        routing: Routing | None,
        processes: int,
    ) -> None:
        logging.getLogger("fairseq").setLevel(logging.WARNING)
        self.trainer = new_trainer(recipe, symbols, seed, device, tempfile.gettempdir(), routing, processes)
        self.network, self.objective = (
            self.trainer.get_model().network.to(device),
            self.trainer.get_criterion().objective,
        )
        self.seed, self.rate = self.trainer.cfg.common.seed, self.trainer.lr_scheduler.rate

    @staticmethod
    def batches(rows: np.ndarray, sizes: np.ndarray, max_tokens: int) -> list[np.ndarray]:
        return list(batch_by_size(rows, None, sizes, max_tokens, required_batch_size_multiple=BATCH_MULTIPLE))

    @property
    def updates(self) -> int:
        return int(self.trainer.get_num_updates())

    @updates.setter
    def updates(self, updates: int) -> None:
        self.trainer.set_num_updates(updates)

    @property
    def optimizer(self) -> Optimizer:
        optimizer: Optimizer = self.trainer.optimizer.optimizer
        return optimizer

    def follow(self, rate: Rate) -> None:
        self.rate = self.trainer.lr_scheduler.rate = rate
        self.trainer.lr_step_update()

    def step(self, samples: list[Json]) -> tuple[Tensor, int]:
        logged = self.trainer.train_step(samples, raise_oom=True)
        self.objective.after_update(self.network)
        return torch.as_tensor(logged["loss"]), int(logged["sample_size"])

    def state_dict(self) -> Json:
        return {"optimizer": self.trainer.optimizer.state_dict(), "schedule_updates": self.updates}

    def load_state_dict(self, state: Json) -> None:
        self.trainer.optimizer.load_state_dict(state["optimizer"])
        self.updates = state["schedule_updates"]
