"""Answers the Snakefile's questions, so that its rules need no logic."""

import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from goodlearner.config.loading import Config
from goodlearner.config.saved import save_config, saved_runs
from goodlearner.corpora.download import obstacle
from goodlearner.descriptions.base import Step, lineage
from goodlearner.descriptions.corpora import Cleaned
from goodlearner.descriptions.models import Model
from goodlearner.descriptions.revisions import REVISIONS
from goodlearner.descriptions.routing import HeadSubsets
from goodlearner.descriptions.sources import File, Strings
from goodlearner.errors import UserError, without_traceback
from goodlearner.files import read_json, short_hash
from goodlearner.pipeline import upkeep
from goodlearner.pipeline.bundles import bundles_of
from goodlearner.pipeline.costs import assumed_cost
from goodlearner.pipeline.gpus import require_visible_gpus, resolved_device
from goodlearner.pipeline.internals import asked_of
from goodlearner.pipeline.publish import is_copy_of, is_published
from goodlearner.pipeline.reportable import Reportable, written_from
from goodlearner.pipeline.requirements import check_engine
from goodlearner.pipeline.schedule import Scheduler, Task, leaders_of
from goodlearner.pipeline.sizes import shards
from goodlearner.pipeline.targets import (
    OTHER_TARGETS,
    Product,
    all_steps,
    groups,
    named_products,
    no_such_target,
    products,
)
from goodlearner.records import Records
from goodlearner.workspace import BUNDLE, LOG, Workspace, check_format

__all__ = ["OTHER_TARGETS", "Plan", "Request"]

SMALL_WIDTH = 128  # models up to this may share a GPU
SAVES_A_JOB = 4  # at least, within a cluster's time limit
REPORT_FILES = ("report.html", "claims.csv", "methods.md", "methods.tex", "references.bib")
TRIGGERS = Path(".snakemake/goodlearner")


@dataclass(frozen=True)
class Request:
    targets: Sequence[str]
    forced: bool = False  # every step
    on_cluster: bool = False
    in_allocation: bool = False  # this Snakemake runs one job on a compute node
    forced_outputs: frozenset[str] = frozenset()  # a path, or a summary's name for all steps of that kind
    touches: bool = False

    @classmethod
    def of(cls, workflow: Any) -> "Request":
        return cls(**asked_of(workflow))


def workspace_of(config: Config, on_cluster: bool = False) -> Workspace:
    general = config.general
    device = resolved_device(general.device, on_cluster)
    return Workspace(
        str(config.results),
        device,
        bf16=general.gpu.bf16,
        scheduled=on_cluster,
        save_seconds=min(Workspace.save_seconds, 60 * general.cluster.max_minutes // SAVES_A_JOB),
        environments={str(name): str(path.absolute()) for name, path in general.environments.items()},
        engine=general.engine,
        compiles=general.gpu.compile and device == "cuda",
        shares_steps=True,
        graphs=general.gpu.graphs and device == "cuda",
    )


class Plan:
    def __init__(self, config: Config, request: Callable[[], Request]) -> None:
        """Snakemake knows the `request` only once it has read the Snakefile."""
        self.config, self.read_request = config, request
        self.results = str(self.config.results)
        self.products = products(self.config)
        self.groups = groups(self.products)
        self.steps = all_steps(self.products.values())
        known = {*self.config.general.corpora, *self.config.library.described}  # with the rest of a family
        unused = known - self.named_corpora(self.steps.values()).keys()
        self.steps |= lineage(map(self.own_corpus, sorted(unused)))
        self.corpora = self.named_corpora(self.steps.values())
        check_format(config.results)

    def own_corpus(self, name: str) -> Cleaned:
        try:
            return self.config.library.corpus(name)
        except ValueError as error:
            raise UserError(str(error)) from None

    @staticmethod
    def named_corpora(steps: Iterable[Step]) -> dict[str, Cleaned]:
        cleaned = (step for step in steps if isinstance(step, Cleaned))
        return {corpus.name: corpus for corpus in cleaned if not any(corpus.parts(Strings))}

    @cached_property
    def workspace(self) -> Workspace:
        return workspace_of(self.config, self.request.on_cluster)

    def workspace_for(self, step: Step) -> Workspace:
        if self.workspace.device == "cpu" or step.environment != "fairseq":
            return self.workspace
        settings, model = (
            self.config.general.gpu,
            step if isinstance(step, Model) else next(step.parts(Model)),
        )
        if model.recipe.width <= SMALL_WIDTH:
            return replace(self.workspace, gpu_share=settings.small_models)
        # EM keeps a state for each example, which its processes would have to exchange.
        is_split = step is model and not isinstance(model.routing, HeadSubsets)
        return replace(self.workspace, gpus=settings.per_model if is_split else 1)

    # What was asked for

    @cached_property
    def request(self) -> Request:
        return self.read_request()

    def refuse(self, target: str) -> None:
        with without_traceback():
            raise no_such_target(target, self.groups)

    def checked_request(self) -> list[Product]:
        """For the commands that take targets without Snakemake."""
        return named_products(self.products, self.request.targets)

    @cached_property
    def requested(self) -> list[Product]:
        targets = [target.removeprefix("draw_") for target in self.request.targets]
        return named_products(self.products, targets, strict=False)

    def asked_by_path(self, folder: str) -> bool:
        return any(str(Path(target).parent) == f"{self.results}/{folder}" for target in self.request.targets)

    @cached_property
    def requested_corpora(self) -> list[str]:
        rules = self.request.targets
        return [
            name
            for name in self.corpora
            if self.asked_by_path(f"corpora/{name}") or f"show_corpus_{name}" in rules
        ]

    @cached_property
    def wanted(self) -> list[Step]:
        by_path = (step for folder, step in self.steps.items() if self.asked_by_path(folder))
        corpora = (self.corpora[name] for name in self.requested_corpora)
        return [*(step for product in self.requested for step in product.steps.values()), *by_path, *corpora]

    def is_forced(self, step: Step) -> bool:
        paths = {step.summary, str(self.workspace.summary_path(step))}
        return step.is_volatile or self.request.forced or not paths.isdisjoint(self.request.forced_outputs)

    # What must be done

    @cached_property
    def records(self) -> Records:
        return Records(self.workspace)

    @cached_property
    def tasks(self) -> dict[str, Task]:
        if self.request.in_allocation:
            return {}
        with without_traceback():
            earlier = {short_hash(run.revisions): run.revisions for run in saved_runs(self.config.results)}
            older = [revisions for revisions in earlier.values() if revisions != REVISIONS]
            return Scheduler(self.records, self.is_forced, older, not self.request.on_cluster).tasks(
                self.wanted
            )

    @cached_property
    def pending(self) -> list[Step]:
        """The steps that the requested targets need and that must really be made."""
        return [task.step for task in self.tasks.values() if task.is_work]

    @cached_property
    def leaders(self) -> dict[str, str]:
        """On a cluster: for a model's tests and Fisher values, the step whose job does them too."""
        return leaders_of(self.tasks) if self.request.on_cluster else {}

    def followers(self, folder: str) -> list[Step]:
        return [self.steps[each] for each, leader in self.leaders.items() if leader == folder]

    @property
    def seats(self) -> int:
        """The models of a bundle that run at once."""
        return self.config.general.gpu.small_models if self.workspace.device == "cuda" else 1

    @cached_property
    def bundles(self) -> dict[str, list[Model]]:
        """On a cluster: the small models that share a job."""
        if not self.request.on_cluster:
            return {}
        small = (
            step for step in self.pending if isinstance(step, Model) and step.recipe.width <= SMALL_WIDTH
        )
        device = self.workspace.device
        return bundles_of(small, self.tasks, self.seats, lambda model: assumed_cost(model, device).seconds)

    @cached_property
    def bundled(self) -> dict[str, str]:
        """Each such model's bundle."""
        return {model.folder: name for name, models in self.bundles.items() for model in models}

    def bundle_folder(self, name: str) -> Path:
        return Path(self.results, "bundles", name)

    def members(self, bundle: str) -> list[Step]:
        if not self.request.in_allocation:
            return [*self.bundles[bundle]]
        folders = read_json(self.bundle_folder(bundle) / BUNDLE)["jobs"]
        return [self.step(str(Path(folder).relative_to(self.results))) for folder in folders]

    def is_finished(self, step: Step) -> bool:
        return step.folder not in self.tasks and self.records.is_finished(step)

    def task(self, folder: str) -> Task:
        return self.tasks.get(folder) or Task(self.step(folder), "make")

    # Inputs and parameters

    @cached_property
    def trigger(self) -> Path:
        TRIGGERS.mkdir(parents=True, exist_ok=True)
        # Snakemake passes over a newer input whose content it has seen before.
        (path := TRIGGERS / self.config.general.name).write_text(os.urandom(8).hex())
        return path

    def outdating(self, *outputs: str | Path) -> list[str]:
        """An input that is newer than `outputs`, so that Snakemake makes them again."""
        present = [Path(output) for output in outputs if Path(output).exists()]
        for path in present:
            if path.stat().st_mtime >= (now := self.trigger.stat().st_mtime):  # another machine's clock
                os.utime(path, (now - 2, now - 2))
        return [str(self.trigger)] if present else []

    def summaries(self, steps: Iterable[Step]) -> list[str]:
        return [str(self.config.workspace.summary_path(step)) for step in steps]

    def awaited(self, steps: Iterable[Step]) -> list[str]:
        return self.summaries(step for step in steps if step.folder in self.tasks)

    def step(self, folder: str) -> Step:
        if folder not in self.steps:
            raise UserError(f"no target of this config needs {self.results}/{folder}")
        return self.steps[folder]

    def inputs(self, folder: str) -> list[str]:
        """A step that is not due has none, so no time stamp can outdate it."""
        step = self.step(folder)
        if folder not in self.tasks:
            return []
        waits_for_checks = isinstance(step, Model) and self.data_checks
        needs = {
            name: each
            for member in [step, *self.followers(folder)]
            for name, each in member.ancestors.items()
        }
        inputs = self.awaited(each for name, each in needs.items() if name != folder)
        return inputs + [self.data_ready] * bool(waits_for_checks) + self.outdating(*self.summaries([step]))

    def collection_inputs(self, folder: str) -> list[str]:
        """For the local rule that only confirms a follower, or a model of a bundle."""
        if folder in self.bundled:
            ended = self.bundle_folder(self.bundled[folder]) / "ended"
            return [str(ended), *self.outdating(*self.summaries([self.step(folder)]))]
        if folder not in self.leaders:
            return [f"{self.results}/.never-made"]  # which sends Snakemake to the next rule
        return self.inputs(folder) + self.summaries([self.steps[self.leaders[folder]]])

    def maker_log(self, folder: str) -> str:
        return f"{self.results}/{self.leaders.get(folder, folder)}/{LOG}"

    def bundle_inputs(self, name: str) -> list[str]:
        inputs = {path for model in self.members(name) for path in self.inputs(model.folder)}
        if self.request.in_allocation:
            return []
        return sorted(inputs) + self.outdating(self.bundle_folder(name) / "ended")

    def bundle_threads(self, name: str) -> int:
        return self.config.general.threads * min(self.seats, len(self.members(name)))

    def shards(self, folder: str) -> list[str]:
        count = (
            shards(self.step(folder)) if folder in self.tasks and self.tasks[folder].kind != "reuse" else 1
        )
        return [f"{self.results}/{folder}/shard-{index}-of-{count}" for index in range(count) if count > 1]

    @cached_property
    def data_checks(self) -> list[str]:
        """The steps that can find fault with the data. All of them come before any training."""
        return self.summaries(task.step for task in self.tasks.values() if not task.step.is_learned)

    @property
    def data_ready(self) -> str:
        return f"{self.results}/.data-ready-{short_hash(self.data_checks)}"

    def job(self, folder: str) -> str:
        step = self.step(folder)
        return self.workspace_for(step).job(step)

    def threads(self, folder: str) -> int:
        return self.config.general.threads * self.workspace_for(self.step(folder)).gpus

    def is_shown(self, name: str) -> bool:
        """Whether corpora/`name`/ holds what the config says."""
        corpus = self.corpora[name]
        content = None if corpus.folder in self.tasks else self.records.content(corpus)
        return is_published(Path(self.results, "corpora", name), self.workspace.folder(corpus), content)

    def corpus_files(self, name: str) -> list[str]:
        corpus = self.corpora[name]
        texts = [f"{split}.{language}" for split in corpus.splits for language in corpus.languages]
        return [f"{self.results}/corpora/{name}/{file}" for file in [corpus.summary, *texts]]

    def corpus_inputs(self, name: str) -> list[str]:
        renewal = [] if self.is_shown(name) else self.outdating(*self.corpus_files(name))
        return self.awaited([self.corpora[name]]) + renewal

    def corpora_to_show(self, product: Product) -> list[str]:
        """Those that it rests on, and that are at hand or are cleaned on the way."""
        return [
            name
            for name in self.named_corpora(product.lineage.values())
            for corpus in [self.corpora[name]]
            if (corpus.folder in self.tasks or not self.records.fault(corpus)) and not self.is_shown(name)
        ]

    def drawing_inputs(self, name: str) -> list[str]:
        product = self.products[name]
        with without_traceback():
            inputs = self.awaited(product.lineage.values())
            inputs += [file for each in self.corpora_to_show(product) for file in self.corpus_files(each)]
            is_fresh = not inputs and product.is_drawn
        return [] if is_fresh else inputs + self.outdating(*product.files)

    def renewal_of(self, product: Product) -> list[str]:
        """For a module's rule, which has no other input."""
        is_volatile = any(step.is_volatile for step in product.steps.values())
        is_fresh = product.is_drawn and not (is_volatile or product.outdated(self.records))
        return [] if is_fresh else self.outdating(*product.files)

    def files(self, group: str) -> list[str]:
        drawn = [file for name in self.groups[group] for file in self.products[name].files]
        return drawn + self.report_files * (group == "all")

    @property
    def report_files(self) -> list[str]:
        return [f"{self.results}/{name}" for name in REPORT_FILES]

    @property
    def requested_files(self) -> list[str]:
        return [file for product in self.requested for file in product.files]

    @property
    def reportable(self) -> str:
        """Changes when the report must be written again."""
        return Reportable(self.config).fingerprint

    def report_inputs(self) -> list[str]:
        with without_traceback():
            is_fresh = not self.tasks and written_from(self.config.results) == self.reportable
        return self.requested_files + ([] if is_fresh else self.outdating(*self.report_files))

    # Before the first job

    def obstacles(self, steps: Iterable[Step]) -> list[str]:
        """The logins and files that the user must still supply."""
        return sorted(filter(None, {obstacle(file) for step in steps for file in step.parts(File)}))

    def start(self) -> None:
        if self.request.touches:
            raise UserError(
                "`--touch` cannot mark anything as made: results are tracked by their content, not by time."
            )
        if obstacles := self.obstacles(self.pending):
            raise UserError("\n".join(obstacles))
        on_gpus = [self.workspace_for(step).gpus for step in self.pending if step.takes_gpu]
        if self.workspace.device == "cuda" and on_gpus and not self.request.on_cluster:
            require_visible_gpus(max(on_gpus))
        if any(step.environment == "fairseq" for step in self.pending):
            check_engine(self.workspace)
        upkeep.mark_as_running(self.config.results)
        upkeep.add_records(lineage(self.wanted).values(), self.workspace)
        for folder, task in self.tasks.items():
            upkeep.prepare_folder(
                task, [self.job(each.folder) for each in self.followers(folder)], self.workspace
            )
        for name, models in self.bundles.items():
            jobs = {f"{self.results}/{model.folder}": self.job(model.folder) for model in models}
            upkeep.prepare_bundle(self.bundle_folder(name), jobs, self.config.general.threads)
        if self.wanted or not saved_runs(self.config.results):  # a report leaves the scores' config alone
            save_config(self.config, (product.target.name for product in self.requested))
            self.remove_outdated_corpora()

    def remove_outdated_corpora(self) -> None:
        """Copies of what an earlier config meant by a name, unless this run writes them anew."""
        renewed = {
            *self.requested_corpora,
            *(name for each in self.requested for name in self.corpora_to_show(each)),
        }
        for name in self.corpora.keys() - renewed:
            folder = Path(self.results, "corpora", name)
            if folder.exists() and not is_copy_of(folder, self.workspace.folder(self.corpora[name])):
                shutil.rmtree(folder)
