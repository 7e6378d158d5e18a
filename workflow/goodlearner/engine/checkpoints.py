"""A model's checkpoints. They hold only tensors and plain values, so loading one runs no code."""

import io
import pickle
import time
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import torch
from torch.utils._pytree import tree_map_only

from goodlearner import FORMAT
from goodlearner.core.descriptions.models import UNSTABLE, Model
from goodlearner.core.errors import BROKEN_STREAM, DamagedFile, UserError, warn
from goodlearner.core.files import Json, atomically
from goodlearner.core.workspace import CHECKPOINTS, Workspace, saved_updates
from goodlearner.data.encode.subwords import read_symbols
from goodlearner.engine.methods.named import install_scheme
from goodlearner.nn.architectures import new_network
from goodlearner.nn.devices import require_gpu
from goodlearner.nn.transformer import Transformer, VocabularySizes

UNREADABLE = (RuntimeError, EOFError, OSError, pickle.UnpicklingError)
READ_PAUSES = (1, 4)  # seconds


def patiently_read(path: Path) -> bytes:
    """Read a file, and try again after an error. Those of a network file system often pass."""
    for pause in READ_PAUSES:
        with suppress(OSError):
            return path.read_bytes()
        time.sleep(pause)
    return path.read_bytes()


def on_cpu(state: Json) -> Json:
    """Return a state that loads on a machine without a GPU. Tied weights still share their memory."""
    copies: dict[tuple, torch.Tensor] = {}

    def copied(tensor: torch.Tensor) -> torch.Tensor:
        key = tensor.device, tensor.data_ptr(), tensor.dtype, tensor.shape, tensor.stride()
        if key not in copies:
            copies[key] = tensor.cpu()
        return copies[key]

    moved: Json = tree_map_only(torch.Tensor, copied, state)
    return moved


def symbols_of(model: Model, workspace: Workspace) -> VocabularySizes:
    text = model.train[0]
    target = text.vocabulary("target")
    source = text.vocabulary("source") if text.source else None
    return VocabularySizes(
        source=len(read_symbols(workspace.folder(source))) if source else None,
        target=len(read_symbols(workspace.folder(target))),
        shared=source == target,
    )


class Checkpoints:
    """The files `checkpoints/<update>.pt` of one model."""

    def __init__(self, model: Model, workspace: Workspace) -> None:
        self.model, self.workspace = model, workspace
        self.folder = workspace.folder(model) / CHECKPOINTS

    def path(self, update: int) -> Path:
        return self.folder / f"{update}.pt"

    def save(self, update: int, state: Json) -> None:
        self.folder.mkdir(exist_ok=True)
        # Through a Python file, so that a full disk is an OSError.
        with atomically(self.path(update)) as partial, partial.open("wb") as file:
            torch.save(on_cpu(state) | {"format": FORMAT}, file)

    def load(self, update: int) -> Json:
        advice = f"Delete {self.workspace.folder(self.model)} to train the model again."
        if not self.path(update).exists():
            raise UserError(f"{self.path(update)} is missing. {advice}")
        # Read first, because torch reports a failing disk and a broken file alike.
        content = io.BytesIO(patiently_read(self.path(update)))
        try:
            if zipfile.ZipFile(content).testzip():
                raise zipfile.BadZipFile
        except (*BROKEN_STREAM, ValueError, NotImplementedError) as error:
            raise DamagedFile(self.path(update), advice) from error
        content.seek(0)
        try:
            state: Json = torch.load(content, map_location="cpu", weights_only=True)
        except UNREADABLE as error:
            raise UserError(
                f"{self.path(update)} is whole, but PyTorch could not load it: {error}"
            ) from error
        return state

    def newest(self) -> Json | None:
        """Load the newest checkpoint that is whole and that training can resume from, if there is one."""
        for update in reversed(saved_updates(self.folder.parent)):
            try:
                if "optimizer" in (state := self.load(update)):
                    return state
            except DamagedFile:
                warn(f"{self.path(update)} is damaged; going back to the checkpoint before it", lasting=False)
                self.path(update).unlink(missing_ok=True)
        return None

    def keep_only(self, updates: Iterable[int]) -> None:
        wanted = {self.path(update) for update in updates}
        for path in set(self.folder.iterdir()) - wanted:
            path.unlink()

    def drop_optimizer(self, update: int) -> None:
        """Save a checkpoint again without the optimiser's state, which is two thirds of it."""
        self.save(update, {key: value for key, value in self.load(update).items() if key != "optimizer"})

    def named(self, name: str) -> list[int]:
        """Return the updates of a finished model's "chosen", "best", "last" or "ensemble" checkpoints."""
        summary = self.workspace.summary(self.model)
        if UNSTABLE in summary:
            raise UserError(f"{self.model.folder} was given up. {summary[UNSTABLE]}")
        kept = summary["checkpoints"]
        name = self.model.recipe.checkpoint if name == "chosen" else name
        return {"best": kept["best"][:1], "last": [kept["last"]], "ensemble": kept["best"]}[name]

    def networks(self, name: str) -> list[Transformer]:
        if self.workspace.device == "cuda":
            require_gpu()
        install_scheme(self.model.recipe, self.workspace)
        networks = []
        for update in self.named(name):
            network = new_network(
                self.model.recipe, symbols_of(self.model, self.workspace), self.model.routing
            )
            network.load_state_dict(self.load(update)["model"])
            networks.append(network.to(self.workspace.device).eval())
        return networks
