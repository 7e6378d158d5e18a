"""Teaches t5-small German to English with Hugging Face's Trainer, and shows what English to German loses.

FOLDER holds train.en, train.de, test.en and test.de. It needs transformers, accelerate and sacrebleu.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import sacrebleu
import torch
import transformers

from goodlearner.continual import Ewc, Method, Replay, fisher

OLD, NEW = ("en", "de"), ("de", "en")
NAMES = {"en": "English", "de": "German"}
TESTED, KEPT, BATCH, REPLAYED = 100, 64, 16, 4  # sentences


class ProtectedTrainer(transformers.Trainer):
    """This is all that a method needs from a Trainer. Synaptic intelligence also needs `after_update`."""

    method = Method()

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        loss, outputs = super().compute_loss(model, inputs, True, num_items_in_batch)
        if model.training:
            # For such a model, Trainer adds up the losses of an update's batches. Else it averages them.
            is_summed = self.model_accepts_loss_kwargs and num_items_in_batch is not None
            batches = self.current_gradient_accumulation_steps if is_summed else 1
            loss = loss + self.method(model, inputs) / batches
        return (loss, outputs) if return_outputs else loss


class Experiment:
    def __init__(self, folder: Path, model: str) -> None:
        self.folder, self.name = folder, model
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(model)
        self.collate = transformers.DataCollatorForSeq2Seq(self.tokenizer)

    def pretrained(self) -> Any:
        return transformers.AutoModelForSeq2SeqLM.from_pretrained(self.name)

    def pairs(self, split: str, task: tuple[str, str], count: int) -> list[tuple[str, str]]:
        sources, targets = (
            (self.folder / f"{split}.{each}").read_text("utf-8").splitlines() for each in task
        )
        prompt, step = f"translate {NAMES[task[0]]} to {NAMES[task[1]]}: ", max(1, len(sources) // count)
        return [(prompt + source, target) for source, target in zip(sources, targets, strict=True)][::step][
            :count
        ]

    def examples(self, task: tuple[str, str], count: int, split: str = "train") -> list[Any]:
        return [
            self.tokenizer(source, text_target=target) for source, target in self.pairs(split, task, count)
        ]

    def chrf(self, model: Any, task: tuple[str, str]) -> float:
        sources, references = zip(*self.pairs("test", task, TESTED), strict=True)
        inputs = self.tokenizer(list(sources), padding=True, return_tensors="pt").to(model.device)
        outputs = model.eval().generate(**inputs, max_new_tokens=2 * inputs["input_ids"].size(1))
        return sacrebleu.corpus_chrf(self.tokenizer.batch_decode(outputs, True), [references]).score

    @torch.no_grad()
    def loss(self, model: Any, task: tuple[str, str]) -> float:
        return float(model.eval()(**self.collate(self.examples(task, TESTED, "test")).to(model.device)).loss)

    def show(self, title: str, model: Any) -> None:
        cells = (f"{self.chrf(model, task):>10.1f}{self.loss(model, task):>10.2f}" for task in (OLD, NEW))
        print(f"{title:<15}", *cells, sep="", flush=True)

    def fine_tune(self, model: Any, method: Method, steps: int, seed: int) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            settings = transformers.TrainingArguments(
                scratch,
                max_steps=steps,
                per_device_train_batch_size=BATCH,
                learning_rate=2e-3,
                seed=seed,
                save_strategy="no",
                report_to=[],
                disable_tqdm=True,
                dataloader_pin_memory=False,
            )
            trainer = ProtectedTrainer(model, settings, self.collate, self.examples(NEW, steps * BATCH))
            trainer.method = method
            trainer.remove_callback(transformers.PrinterCallback)
            trainer.train()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--steps", type=int, default=40)
    parser.add_argument("--strength", type=float, default=3000, help="of EWC")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    experiment = Experiment(options.folder, options.model)
    old_examples = experiment.examples(OLD, KEPT)

    def loss(model: Any, examples: list[Any]) -> torch.Tensor:
        return model(**experiment.collate(examples).to(model.device)).loss

    def ewc(model: Any) -> Method:
        importance = fisher(model, lambda own, example: loss(own, [example]), old_examples)
        return Ewc(model, importance, options.strength)

    def replay(model: Any) -> Method:
        method = Replay(loss, KEPT, REPLAYED, seed=options.seed)
        method.remember(old_examples)
        return method

    print(f"{'':<15}{'old chrF':>10}{'old loss':>10}{'new chrF':>10}{'new loss':>10}")
    experiment.show("before", experiment.pretrained())
    for title, method_for in {"no protection": lambda model: Method(), "EWC": ewc, "replay": replay}.items():
        model = experiment.pretrained()
        experiment.fine_tune(model, method_for(model), options.steps, options.seed)
        experiment.show(title, model)


if __name__ == "__main__":
    main()
