"""Writes a training's curves for TensorBoard."""

import re
from collections.abc import Mapping
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from goodlearner.core.descriptions.models import Model
from goodlearner.core.workspace import Workspace

NO_SCORES = ("update", "seconds", "processor_seconds", "training_loss")  # of a validation's point
LONGEST_PART = 100  # bytes; a folder's name may have 255


def run_name(model: Model, setting: str) -> str:
    """Return the name under which TensorBoard shows a training.

    It ends with the hash of the model's folder.
    """
    recipe = model.recipe
    methods = [each.name for each in recipe.regularizers + recipe.transforms]
    if recipe.positions not in ("sinusoidal", "anchored"):  # which the slug has
        methods.insert(0, recipe.positions.partition("@")[0])
    parts = filter(None, [model.slug, setting or ", ".join(methods)])
    safe = (
        re.sub(r"[^\w +,()=.-]+", " ", part).encode()[:LONGEST_PART].decode(errors="ignore") for part in parts
    )
    return " · ".join([*safe, f"seed {model.seed}", model.digest])


class Curves:
    def __init__(self, model: Model, workspace: Workspace, updates_done: int) -> None:
        """Open the log. What an interrupted training wrote after `updates_done` is hidden."""
        folder = Path(workspace.results, "curves", run_name(model, workspace.setting))
        self.writer = SummaryWriter(str(folder), purge_step=updates_done + 1, flush_secs=10)

    def add_loss(self, update: int, loss: float) -> None:
        self.writer.add_scalar("training/loss", loss, update)

    def add_validation(self, point: Mapping[str, float]) -> None:
        for name in point.keys() - NO_SCORES:
            self.writer.add_scalar(f"validation/{name}", point[name], point["update"])

    def close(self) -> None:
        self.writer.close()
