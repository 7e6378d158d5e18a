"""The pipeline in one process, with a cheap stand-in for training and testing.

A stand-in model's weights are a hash of all that a real one reads, and its scores follow from its weights.
"""

import random
from functools import partial
from itertools import chain
from pathlib import Path
from types import SimpleNamespace

from snakemake.io import is_flagged

from goodlearner import job
from goodlearner.core.descriptions.models import Evaluation, Model
from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.files import read_lines, short_hash, write_lines
from goodlearner.data.encode.subwords import read_symbols
from goodlearner.data.scoring import scored_text
from goodlearner.data.select.selection import output_cap, plain_text, selected_lines, sentences_of
from goodlearner.pipeline.drawing.render import render
from goodlearner.pipeline.planning.plan import Plan, Request
from goodlearner.pipeline.running import startup
from goodlearner.pipeline.running.corpus_copies import publish
from goodlearner.pipeline.running.graph import Graph
from goodlearner.studies.loading import load_config


class Pipeline:
    def __init__(self, monkeypatch):
        self.code, self.trained, self.loss, self.hardware = "first", [], 1.0, "none"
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
            "pairs": {"too_long": 0, "trained_on": 1},
            "parameters": 1,
            "updates": 1,
            "seconds": 1,
        }
        return summary | {"hardware": self.hardware, "versions": {}}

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
        """Do what Snakemake would, or only its first `jobs` on steps. Return the plan."""
        plan, self.trained = self.plan(*targets, **overrides), []
        graph = Graph(plan)
        due = jobs_to_run(graph)
        if due:
            startup.start(graph)
        for work, outputs in due if jobs is None else [each for each in due if len(each[1]) == 1][:jobs]:
            work()
            for output in outputs:
                Path(output).touch()
        return plan


def jobs_of(graph):
    """Return each job's work, inputs and outputs, as the rules have them, after those that it needs."""
    plan = graph.plan

    def show(name):
        (destination := plan.config.results / "corpora" / name).mkdir(parents=True, exist_ok=True)
        publish(plan.workspace.folder(plan.corpora[name]), destination)

    for step in plan.steps.values():
        inputs = graph.reading()(SimpleNamespace(step=step.folder)) | {"data_check": []}
        yield partial(job.perform, step, plan.workspace), [*chain(*inputs.values())], graph.summaries([step])
    for name in {name for configured in plan.requested for name in graph.corpora_to_show(configured)}:
        yield partial(show, name), graph.corpus_inputs(name), graph.corpus_files(name)
    for configured in plan.requested:
        yield (
            partial(render, configured),
            graph.drawing_inputs(configured.target.name, None),
            configured.files,
        )


def jobs_to_run(graph):
    """Follow Snakemake's rules, as without its own records, which takes a fraction of the time to start it.

    A job runs for a missing target or a newer input, for an input that is made, or to make a missing one.
    """
    jobs, plan = list(jobs_of(graph)), graph.plan
    wanted = {file for configured in plan.requested for file in configured.files}
    forced = graph.summaries(filter(plan.is_forced, plan.steps.values()))

    def is_due(inputs, outputs):
        times = [Path(each).stat().st_mtime_ns for each in outputs if Path(each).exists()]
        read = [Path(each) for each in inputs if not is_flagged(each, "ancient") and Path(each).exists()]
        is_missing = len(times) < len(outputs) and outputs[0] in wanted
        return (
            is_missing
            or outputs[0] in forced
            or (times and any(each.stat().st_mtime_ns > min(times) for each in read))
        )

    due = {number for number, (_, inputs, outputs) in enumerate(jobs) if is_due(inputs, outputs)}
    while True:
        made = {each for number in due for each in jobs[number][2]}
        missing = {each for number in due for each in jobs[number][1] if not Path(each).exists()}
        more = {
            number
            for number, (_, inputs, outputs) in enumerate(jobs)
            if made.intersection(inputs) or missing.intersection(outputs)
        }
        if more <= due:
            return [(jobs[number][0], jobs[number][2]) for number in sorted(due)]
        due |= more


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
