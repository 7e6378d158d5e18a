"""Fine-tunes a model on its training examples with transformers' `Trainer`, and keeps its best checkpoint."""

import shutil
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import torch
from transformers import GenerationConfig, Trainer, TrainerCallback, TrainingArguments, set_seed

from goodlearner.continual import Replay
from goodlearner.core.descriptions.systems import HuggingFaceTuning
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json, atomically, read_json, write_json
from goodlearner.core.locks import holding
from goodlearner.core.workspace import Workspace
from goodlearner.cure.in_transformers.examples import collated, examples_of
from goodlearner.cure.in_transformers.fitting import (
    computes_in_bf16,
    free_bytes,
    frozen_type,
    needs_adapter,
    parameter_count,
    with_lora,
)
from goodlearner.cure.in_transformers.saving import save
from goodlearner.cure.in_transformers.schedule import Batch, updates_within
from goodlearner.cure.work_directory import STAGES, WorkDirectory
from goodlearner.nn.devices import require_gpu
from goodlearner.probes.systems.in_transformers.pretrained import model_of
from goodlearner.probes.systems.in_transformers.prompting import Prompter

BOLD_RATE = 2e-4  # for T5, whose weights are far larger than those of other families, and for an adapter
RATE_TIMES_WIDTH = 0.03  # for the rest, since a wider model needs smaller steps
WARM_UP, DECAY = 10, 0.6  # updates, and the last share of the training
REPLAYED = 3  # sentences in each update
VALIDATIONS = 3  # after equal shares of the training
SAVE_SECONDS = 180
WHOLE = "whole"  # the file that marks a checkpoint as finished


def loss_of(model: Any, batch: Batch, padding: int) -> Any:
    tensors = {name: each.to(model.device) for name, each in collated(batch, padding).items()}
    return model(**tensors, use_cache=False).loss


def trainable(model: Any) -> dict[str, torch.Tensor]:
    return {name: each for name, each in model.named_parameters() if each.requires_grad}


class Selection(TrainerCallback):
    """Measures the loss on held-out text at some updates, and keeps the weights that had the lowest."""

    def __init__(self, folder: Path, loss: Callable[[], float]) -> None:
        self.record, self.weights, self.loss = folder / "losses.json", folder / "best.pt", loss
        self.losses: dict[str, float] = read_json(self.record) if self.record.exists() else {}  # by update

    @property
    def best(self) -> int:
        """The update with the lowest loss, where 0 is the parent."""
        return int(min(self.losses, key=self.losses.__getitem__))

    def measure(self, update: int, model: Any) -> None:
        self.losses[str(update)] = self.loss()
        if update and self.best == update:
            with atomically(self.weights) as unfinished:
                torch.save(trainable(model), unfinished)
        write_json(self.record, self.losses)

    def on_step_end(self, arguments: Any, state: Any, control: Any, **others: Any) -> None:
        if state.global_step in {state.max_steps * (1 + each) // VALIDATIONS for each in range(VALIDATIONS)}:
            self.measure(state.global_step, others["model"])


class Reporter(TrainerCallback):
    """Writes a line for each stage of the training, and has a checkpoint saved every few minutes."""

    def __init__(self, reports: TextIO) -> None:
        self.reports, self.saved, self.reported = reports, time.monotonic(), 0

    def report(self, stage: int) -> None:
        self.reports.write("\n" * (stage - self.reported))
        self.reports.flush()
        self.reported = stage

    def on_step_end(self, arguments: Any, state: Any, control: Any, **others: Any) -> None:
        self.report((STAGES - 1) * state.global_step // state.max_steps)
        is_due = time.monotonic() - self.saved > SAVE_SECONDS
        control.should_save = is_due and state.global_step < state.max_steps

    def on_save(self, arguments: Any, state: Any, control: Any, **others: Any) -> None:
        self.saved = time.monotonic()
        Path(arguments.output_dir, f"checkpoint-{state.global_step}", WHOLE).touch()


class ReplayingTrainer(Trainer):
    replay: Replay

    def compute_loss(self, model: Any, inputs: Any, *others: Any, **options: Any) -> torch.Tensor:
        model.eval()  # dropout would move it off the very translations that it is to keep
        self.replay.draws = self.state.global_step  # so that a resumed run draws the same
        loss: torch.Tensor = model(**inputs, use_cache=False).loss + self.replay(model)
        if not loss.isfinite():
            raise UserError("the loss is no longer finite, so the training was stopped")
        return loss


def whole_checkpoint(folder: Path) -> Path | None:
    """Return the latest checkpoint, after removing any that a kill has left unfinished."""
    for each in folder.glob("checkpoint-*"):
        if not (each / WHOLE).exists():
            shutil.rmtree(each)
    return max(folder.glob("checkpoint-*"), key=lambda each: int(each.name.partition("-")[2]), default=None)


class FineTuning:
    """One training, from the plan and the examples in its work directory."""

    def __init__(self, step: HuggingFaceTuning, device: str) -> None:
        self.step, self.device, self.work_directory = step, device, WorkDirectory(Path(step.work_directory))
        self.plan, texts = read_json(self.work_directory.plan), read_json(self.work_directory.examples)
        prompter = Prompter(step.model)
        self.padding = prompter.tokenizer.pad_token_id
        self.batches, self.held_out = (
            [examples for batch in texts[part] if (examples := examples_of(prompter, batch))]
            for part in ("batches", "held_out")
        )
        if not (self.batches and self.held_out):
            raise UserError("every sentence is longer than the model takes")
        kept = zip(map(Prompter, step.kept), texts["kept"], strict=True)
        replayed = [example for own, pairs in kept for example in examples_of(own, pairs)]
        loss = partial(loss_of, padding=self.padding)
        self.replay = Replay(
            loss, capacity=max(1, len(replayed)), batch_size=REPLAYED, seed=self.plan["seed"]
        )
        self.replay.remember(replayed)

        set_seed(self.plan["seed"])
        is_lora = self.plan["lora"]
        model = model_of(step.model, prompter.config, dtype=frozen_type(device) if is_lora else torch.float32)
        # transformers loads some settings that it refuses to save.
        model.generation_config = GenerationConfig.from_model_config(model.config)
        self.model = (with_lora(model) if is_lora else model.requires_grad_()).to(device).eval()
        is_bold = is_lora or "t5" in prompter.config.model_type
        self.rate = BOLD_RATE if is_bold else RATE_TIMES_WIDTH / model.get_input_embeddings().embedding_dim

    def optimizer(self, rate: float) -> torch.optim.Optimizer:
        return torch.optim.AdamW(trainable(self.model).values(), rate, weight_decay=0, fused=True)

    def autocast(self) -> Any:
        return torch.autocast(self.device, torch.bfloat16, enabled=computes_in_bf16(self.device))

    @torch.no_grad()
    def held_out_loss(self) -> float:
        self.model.eval()
        with self.autocast():
            return sum(float(loss_of(self.model, each, self.padding)) for each in self.held_out) / len(
                self.held_out
            )

    def rehearse(self, optimizer: torch.optim.Optimizer, batch: Batch) -> None:
        with self.autocast():
            loss = loss_of(self.model, batch, self.padding) + self.replay(self.model)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    def fixed_updates(self) -> int:
        """Return the number of updates: the user's, an interrupted run's, or as many as there is time for."""
        if not self.work_directory.schedule.exists():
            rehearse = partial(self.rehearse, self.optimizer(rate=0))
            validating = (1 + VALIDATIONS) * len(self.held_out) / 3  # a forward pass is a third of an update
            updates = self.plan["updates"] or updates_within(
                self.plan["seconds"], self.batches, rehearse, validating
            )
            write_json(self.work_directory.schedule, updates)
        return int(read_json(self.work_directory.schedule))

    def trainer(self, updates: int, callbacks: Sequence[TrainerCallback]) -> Trainer:
        def share_of_the_rate(update: int) -> float:
            return min((update + 1) / WARM_UP, 1, (1 - update / updates) / DECAY)

        optimizer = self.optimizer(self.rate)
        arguments = TrainingArguments(
            str(self.work_directory.folder),
            per_device_train_batch_size=1,  # each item is a batch
            max_steps=updates,
            seed=self.plan["seed"],
            use_cpu=self.device == "cpu",
            bf16=computes_in_bf16(self.device),
            remove_unused_columns=False,
            dataloader_pin_memory=False,
            save_strategy="no",
            save_total_limit=2,
            report_to=[],
            disable_tqdm=True,
        )
        trainer = ReplayingTrainer(
            self.model,
            arguments,
            data_collator=lambda items: collated(items[0], self.padding),
            train_dataset=self.batches,
            optimizers=(optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, share_of_the_rate)),
            callbacks=list(callbacks),
        )
        trainer.replay = self.replay
        return trainer

    def run(self, reports: TextIO) -> Json:
        """Train, and save the checkpoint with the lowest held-out loss, unless that is the parent."""
        torch.set_flush_denormal(True)  # a sure model has many tiny probabilities, on which a CPU is slow
        folder, started = self.work_directory.folder, time.monotonic()
        updates, selection, reporter = (
            self.fixed_updates(),
            Selection(folder, self.held_out_loss),
            Reporter(reports),
        )
        if not selection.losses:
            selection.measure(0, self.model)
        checkpoint = whole_checkpoint(folder)
        self.trainer(updates, [selection, reporter]).train(str(checkpoint) if checkpoint else None)
        outcome = {"updates": updates, "chosen_update": selection.best, "held_out_losses": selection.losses}
        outcome["training_seconds"] = round(time.monotonic() - started)
        if selection.best:
            self.model.load_state_dict(torch.load(selection.weights, weights_only=True), strict=False)
            save(self.model, self.step.model, self.work_directory.model, self.plan["seed"])
        write_json(self.work_directory.outcome, outcome)
        reporter.report(STAGES)
        return outcome


def train(step: HuggingFaceTuning, workspace: Workspace) -> None:
    sys.stdin.read()
    reports, sys.stdout = sys.stdout, sys.stderr  # libraries print
    with holding(WorkDirectory(Path(step.work_directory)).training_lock):
        try:
            FineTuning(step, workspace.device).run(reports)
        except torch.OutOfMemoryError as error:
            raise UserError("the GPU's memory ran out. Free some, and run the same command again.") from error


def weigh(step: HuggingFaceTuning, workspace: Workspace) -> None:
    """Print whether the model will be trained `whole` or through `lora`."""
    sys.stdin.read()
    if workspace.device == "cuda":
        require_gpu()
    parameters = parameter_count(Prompter(step.model).config, step.model.remote_code)
    print("lora" if needs_adapter(parameters, free_bytes(workspace.device), workspace.device) else "whole")
