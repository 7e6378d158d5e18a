"""Fine-tunes a model on its training examples with transformers' `Trainer`."""

import shutil
import sys
import time
from pathlib import Path
from typing import Any, TextIO

import torch
from transformers import GenerationConfig, Trainer, TrainerCallback, TrainingArguments, set_seed

from goodlearner.continual import Replay
from goodlearner.core.descriptions.systems import HuggingFaceTuning
from goodlearner.core.errors import UserError
from goodlearner.core.files import read_json, write_json
from goodlearner.core.locks import holding
from goodlearner.core.workspace import Workspace
from goodlearner.cure.in_transformers.examples import Example, collated, examples_of
from goodlearner.cure.in_transformers.fitting import (
    free_bytes,
    frozen_type,
    has_bf16,
    needs_adapter,
    parameter_count,
    with_lora,
)
from goodlearner.cure.work_directory import STAGES, WorkDirectory
from goodlearner.nn.devices import require_gpu
from goodlearner.probes.systems.in_transformers.pretrained import base_of, file_of, model_of
from goodlearner.probes.systems.in_transformers.prompting import Prompter

BOLD_RATE = 2e-4  # for T5, whose weights are far larger than those of other families, and for an adapter
RATE_TIMES_WIDTH = 0.03  # for the rest, since a wider model needs smaller steps
WARM_UP, DECAY = 10, 0.6  # updates, and the last share of the training
REPLAYED = 3  # sentences in each update
SAVE_SECONDS = 60
SPENT, GENERATION = "spent.json", "generation_config.json"


class Clock(TrainerCallback):
    """Ends the training, and sets its learning rate, by its batches or its seconds, whichever is further
    along.
    """

    def __init__(self, batches: int, seconds: float, spent: float, reports: TextIO) -> None:
        self.batches, self.seconds, self.reports = batches, seconds, reports
        self.started, self.saved, self.reported = time.monotonic() - spent, time.monotonic(), 0

    def progress(self, update: int) -> float:
        return min(1, max(update / self.batches, (time.monotonic() - self.started) / self.seconds))

    def rate(self, update: int) -> float:
        return min((update + 1) / WARM_UP, 1, (1 - self.progress(update)) / DECAY)

    def report(self, stage: int) -> None:
        self.reports.write("\n" * (stage - self.reported))
        self.reports.flush()
        self.reported = stage

    def on_step_end(self, arguments: Any, state: Any, control: Any, **others: Any) -> None:
        progress = self.progress(state.global_step)
        self.report(int(progress * (STAGES - 1)))
        control.should_training_stop = progress == 1
        control.should_save = progress < 1 and time.monotonic() - self.saved > SAVE_SECONDS

    def on_save(self, arguments: Any, state: Any, control: Any, **others: Any) -> None:
        self.saved = time.monotonic()
        write_json(
            Path(arguments.output_dir, f"checkpoint-{state.global_step}", SPENT), self.saved - self.started
        )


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
        if not (each / SPENT).exists():
            shutil.rmtree(each)
    return max(folder.glob("checkpoint-*"), key=lambda each: read_json(each / SPENT), default=None)


def replay_of(examples: list[Example], padding: int, seed: int) -> Replay:
    def loss(model: Any, drawn: list[Example]) -> Any:
        batch = {name: each.to(model.device) for name, each in collated(drawn, padding).items()}
        return model(**batch, use_cache=False).loss

    replay = Replay(loss, capacity=max(1, len(examples)), batch_size=REPLAYED, seed=seed)
    replay.remember(examples)
    return replay


def save(model: Any, step: HuggingFaceTuning, folder: Path) -> None:
    """Save the model with its tokeniser, and with the parent's own settings for generation."""
    model.save_pretrained(folder)
    Prompter(step.model).tokenizer.save_pretrained(folder)
    if settings := file_of(base_of(step.model.name), GENERATION):
        shutil.copyfile(settings, folder / GENERATION)


def fine_tune(step: HuggingFaceTuning, device: str, reports: TextIO) -> None:
    work_directory, prompter = WorkDirectory(Path(step.work_directory)), Prompter(step.model)
    plan, lessons, padding = (
        read_json(work_directory.plan),
        read_json(work_directory.lessons),
        prompter.tokenizer.pad_token_id,
    )
    set_seed(plan["seed"])
    torch.set_flush_denormal(True)  # a sure model has many tiny probabilities, on which a CPU is slow
    batches = [examples for batch in lessons["batches"] if (examples := examples_of(prompter, batch))]
    if not batches:
        raise UserError("every sentence is longer than the model takes")
    kept = zip(map(Prompter, step.kept), lessons["kept"], strict=True)
    replayed = [example for own, pairs in kept for example in examples_of(own, pairs)]

    model = model_of(
        step.model, prompter.config, dtype=frozen_type(device) if plan["lora"] else torch.float32
    )
    # transformers loads some settings that it refuses to save.
    model.generation_config = GenerationConfig.from_model_config(model.config)
    model = with_lora(model) if plan["lora"] else model.requires_grad_()
    checkpoint = whole_checkpoint(work_directory.folder)
    clock = Clock(len(batches), plan["seconds"], read_json(checkpoint / SPENT) if checkpoint else 0, reports)
    is_bold = plan["lora"] or "t5" in prompter.config.model_type
    rate = BOLD_RATE if is_bold else RATE_TIMES_WIDTH / model.get_input_embeddings().embedding_dim
    weights = [each for each in model.to(device).parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(weights, rate, weight_decay=0, fused=True)
    arguments = TrainingArguments(
        str(work_directory.folder),
        per_device_train_batch_size=1,  # each item is a batch
        max_steps=len(batches),
        seed=plan["seed"],
        use_cpu=device == "cpu",
        bf16=has_bf16(device),
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        save_strategy="no",
        save_total_limit=2,
        report_to=[],
        disable_tqdm=True,
    )
    trainer = ReplayingTrainer(
        model,
        arguments,
        data_collator=lambda items: collated(items[0], padding),
        train_dataset=batches,
        optimizers=(
            optimizer,
            torch.optim.lr_scheduler.LambdaLR(optimizer, lambda update: clock.rate(update)),
        ),
        callbacks=[clock],
    )
    trainer.replay = replay_of(replayed, padding, plan["seed"])
    trainer.train(str(checkpoint) if checkpoint else None)
    save(model.merge_and_unload() if plan["lora"] else model, step, work_directory.model)
    write_json(work_directory.outcome, {"updates": trainer.state.global_step})
    clock.report(STAGES)


def train(step: HuggingFaceTuning, workspace: Workspace) -> None:
    sys.stdin.read()
    reports, sys.stdout = sys.stdout, sys.stderr  # libraries print
    with holding(WorkDirectory(Path(step.work_directory)).training_lock):
        try:
            fine_tune(step, workspace.device, reports)
        except torch.cuda.OutOfMemoryError as error:
            raise UserError("the GPU's memory ran out. Free some, and run the same command again.") from error


def weigh(step: HuggingFaceTuning, workspace: Workspace) -> None:
    """Print whether the model will be trained `whole` or through `lora`."""
    sys.stdin.read()
    if workspace.device == "cuda":
        require_gpu()
    parameters = parameter_count(Prompter(step.model).config, step.model.remote_code)
    print("lora" if needs_adapter(parameters, free_bytes(workspace.device), workspace.device) else "whole")
