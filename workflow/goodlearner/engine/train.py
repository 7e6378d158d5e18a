"""Trains one model, or carries on from its newest checkpoint."""

import csv
import logging
import math
import time
from dataclasses import asdict

import numpy as np
import torch
from torch import Tensor

from goodlearner.descriptions.models import Model
from goodlearner.descriptions.routing import HeadSubsets
from goodlearner.engine.batches import Pairs
from goodlearner.engine.checkpoints import Checkpoints, symbols_of
from goodlearner.engine.inheritance import inherit
from goodlearner.engine.progress import Progress, last_update
from goodlearner.engine.provenance import provenance
from goodlearner.engine.team import Team, teamed_up
from goodlearner.engine.trainer import Schedule, new_trainer
from goodlearner.engine.validation import Validation
from goodlearner.errors import UserError
from goodlearner.files import Json, atomically
from goodlearner.nn.head_subsets import Assignments
from goodlearner.workspace import Workspace

REPORT_SECONDS = 2
BF16_CAPABILITY = (8, 0)  # older cards only emulate it
DIVERGED = "training diverged. Lower the recipe's `learning_rate`."


class Training:
    def __init__(self, model: Model, workspace: Workspace, team: Team) -> None:
        self.recipe, self.folder = model.recipe, workspace.folder(model)
        self.team, self.save_seconds = team, workspace.save_seconds
        self.checkpoints = Checkpoints(model, workspace)
        self.schedule = Schedule(Pairs(model.train, workspace), self.recipe, model.seed)
        self.last_update = last_update(self.recipe, self.schedule.updates_per_epoch)
        self.validation = Validation(model, workspace)
        symbols, device = symbols_of(model, workspace), workspace.device
        self.trainer = new_trainer(
            self.recipe, symbols, model.seed, device, str(self.folder), model.routing, team.size
        )
        self.network, self.criterion = (
            self.trainer.get_model().network.to(device),
            self.trainer.get_criterion(),
        )
        if device == "cuda" and workspace.bf16:
            self.criterion.bf16 = torch.cuda.get_device_capability() >= BF16_CAPABILITY
        if isinstance(model.routing, HeadSubsets):
            sizes = len(self.schedule.pairs), len(self.network.subsets)
            self.criterion.assignments = Assignments(*sizes, model.routing, self.recipe.warmup).to(device)
        self.progress = Progress()
        self.losses: list[Tensor] = []  # left on the GPU until `settle`, so that no update waits for it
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
        if self.criterion.assignments:
            self.criterion.assignments.load_state_dict(state["assignments"])
        self.progress = Progress(**state["progress"])
        print(f"resuming after update {self.progress.updates}", flush=True)

    def save(self) -> None:
        if not all(parameter.isfinite().all() for parameter in self.network.parameters()):
            raise UserError(DIVERGED)
        state = {
            "model": self.network.state_dict(),
            "optimizer": self.trainer.optimizer.state_dict(),
            "schedule_updates": self.trainer.get_num_updates(),
            "progress": asdict(self.progress),
        }
        if self.criterion.assignments:
            state["assignments"] = self.criterion.assignments.state_dict()
        self.checkpoints.save(self.progress.updates, state)
        # What the checkpoint before refers to stays too, in case this one is found damaged.
        before, self.kept = self.kept, self.progress.worth_keeping(self.recipe)
        self.checkpoints.keep_only(before + self.kept)
        self.saved_at = time.monotonic()

    def update(self, samples: list[Json]) -> None:
        try:
            logged = self.trainer.train_step(samples, raise_oom=True)
        except FloatingPointError as error:
            raise UserError(DIVERGED) from error
        except torch.cuda.OutOfMemoryError as error:
            raise UserError("a batch does not fit. Lower `batch_tokens` and raise `accumulate`.") from error
        self.progress.updates += 1
        self.progress.tokens += int(logged["sample_size"])
        self.losses.append(logged["loss"])

    def settle(self, started: float) -> None:
        """Adds the losses and the time of the updates since `started` to the progress."""
        for loss in self.losses:
            self.progress.recent_loss += float(loss)
        self.losses.clear()
        self.progress.seconds += time.monotonic() - started
        if not math.isfinite(self.progress.recent_loss):
            raise UserError(DIVERGED)

    def validate(self) -> None:
        progress = self.progress
        since = progress.updates - (progress.curve[-1]["update"] if progress.curve else 0)
        point = {"update": progress.updates, "seconds": progress.seconds}
        point["training_loss"] = progress.recent_loss / since
        progress.curve.append(point | self.team.from_leader(lambda: self.validation(self.network)))
        progress.recent_loss = 0.0

    def record(self, validated: bool) -> None:
        if validated:
            scores = (f"{name} {value:.6g}" for name, value in self.progress.curve[-1].items())
            print("validated:", ", ".join(scores), flush=True)
            self.write_curve()
        if validated or time.monotonic() - self.saved_at > self.save_seconds:
            self.save()
        print(f"update {self.progress.updates} of {self.last_update or '?'}", flush=True)

    def write_curve(self) -> None:
        with atomically(self.folder / "curve.csv") as partial, partial.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(self.progress.curve[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(self.progress.curve)

    @property
    def chosen(self) -> int:
        return self.kept[0 if self.recipe.checkpoint == "best" else -1]

    def subset_use(self) -> Json:
        """For an EM model, at the checkpoint that is tested."""
        if not self.criterion.assignments:
            return {}
        state = self.checkpoints.load(self.chosen)["assignments"]
        trained_on = torch.tensor(np.concatenate(self.schedule.batches))
        stored = state["stored"][trained_on].bincount(minlength=len(state["seen"]))
        return {"subsets": {"stored": stored.tolist(), "seen": state["seen"].tolist()}}

    def run(self) -> None:
        progress, interval = self.progress, self.recipe.validate_every or self.schedule.updates_per_epoch
        self.trainer.zero_grad()  # builds the optimiser, whose second of imports is no part of an update
        batches, started = self.schedule.after(progress.updates, self.team), time.monotonic()
        while progress.updates != self.last_update and not progress.out_of_patience(self.recipe):
            self.update(next(batches))
            is_due = progress.updates % interval == 0 or progress.updates == self.last_update
            if is_due or time.monotonic() - started > REPORT_SECONDS:
                self.settle(started)
                if is_due:
                    self.validate()
                if self.team.leads:
                    self.record(validated=is_due)
                started = time.monotonic()

    def tidy_up(self) -> None:
        """Only the chosen checkpoint can be a parent, so only it needs the optimiser's state."""
        self.write_curve()
        self.checkpoints.keep_only(self.kept)
        for update in set(self.kept) - {self.chosen}:
            self.checkpoints.drop_optimizer(update)


def run(model: Model, workspace: Workspace) -> Json:
    logging.getLogger("fairseq").setLevel(logging.WARNING)
    with teamed_up(workspace) as team:
        training = Training(model, workspace, team)
        training.run()
    training.tidy_up()
    too_long = training.schedule.too_long
    progress = training.progress
    summary = {
        "pairs": {"trained_on": len(training.schedule.pairs) - too_long, "too_long": too_long},
        "parameters": sum(parameter.numel() for parameter in training.network.parameters()),
        "updates": progress.updates,
        "target_tokens": progress.tokens,
        "seconds": progress.seconds,
        "checkpoints": {"best": training.kept[:-1], "last": progress.updates},
        "curve": progress.curve,
        "precision": "bf16" if training.criterion.bf16 else "fp32",
    }
    return training.subset_use() | summary | provenance(model, workspace)
