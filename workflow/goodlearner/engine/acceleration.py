"""Mixed precision, compilation and CUDA graphs, where the device and the config allow them."""

import torch

from goodlearner.descriptions.models import Recipe
from goodlearner.engine.graphs import Graphs
from goodlearner.engine.updaters import Updater
from goodlearner.nn.objective import Objective, translation_loss
from goodlearner.nn.optimizers import Muon
from goodlearner.workspace import Workspace

BF16_CAPABILITY = (8, 0)  # older cards only emulate it
LENGTH_MULTIPLE = 8


def has_bf16(device: str) -> bool:
    return device == "cuda" and torch.cuda.get_device_capability() >= BF16_CAPABILITY


def accelerate(objective: Objective, workspace: Workspace, backend: str = "inductor") -> int:
    """Gives the multiple that the lengths of batches are to be padded to."""
    objective.bf16 = workspace.bf16 and has_bf16(workspace.device)
    if not workspace.compiles:
        return 1
    objective.translation_loss = torch.compile(translation_loss, dynamic=True, backend=backend)
    return LENGTH_MULTIPLE


def accelerate_updates(updater: Updater, recipe: Recipe, workspace: Workspace) -> int:
    """`accelerate`, with what needs the network or the optimiser."""
    multiple = accelerate(updater.objective, workspace)
    if updater.objective.bf16 and isinstance(updater.optimizer, Muon):
        updater.optimizer.precision = torch.bfloat16
    is_plugged_in = "@" in recipe.positions  # it may draw numbers on the host, which a replay would repeat
    if workspace.device == "cuda" and workspace.graphs and not is_plugged_in:
        updater.objective.graphs = Graphs(updater.objective, updater.network)
    return multiple
