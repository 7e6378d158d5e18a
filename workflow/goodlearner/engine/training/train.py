"""Trains one model, or carries on from its newest checkpoint."""

import csv
import math
import time
from dataclasses import asdict, replace
from itertools import product

import numpy as np
import torch
from torch import Tensor

from goodlearner.core.descriptions.models import UNSTABLE, Model
from goodlearner.core.descriptions.workloads import ExecutionMode, Workload
from goodlearner.core.errors import OutOfGpuMemory, UserError
from goodlearner.core.files import Json, atomically
from goodlearner.core.workspace import Workspace
from goodlearner.engine.batches import Pairs
from goodlearner.engine.checkpoints import Checkpoints, symbols_of
from goodlearner.engine.engines import updater_of
from goodlearner.engine.lengths import length_model
from goodlearner.engine.methods.named import ASSIGNMENTS, install_scheme, regularizers_of, transforms_of
from goodlearner.engine.methods.vetting import vet_scheme
from goodlearner.engine.provenance import provenance
from goodlearner.engine.speed.acceleration import set_precision, update_by
from goodlearner.engine.speed.choosing import fastest_mode
from goodlearner.engine.speed.cuda_graphs import can_be_replayed
from goodlearner.engine.training.curves import Curves
from goodlearner.engine.training.inheritance import start_from
from goodlearner.engine.training.process_group import ProcessGroup, process_group
from goodlearner.engine.training.progress import Progress, last_update
from goodlearner.engine.training.sampler import BatchSampler
from goodlearner.engine.training.stability import instability
from goodlearner.engine.training.validation import Validation
from goodlearner.nn.optimizers import rate_schedule
from goodlearner.runtime.fallback import mark_fast_path, may_take_fast_path

REPORT_SECONDS = 2
DIVERGED = "training diverged. Lower the recipe's `learning_rate`, or the strength of its penalty."


class Training:
    def __init__(self, model: Model, workspace: Workspace, group: ProcessGroup) -> None:
        self.recipe, self.folder = model.recipe, workspace.folder(model)
        self.group, self.save_seconds = group, workspace.save_seconds
        self.checkpoints = Checkpoints(model, workspace)
        self.validation = Validation(model, workspace)
        install_scheme(self.recipe, workspace)
        symbols, pairs = symbols_of(model, workspace), Pairs(model.train, workspace)
        lengths = length_model(pairs, model.train[0])
        vet_scheme(self.recipe, lengths)
        self.updater = updater_of(workspace.engine)(
            self.recipe, symbols, model.seed, workspace.device, model.routing, group.size
        )
        self.network, self.objective = self.updater.network, self.updater.objective
        transforms = transforms_of(model, workspace)
        set_precision(self.updater, workspace)
        self.schedule = BatchSampler(pairs, self.recipe, model.seed, self.updater.batches, transforms)
        self.last_update = last_update(self.recipe, self.schedule.updates_per_epoch)
        self.progress = Progress()
        self.losses: list[
            Tensor
        ] = []  # left on the GPU until `flush_metrics`, so that no update waits for it
        self.network.calibrate(lengths)
        inherited = [start_from(parent, self.updater, workspace, model.seed) for parent in model.parents]
        self.regularizers = regularizers_of(self.recipe, model.routing, self.network, len(pairs), workspace)
        for (name, regularizer), of_parent in product(self.regularizers.items(), inherited):
            if name in of_parent:
                regularizer.inherit(self.network, of_parent[name])
        self.objective.regularizers.extend(self.regularizers.values())
        self.updater.follow(rate_schedule(self.recipe, self.last_update, inherited=self.updater.updates))
        self.unstable = instability(self.updater, self.recipe, self.last_update)
        if self.unstable:
            self.last_update = 1  # which the penalty does not reach yet
        if state := self.checkpoints.newest():
            self.restore(state)
        self.kept = self.progress.worth_keeping(self.recipe)
        self.mode: ExecutionMode = group.broadcast(lambda: self.execution_mode(model, workspace))
        self.step = update_by(self.mode, self.updater, self.recipe, group.size)
        self.curves = Curves(model, workspace, self.progress.updates) if group.is_rank_zero else None
        self.saved_at = time.monotonic()

    def execution_mode(self, model: Model, workspace: Workspace) -> ExecutionMode:
        mode: ExecutionMode = "plain"
        is_allowed = workspace.graphs and may_take_fast_path(self.folder)
        if is_allowed and can_be_replayed(self.updater, next(self.schedule.after(0, ProcessGroup()))[0]):
            mark_fast_path(self.folder, True)  # already, because a trial may have to run in this process
            updates_left = (self.last_update or math.inf) - self.progress.updates
            mode = fastest_mode(Workload.of(model), updates_left, workspace)
        mark_fast_path(self.folder, mode != "plain")
        return mode

    def restore(self, state: Json) -> None:
        self.network.load_state_dict(state["model"])
        self.updater.load_state_dict(state)
        for name, regularizer in self.regularizers.items():
            regularizer.load_state_dict(state[name])
        self.progress = Progress(**state["progress"])
        print(f"resuming after update {self.progress.updates}", flush=True)

    def save(self) -> None:
        if not all(parameter.isfinite().all() for parameter in self.network.parameters()):
            raise UserError(DIVERGED)
        state = {"model": self.network.state_dict(), "progress": asdict(self.progress)}
        state |= self.updater.state_dict() | {
            name: each.state_dict() for name, each in self.regularizers.items()
        }
        self.checkpoints.save(self.progress.updates, state)
        # What the checkpoint before refers to stays too, in case this one is found damaged.
        before, self.kept = self.kept, self.progress.worth_keeping(self.recipe)
        self.checkpoints.keep_only(before + self.kept)
        self.saved_at = time.monotonic()

    def update(self, samples: list[Json]) -> None:
        try:
            loss, tokens = self.step(samples)
        except FloatingPointError as error:
            raise UserError(DIVERGED) from error
        except torch.cuda.OutOfMemoryError as error:
            raise OutOfGpuMemory(
                "a batch does not fit. Lower `batch_tokens` and raise `accumulate`."
            ) from error
        self.progress.updates += 1
        self.progress.tokens += tokens
        self.losses.append(loss)

    def flush_metrics(self, started: float, processor_started: float | None = None) -> None:
        """Fetch the pending losses from the device, and add them and the time since `started` to the
        progress.
        """
        for loss in (losses := torch.stack(self.losses).tolist()):
            self.progress.recent_loss += loss
        if self.curves:
            self.curves.add_loss(self.progress.updates, sum(losses) / len(losses))
        self.losses.clear()
        self.progress.seconds += time.monotonic() - started
        self.progress.processor_seconds += time.process_time() - (processor_started or time.process_time())
        if not math.isfinite(self.progress.recent_loss):
            raise UserError(DIVERGED)

    def validate(self) -> None:
        progress = self.progress
        since = progress.updates - (progress.curve[-1]["update"] if progress.curve else 0)
        point = {
            "update": progress.updates,
            "seconds": progress.seconds,
            "processor_seconds": progress.processor_seconds,
        }
        point["training_loss"] = progress.recent_loss / since
        progress.curve.append(point | self.group.broadcast(lambda: self.validation(self.network)))
        progress.recent_loss = 0.0
        if self.curves:
            self.curves.add_validation(progress.curve[-1])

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
            writer = csv.DictWriter(file, list(self.progress.curve[-1]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(self.progress.curve)

    @property
    def chosen(self) -> int:
        return self.kept[0 if self.recipe.checkpoint == "best" else -1]

    def subset_use(self) -> Json:
        """Return how many examples each subset of heads has at the tested checkpoint, if the model
        uses EM.
        """
        if ASSIGNMENTS not in self.regularizers:
            return {}
        state = self.checkpoints.load(self.chosen)[ASSIGNMENTS]
        trained_on = torch.tensor(np.concatenate(self.schedule.batches))
        stored = state["stored"][trained_on].bincount(minlength=len(state["seen"]))
        return {"subsets": {"stored": stored.tolist(), "seen": state["seen"].tolist()}}

    def run(self) -> None:
        progress, interval = self.progress, self.recipe.validate_every or self.schedule.updates_per_epoch
        batches = self.schedule.after(progress.updates, self.group)
        started, processor_started = time.monotonic(), time.process_time()
        while progress.updates != self.last_update and not progress.out_of_patience(self.recipe):
            self.update(next(batches))
            is_due = progress.updates % interval == 0 or progress.updates == self.last_update
            if is_due or time.monotonic() - started > REPORT_SECONDS:
                self.flush_metrics(started, processor_started)
                if is_due:
                    self.validate()
                if self.group.is_rank_zero:
                    self.record(validated=is_due)
                started, processor_started = time.monotonic(), time.process_time()
        if self.curves:
            self.curves.close()

    def remove_needless_checkpoints(self) -> None:
        """Delete needless checkpoints.

        Only the chosen one can be a parent, so only it keeps the optimiser's state.
        """
        self.write_curve()
        self.checkpoints.keep_only(self.kept)
        for update in set(self.kept) - {self.chosen}:
            self.checkpoints.drop_optimizer(update)


def run(model: Model, workspace: Workspace) -> Json:
    if model.precision != "auto":
        workspace = replace(workspace, precision=model.precision)
    with process_group(workspace) as group:
        training = Training(model, workspace, group)
        training.run()
    training.remove_needless_checkpoints()
    too_long = training.schedule.too_long
    progress = training.progress
    summary = {
        "pairs": {"trained_on": len(training.schedule.pairs) - too_long, "too_long": too_long},
        "parameters": sum(parameter.numel() for parameter in training.network.parameters()),
        "values_kept": sum(each.values_kept() for each in training.objective),
        "updates": progress.updates,
        "target_tokens": progress.tokens,
        "seconds": progress.seconds,
        "processor_seconds": progress.processor_seconds,
        "checkpoints": {"best": training.kept[:-1], "last": progress.updates},
        "curve": progress.curve,
        "precision": "bf16" if training.objective.bf16 else "fp32",
        "way": training.mode,
    }
    if training.unstable:
        summary[UNSTABLE] = training.unstable
    return training.subset_use() | summary | provenance(model, workspace)
