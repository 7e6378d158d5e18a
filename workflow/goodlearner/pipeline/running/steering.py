"""Makes Snakemake do what a plan says.

Snakemake decides by time stamps, and the plan by content. So a step that is not due gets no inputs at all,
and one that is due waits only for other steps that are due. If its summary exists, it also gets an input
that is newer than that.
"""

import json
import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from goodlearner.core.descriptions.models import Model
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.errors import without_traceback
from goodlearner.core.files import short_hash
from goodlearner.core.workspace import LOG
from goodlearner.pipeline.drawing.reportable import Reportable, written_from
from goodlearner.pipeline.planning.plan import Plan
from goodlearner.pipeline.planning.schedule import Task
from goodlearner.pipeline.planning.sizes import shards
from goodlearner.pipeline.products import no_such_target
from goodlearner.pipeline.running.publish import is_published
from goodlearner.pipeline.targets import Product

REPORT_FILES = ("report.html", "claims.csv", "methods.md", "methods.tex", "references.bib")
TRIGGERS = Path(".snakemake/goodlearner")


class Steering:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.results = plan, plan.results

    @property
    def due(self) -> dict[str, Task]:
        with without_traceback():  # or Snakemake would blame an input function
            return self.plan.tasks

    def refuse(self, target: str) -> None:
        with without_traceback():
            raise no_such_target(target, self.plan.groups)

    @cached_property
    def trigger(self) -> Path:
        TRIGGERS.mkdir(parents=True, exist_ok=True)
        path = TRIGGERS / self.plan.config.general.name
        path.write_text(os.urandom(8).hex())  # Snakemake passes over a newer input whose content it has seen
        return path

    def outdating(self, *outputs: str | Path) -> list[str]:
        """An input that is newer than `outputs`, so that Snakemake makes them again."""
        present = [Path(output) for output in outputs if Path(output).exists()]
        for path in present:
            now = self.trigger.stat().st_mtime
            if path.stat().st_mtime >= now:  # another machine's clock
                os.utime(path, (now - 2, now - 2))
        return [str(self.trigger)] if present else []

    def summaries(self, steps: Iterable[Step]) -> list[str]:
        return [str(self.plan.config.workspace.summary_path(step)) for step in steps]

    def awaited(self, steps: Iterable[Step]) -> list[str]:
        return self.summaries(step for step in steps if step.folder in self.due)

    # Steps

    def needs(self, folder: str) -> list[Step]:
        """With those of the steps that follow it in its job."""
        members = [self.plan.step(folder), *self.plan.followers(folder)]
        found = {name: step for member in members for name, step in member.ancestors.items()}
        return [step for name, step in found.items() if name != folder]

    def inputs(self, folder: str) -> list[str]:
        due, step = self.due, self.plan.step(folder)
        if folder not in due:
            return []
        inputs = self.awaited(self.needs(folder))
        if isinstance(step, Model):
            inputs.append(self.data_ready)
        return inputs + self.outdating(*self.summaries([step]))

    def reading(self, **kinds: Any) -> Callable[[Any], dict[str, list[str]]]:
        """A rule's inputs, named after the `kinds` of step that it reads. The rest are `earlier`."""

        def named(wildcards: Any) -> dict[str, list[str]]:
            inputs = self.inputs(wildcards.step)
            needs = self.needs(wildcards.step) if inputs else []
            found = {
                name: self.awaited(each for each in needs if isinstance(each, kind))
                for name, kind in kinds.items()
            }
            read = {path for paths in found.values() for path in paths}
            return found | {"earlier": [path for path in inputs if path not in read]}

        return named

    def shards(self, wildcards: Any) -> list[str]:
        task = self.due.get(wildcards.step)
        count = shards(task.step) if task and task.kind != "reuse" else 1
        if count == 1:
            return []
        return [f"{self.results}/{wildcards.step}/shard-{index}-of-{count}" for index in range(count)]

    @cached_property
    def data_checks(self) -> list[str]:
        """The steps that can find fault with the data. All of them come before any training."""
        return self.summaries(task.step for task in self.due.values() if not task.step.is_learned)

    @cached_property
    def data_ready(self) -> str:
        """The file that every training waits for. Runs with other work to do have files of their own."""
        return f"{self.results}/.data-ready-{short_hash([self.data_checks, self.briefing])}"

    @cached_property
    def briefing(self) -> str:
        """The requested targets, and the models and tests that they lack, as JSON."""
        targets = [product.target.name for product in self.plan.requested]
        pending = [step.folder for step in self.plan.pending if step.is_learned]
        return json.dumps({"targets": targets, "pending": pending})

    # Steps that a cluster makes in another's job

    def bundle_end(self, name: str) -> str:
        return str(self.plan.bundle_folder(name) / "ended")

    def bundle_inputs(self, name: str) -> list[str]:
        if not self.due:
            return []
        inputs = {path for model in self.plan.members(name) for path in self.inputs(model.folder)}
        return sorted(inputs) + self.outdating(self.bundle_end(name))

    def collection_inputs(self, folder: str) -> list[str]:
        plan = self.plan
        if folder in self.due and folder in plan.bundled:
            return [
                self.bundle_end(plan.bundled[folder]),
                *self.outdating(*self.summaries([plan.step(folder)])),
            ]
        if folder in plan.leaders:
            return self.inputs(folder) + self.summaries([plan.steps[plan.leaders[folder]]])
        return [f"{self.results}/.never-made"]  # which sends Snakemake to the next rule

    def maker_log(self, folder: str) -> str:
        return f"{self.results}/{self.plan.leaders.get(folder, folder)}/{LOG}"

    # The plain copies of corpora

    def is_shown(self, name: str) -> bool:
        """Whether corpora/`name`/ holds what the config says."""
        corpus = self.plan.corpora[name]
        content = None if corpus.folder in self.due else self.plan.records.content(corpus)
        return is_published(Path(self.results, "corpora", name), self.plan.workspace.folder(corpus), content)

    def corpus_files(self, name: str) -> list[str]:
        corpus = self.plan.corpora[name]
        texts = [f"{split}.{language}" for split in corpus.splits for language in corpus.languages]
        return [f"{self.results}/corpora/{name}/{file}" for file in [corpus.summary, *texts]]

    def corpus_inputs(self, name: str) -> list[str]:
        renewal = [] if self.is_shown(name) else self.outdating(*self.corpus_files(name))
        return self.awaited([self.plan.corpora[name]]) + renewal

    def corpora_to_show(self, product: Product) -> list[str]:
        """Those that it rests on, and that are at hand or are cleaned on the way."""
        used = {name: self.plan.corpora[name] for name in self.plan.named_corpora(product.lineage.values())}
        at_hand = (
            name
            for name, each in used.items()
            if each.folder in self.due or not self.plan.records.fault(each)
        )
        return [name for name in at_hand if not self.is_shown(name)]

    # Tables, figures and the report

    def drawing_inputs(self, name: str) -> list[str]:
        with without_traceback():
            requested = {each.target.name: each for each in self.plan.requested}
            product = requested.get(name) or self.plan.products[name]
            inputs = self.awaited(product.lineage.values())
            inputs += [file for each in self.corpora_to_show(product) for file in self.corpus_files(each)]
            is_fresh = not inputs and product.is_drawn
        return [] if is_fresh else inputs + self.outdating(*product.files)

    def renewal_of(self, product: Product) -> list[str]:
        """For a module's rule, which has no other input."""
        is_volatile = any(step.is_volatile for step in product.steps.values())
        is_fresh = product.is_drawn and not (is_volatile or product.outdated(self.plan.records))
        return [] if is_fresh else self.outdating(*product.files)

    def files(self, group: str) -> list[str]:
        drawn = [file for name in self.plan.groups[group] for file in self.plan.products[name].files]
        return drawn + self.report_files if group == "all" else drawn

    @property
    def report_files(self) -> list[str]:
        return [f"{self.results}/{name}" for name in REPORT_FILES]

    @property
    def requested_files(self) -> list[str]:
        with without_traceback():
            return [file for product in self.plan.requested for file in product.files]

    def report_inputs(self) -> list[str]:
        is_idle, config = not self.due, self.plan.config
        with without_traceback():
            is_fresh = is_idle and written_from(config.results) == Reportable(config).fingerprint
        return self.requested_files + ([] if is_fresh else self.outdating(*self.report_files))
