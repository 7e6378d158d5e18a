"""The pipeline in one process, with a cheap stand-in for training and testing.

A stand-in model's weights are a hash of all that a real one reads, and its scores follow from its weights.
"""

import random
from types import SimpleNamespace

from goodlearner import job
from goodlearner.core.descriptions.models import Evaluation, Model
from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.files import read_lines, short_hash, write_lines
from goodlearner.data.encode.subwords import read_symbols
from goodlearner.data.scoring import scored_text
from goodlearner.data.select.selection import output_cap, plain_text, selected_lines, sentences_of
from goodlearner.pipeline.drawing.render import render
from goodlearner.pipeline.planning.plan import Plan, Request
from goodlearner.pipeline.running import upkeep
from goodlearner.pipeline.running.publish import publish
from goodlearner.pipeline.running.steering import Steering
from goodlearner.studies.loading import load_config


class Pipeline:
    def __init__(self, monkeypatch):
        self.code, self.trained, self.loss = "first", [], 1.0
        real, own = job.worker_of, {Model: self.train, Evaluation: self.evaluate}
        monkeypatch.setattr(
            job,
            "worker_of",
            lambda step: SimpleNamespace(run=own[type(step)]) if type(step) in own else real(step),
        )
        monkeypatch.setitem(REVISIONS, "Model", REVISIONS["Model"])  # so that a test may raise it
        monkeypatch.setattr("goodlearner.report.figures.draw", self.draw)

    @staticmethod
    def draw(rows, view, caption, stem, look, notes=(), thesis=()):
        for ending in (".pdf", ".png"):
            stem.with_suffix(ending).write_text(caption)

    @staticmethod
    def weights(model, workspace):
        return next(read_lines(workspace.folder(model) / "checkpoints/weights"))

    def train(self, model, workspace):
        self.trained.append(model.folder)
        read = [self.code, REVISIONS["Model"], repr(model.recipe), model.seed]
        read += [self.weights(parent.model, workspace) for parent in model.parents]
        for text in model.train:
            sentences = sentences_of(text, "target", workspace)
            read += [sentences[line] for line in selected_lines(text, workspace)]
            read += read_symbols(workspace.folder(text.vocabulary("target")))
        (workspace.folder(model) / "checkpoints").mkdir(exist_ok=True)
        write_lines(workspace.folder(model) / "checkpoints/weights", [short_hash(read)])
        summary = {
            "curve": [{"training_loss": self.loss}],
            "pairs": {"too_long": 0},
            "parameters": 1,
            "updates": 1,
            "seconds": 1,
        }
        return summary | {"hardware": "none", "versions": {}}

    def evaluate(self, evaluation, workspace):
        generator, scores = random.Random(self.weights(evaluation.model, workspace)), {}
        for name, text in evaluation.tests:
            references = plain_text(text, "target", workspace)
            cap = evaluation.decoding.max_length or output_cap(text, workspace)
            outputs = [
                " ".join(line.split()[:cap]) if generator.random() < 0.5 else "a" for line in references
            ]
            scores[name] = scored_text(outputs, text, evaluation.metrics, workspace) | {"cap": cap}
            scores[name]["sentences"]["capped"] = [len(output.split()) == cap for output in outputs]
        return {"checkpoints": {"chosen": scores}}

    def plan(self, *targets, forced=(), **overrides):
        config = load_config({"preset": "smoke", "device": "cpu"} | overrides)
        return Plan(config, lambda: Request(targets, forced_outputs=frozenset(forced)))

    def run(self, *targets, jobs=None, **overrides):
        """As Snakemake would, or only its first `jobs`. Gives the plan."""
        plan, self.trained = self.plan(*targets, **overrides), []
        steering = Steering(plan)
        due = [
            product
            for product in plan.requested
            if steering.drawing_inputs(product.target.name) or not product.is_drawn
        ]
        shown = {name for product in due for name in steering.corpora_to_show(product)}
        if plan.tasks or due:
            upkeep.start(steering)
        for task in list(plan.tasks.values())[:jobs]:
            job.perform(task.step, plan.workspace)
        for name in shown if jobs is None else ():
            (destination := plan.config.results / "corpora" / name).mkdir(parents=True, exist_ok=True)
            publish(plan.workspace.folder(plan.corpora[name]), destination)
        for product in due if jobs is None else ():
            render(product)
        return plan


def sentences(seed, count=150):
    generator = random.Random(seed)
    words = [first + second for first in "bdklm" for second in "aeiou"]
    return [" ".join(generator.choices(words, k=number % 8 + 1)) for number in range(count)]


def own_length_study(folder, version=0, name="mine", ending="\n", **length):
    """Overrides for Figure 4.4 on a made-up corpus."""
    files = {}
    for split in ("train", "valid", "test"):
        lines = sentences(f"{split} {version}", 150 if split == "train" else 48)
        (path := folder / f"{split}.tsv").write_bytes(
            "".join(f"{s} {split}\t{s.upper()}{ending}" for s in lines).encode()
        )
        files[split] = str(path)
    corpus = {"languages": ["fi", "et"], "header": False, "shares": {"holdout": 0}} | files
    settings = {"corpus": name, "bins": [4, 8], "subwords": {"method": "words", "moses": False}}
    return {"corpora": {name: corpus}, "length": settings | length}
