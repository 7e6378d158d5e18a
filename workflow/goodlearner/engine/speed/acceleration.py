"""How a model's updates are made: in which precision, and in which way."""

from collections.abc import Callable

import torch
from torch import Tensor

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.workloads import Way
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.engine.speed import wide_vectors
from goodlearner.engine.speed.compiling import compile_parts
from goodlearner.engine.speed.replays import Replays
from goodlearner.engine.updaters import Updater
from goodlearner.nn.optimizers import Muon

BF16_CAPABILITY = (8, 0)  # older cards only emulate it


def has_bf16(device: str) -> bool:
    return device == "cuda" and torch.cuda.get_device_capability() >= BF16_CAPABILITY


def set_precision(updater: Updater, workspace: Workspace) -> None:
    updater.objective.bf16 = workspace.bf16 and has_bf16(workspace.device)
    if updater.objective.bf16 and isinstance(updater.optimizer, Muon):
        updater.optimizer.precision = torch.bfloat16


def update_by(
    way: Way, updater: Updater, recipe: Recipe, processes: int = 1
) -> Callable[[list[Json]], tuple[Tensor, int]]:
    if way == "compiled":
        compile_parts(updater)
    if way != "plain":
        return Replays(updater, recipe, processes).step
    if next(updater.network.parameters()).is_cpu and wide_vectors.is_worthwhile(recipe.width):
        return wide_vectors.through_onednn()(updater.step)
    return updater.step
