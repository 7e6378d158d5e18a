"""Beside transformers: how often the example's Trainer counts a penalty, with and without accumulation."""

import json
import runpy
import sys
from pathlib import Path

import torch
import transformers as hf

from goodlearner.continual import Method
from goodlearner.core.locations import ROOT

ProtectedTrainer = runpy.run_path(str(ROOT / "examples/finetune_t5.py"))["ProtectedTrainer"]
EXAMPLES = 8 * [{"input_ids": [5, 6, 7], "labels": [5, 6, 7]}]


class Slope(Method):
    def forward(self, model, batch=None):
        return model.witness


def trainer_for(folder, kind, batches):
    model = kind.from_pretrained(folder)
    model.witness = torch.nn.Parameter(torch.zeros(()))
    options = {"optim": "sgd", "learning_rate": 1, "max_grad_norm": 0, "max_steps": 1, "report_to": []}
    options |= {"per_device_train_batch_size": 8 // batches, "gradient_accumulation_steps": batches}
    settings = hf.TrainingArguments(folder / "unused", save_strategy="no", use_cpu=True, **options)
    trainer = ProtectedTrainer(model, settings, train_dataset=EXAMPLES, eval_dataset=EXAMPLES)
    trainer.method = Slope()
    return trainer


def measured(folder):
    """One step of SGD at a rate of 1 moves the witness by the number of times that it counted."""
    for name, kind in [("chat", hf.AutoModelForCausalLM), ("t5", hf.AutoModelForSeq2SeqLM)]:
        for batches in (1, 4):
            trainer = trainer_for(folder / name, kind, batches)
            trainer.train()
            yield f"{name} {batches}", -trainer.model.witness.item()
    before = trainer.evaluate()["eval_loss"]
    trainer.model.witness.data += 5
    yield "evaluated", trainer.evaluate()["eval_loss"] - before


if __name__ == "__main__":
    print(json.dumps(dict(measured(Path(sys.argv[1])))))
