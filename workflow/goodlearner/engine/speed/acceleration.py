"""Sets a training's precision, and wraps its update in the chosen execution mode."""

from collections.abc import Callable

import torch
from torch import Tensor

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.workloads import ExecutionMode
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.engine.speed import onednn
from goodlearner.engine.speed.compiling import compile_parts
from goodlearner.engine.speed.cuda_graphs import CudaGraphStep
from goodlearner.engine.speed.shapes import with_common_lengths
from goodlearner.engine.updaters import Updater
from goodlearner.nn.devices import has_bf16
from goodlearner.nn.optimizers import Muon

Update = Callable[[list[Json]], tuple[Tensor, int]]  # such as an updater's `step`


def takes_bf16(workspace: Workspace) -> bool:
    return has_bf16(workspace.device) if workspace.precision == "auto" else workspace.precision == "bf16"


def set_precision(updater: Updater, workspace: Workspace) -> None:
    updater.objective.bf16 = takes_bf16(workspace)
    if updater.objective.bf16 and isinstance(updater.optimizer, Muon):
        updater.optimizer.precision = torch.bfloat16


def update_by(mode: ExecutionMode, updater: Updater, recipe: Recipe, processes: int = 1) -> Update:
    if mode == "compiled":
        compile_parts(updater)
    if mode != "plain":
        return CudaGraphStep(updater, recipe, processes).step
    if not next(updater.network.parameters()).is_cpu:
        return updater.step
    if updater.objective.bf16:  # whose matrix products are always oneDNN's
        return on_few_lengths(updater.step)
    if onednn.is_worthwhile(recipe.width):
        return on_few_lengths(onednn.through_onednn()(updater.step))
    return updater.step


def on_few_lengths(step: Update) -> Update:
    """Pad an update's batches to a few lengths, because oneDNN is slow to build a kernel for each
    new shape.
    """
    return lambda samples: step([with_common_lengths(sample) for sample in samples])
