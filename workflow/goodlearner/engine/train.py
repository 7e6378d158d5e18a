"""Trains one model, or carries on from its newest checkpoint."""

import csv
import logging
import platform
import time
from dataclasses import asdict
from importlib.metadata import version

import numpy as np
import torch

from goodlearner import __version__
from goodlearner.descriptions.models import Model
from goodlearner.descriptions.routing import HeadSubsets
from goodlearner.engine.batches import Pairs
from goodlearner.engine.checkpoints import Checkpoints, symbols_of
from goodlearner.engine.inheritance import inherit
from goodlearner.engine.progress import Progress, last_update
from goodlearner.engine.trainer import Schedule, new_trainer
from goodlearner.engine.validation import Validation
from goodlearner.errors import UserError, warn
from goodlearner.files import Json, atomically
from goodlearner.nn.head_subsets import Assignments
from goodlearner.workspace import Workspace

REPORT_SECONDS = 2
SAVE_SECONDS = 900  # between validations that are far apart


class Training:
    def __init__(self, model: Model, workspace: Workspace) -> None:
        self.recipe, self.folder = model.recipe, workspace.folder(model)
        self.checkpoints = Checkpoints(model, workspace)
        self.schedule = Schedule(Pairs(model.train, workspace), self.recipe, model.seed)
        self.last_update = last_update(self.recipe, self.schedule.updates_per_epoch)
        self.validation = Validation(model, workspace)
        symbols = symbols_of(model, workspace)
        self.trainer = new_trainer(
            self.recipe, symbols, model.seed, workspace.device, str(self.folder), model.routing
        )
        self.network = self.trainer.get_model().network
        self.assignments = None
        if isinstance(model.routing, HeadSubsets):
            self.assignments = Assignments(
                len(self.schedule.pairs), len(self.network.subsets), model.routing.draws
            )
            self.trainer.get_criterion().assignments = self.assignments.to(workspace.device)
        self.progress = Progress()
        for parent in model.parents:
            inherit(self.trainer, parent, workspace)
        if state := self.checkpoints.newest():
            self.restore(state)
        self.kept = self.progress.worth_keeping(self.recipe)
        self.saved_at = time.monotonic()

    def restore(self, state: Json) -> None:
        self.network.load_state_dict(state["model"])
        self.trainer.optimizer.load_state_dict(state["optimizer"])
        self.trainer.set_num_updates(state["schedule_updates"])
        if self.assignments:
            self.assignments.load_state_dict(state["assignments"])
        self.progress = Progress(**state["progress"])
        print(f"resuming after update {self.progress.updates}", flush=True)

    def save(self) -> None:
        state = {
            "model": self.network.state_dict(),
            "optimizer": self.trainer.optimizer.state_dict(),
            "schedule_updates": self.trainer.get_num_updates(),
            "progress": asdict(self.progress),
        }
        if self.assignments:
            state["assignments"] = self.assignments.state_dict()
        self.checkpoints.save(self.progress.updates, state)
        # What the checkpoint before refers to stays too, in case this one is found damaged.
        before, self.kept = self.kept, self.progress.worth_keeping(self.recipe)
        self.checkpoints.keep_only(before + self.kept)
        self.saved_at = time.monotonic()

    def update(self, samples: list[Json]) -> None:
        try:
            loss = self.trainer.train_step(samples, raise_oom=True)["loss"]
        except FloatingPointError as error:
            raise UserError("training diverged. Lower the recipe's `learning_rate`.") from error
        except torch.cuda.OutOfMemoryError as error:
            raise UserError("a batch does not fit. Lower `batch_tokens` and raise `accumulate`.") from error
        self.progress.updates += 1
        self.progress.tokens += sum(sample["tokens"] for sample in samples)
        self.progress.recent_loss += float(loss)

    def validate(self) -> None:
        progress = self.progress
        since = progress.updates - (progress.curve[-1]["update"] if progress.curve else 0)
        point = {"update": progress.updates, "seconds": progress.seconds}
        point |= {"training_loss": progress.recent_loss / since} | self.validation(self.network)
        progress.curve.append(point)
        progress.recent_loss = 0.0
        print("validated:", ", ".join(f"{name} {value:.6g}" for name, value in point.items()), flush=True)

    def write_curve(self) -> None:
        with atomically(self.folder / "curve.csv") as partial, partial.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(self.progress.curve[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(self.progress.curve)

    def subset_use(self) -> Json:
        """For an EM model, at the checkpoint that is tested."""
        if not self.assignments:
            return {}
        chosen = self.kept[0 if self.recipe.checkpoint == "best" else -1]
        state = self.checkpoints.load(chosen)["assignments"]
        trained_on = torch.tensor(np.concatenate(self.schedule.batches))
        stored = state["stored"][trained_on].bincount(minlength=len(state["seen"]))
        return {"subsets": {"stored": stored.tolist(), "seen": state["seen"].tolist()}}

    def run(self) -> None:
        progress, interval = self.progress, self.recipe.validate_every or self.schedule.updates_per_epoch
        batches, reported_at = self.schedule.after(progress.updates), 0.0
        while progress.updates != self.last_update and not progress.out_of_patience(self.recipe):
            started = time.monotonic()
            self.update(next(batches))
            progress.seconds += time.monotonic() - started
            if progress.updates % interval == 0 or progress.updates == self.last_update:
                self.validate()
                self.save()
                self.write_curve()
            elif started - self.saved_at > SAVE_SECONDS:
                self.save()
            if started - reported_at > REPORT_SECONDS:
                print(f"update {progress.updates} of {self.last_update or '?'}", flush=True)
                reported_at = started
        self.write_curve()
        self.checkpoints.keep_only(self.kept)


def run(model: Model, workspace: Workspace) -> Json:
    logging.getLogger("fairseq").setLevel(logging.WARNING)
    training = Training(model, workspace)
    if too_long := training.schedule.too_long:
        warn(f"{model.slug}: {too_long} training pairs exceed `max_length` or `batch_tokens` and are dropped")
    training.run()
    progress = training.progress
    packages = ["fairseq", "torch", "numpy", "sacrebleu", "sacremoses"]
    return training.subset_use() | {
        "pairs": {"trained_on": len(training.schedule.pairs) - too_long, "too_long": too_long},
        "parameters": sum(parameter.numel() for parameter in training.network.parameters()),
        "updates": progress.updates,
        "target_tokens": progress.tokens,
        "seconds": progress.seconds,
        "checkpoints": {"best": training.kept[:-1], "last": progress.updates},
        "curve": progress.curve,
        "hardware": torch.cuda.get_device_name() if workspace.device == "cuda" else platform.machine(),
        "threads": workspace.threads,
        "versions": {"goodlearner": __version__} | {package: version(package) for package in packages},
    }
