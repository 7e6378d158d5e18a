"""Answers the Snakefile's questions, so that its rules need no logic."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from goodlearner.config.loading import Config
from goodlearner.config.messages import nearest
from goodlearner.config.saved import save_config
from goodlearner.corpora.download import obstacle
from goodlearner.descriptions.base import Step, lineage
from goodlearner.descriptions.corpora import Cleaned
from goodlearner.descriptions.models import Model
from goodlearner.descriptions.routing import HeadSubsets
from goodlearner.descriptions.sources import File, Strings
from goodlearner.errors import UserError, without_traceback
from goodlearner.files import short_hash
from goodlearner.pipeline.gpus import require_visible_gpus, resolved_device
from goodlearner.pipeline.sizes import shards
from goodlearner.pipeline.targets import Product, groups, products
from goodlearner.workspace import Workspace, check_format

OTHER_TARGETS = ("fetch", "report")
SMALL_WIDTH = 128  # models up to this may share a GPU
SAVES_A_JOB = 4  # at least, within a cluster's time limit


@dataclass(frozen=True)
class Request:
    targets: Sequence[str]
    forced: bool = False
    on_cluster: bool = False
    in_allocation: bool = False  # this Snakemake runs one job on a compute node

    @classmethod
    def of(cls, workflow: Any) -> "Request":
        asked, is_remote = workflow.dag_settings, workflow.remote_exec
        targets = [os.path.relpath(target) for target in asked.targets] or ["quickstart"]
        return cls(
            targets, bool(asked.forceall or asked.forcerun), is_remote or workflow.non_local_exec, is_remote
        )


class Plan:
    def __init__(self, config: Config, request: Callable[[], Request]) -> None:
        """Snakemake knows the `request` only once it has read the Snakefile."""
        self.config, self.read_request = config, request
        self.results = str(self.config.results)
        self.products = products(self.config)
        self.groups = groups(self.products)
        self.steps = lineage(step for product in self.products.values() for step in product.steps.values())
        own = (self.own_corpus(name) for name in self.config.general.corpora)
        self.steps |= {corpus.folder: corpus for corpus in own}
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
        general, on_cluster = self.config.general, self.request.on_cluster
        device = resolved_device(general.device, on_cluster)
        ready = {str(name): str(path.absolute()) for name, path in general.environments.items()}
        seconds = min(Workspace.save_seconds, 60 * general.cluster.max_minutes // SAVES_A_JOB)
        return Workspace(
            self.results,
            device,
            bf16=general.gpu.bf16,
            scheduled=on_cluster,
            save_seconds=seconds,
            environments=ready,
        )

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
            known = [*self.groups, *OTHER_TARGETS]
            raise UserError(f"there is no target `{target}`. {nearest(Path(target).stem, known)}")

    def checked_request(self) -> list[Product]:
        """For the commands that take targets without Snakemake."""
        files = (file for product in self.products.values() for file in product.files)
        for unknown in set(self.request.targets) - {*self.groups, *OTHER_TARGETS, *files}:
            self.refuse(unknown)
        return self.requested

    @cached_property
    def requested(self) -> list[Product]:
        names = {name for target in self.request.targets for name in self.groups.get(target, [])}
        return [
            product
            for name, product in self.products.items()
            if name in names or set(product.files) & set(self.request.targets)
        ]

    @cached_property
    def pending(self) -> list[Step]:
        """The unfinished steps that the requested targets need."""
        wanted = (step for product in self.requested for step in product.steps.values())
        needed = lineage(step for step in wanted if not self.is_finished(step))
        return [step for step in needed.values() if not self.is_finished(step)]

    def is_finished(self, step: Step) -> bool:
        return not self.request.forced and self.workspace.summary_path(step).exists()

    # Inputs and parameters

    def summaries(self, steps: Iterable[Step]) -> list[str]:
        return [str(self.config.workspace.summary_path(step)) for step in steps]

    def step(self, folder: str) -> Step:
        if folder not in self.steps:
            raise UserError(f"no target of this config needs {self.results}/{folder}")
        return self.steps[folder]

    def inputs(self, folder: str) -> list[str]:
        """A finished step has none. Its name fixes its content, so nothing upstream can outdate it."""
        step = self.step(folder)
        if self.is_finished(step) or self.request.in_allocation:
            return []
        waits_for_checks = isinstance(step, Model) and self.data_checks
        return self.summaries(step.ancestors.values()) + [self.data_ready] * bool(waits_for_checks)

    def shards(self, folder: str) -> list[str]:
        count = shards(self.step(folder)) if self.inputs(folder) else 1
        return [f"{self.results}/{folder}/shard-{index}-of-{count}" for index in range(count) if count > 1]

    @cached_property
    def data_checks(self) -> list[str]:
        """The steps that can find fault with the data. All of them come before any training."""
        return self.summaries(
            step
            for step in self.pending
            if not any(isinstance(member, Model) for member in [step, *step.ancestors.values()])
        )

    @property
    def data_ready(self) -> str:
        return f"{self.results}/.data-ready-{short_hash(self.data_checks)}"

    def job(self, folder: str) -> str:
        step = self.step(folder)
        return self.workspace_for(step).job(step)

    def files(self, group: str) -> list[str]:
        """Its tables and figures, their scores, and the corpora that are cleaned on the way."""
        chosen = [self.products[name] for name in self.groups[group]]
        corpora = self.named_corpora(step for product in chosen for step in product.lineage.values())
        at_hand = [
            name for name, corpus in corpora.items() if self.is_finished(corpus) or corpus in self.pending
        ]
        shown = [f"{self.results}/corpora/{name}/{Cleaned.summary}" for name in at_hand]
        scores = self.summaries(step for product in chosen for step in product.steps.values())
        drawn = [file for product in chosen for file in product.outputs]
        return drawn + scores + shown + self.report_files * (group == "all")

    @property
    def report_files(self) -> list[str]:
        return [f"{self.results}/report.html", f"{self.results}/claims.csv"]

    @property
    def requested_files(self) -> list[str]:
        return [file for product in self.requested for file in product.outputs]

    @property
    def reportable(self) -> str:
        """Changes when the report must be written again."""
        shown = (each for each in self.products.values() if each.is_computed or each in self.requested)
        return short_hash([each.stamp.name for each in shown])

    def corpus_files(self, name: str) -> list[str]:
        corpus = self.corpora[name]
        texts = [f"{split}.{language}" for split in corpus.splits for language in corpus.languages]
        return [f"{self.results}/corpora/{name}/{file}" for file in [corpus.summary, *texts]]

    # Before the first job

    def obstacles(self, steps: Iterable[Step]) -> list[str]:
        """The logins and files that the user must still supply."""
        return sorted(filter(None, {obstacle(file) for step in steps for file in step.parts(File)}))

    def start(self) -> None:
        if obstacles := self.obstacles(self.pending):
            raise UserError("\n".join(obstacles))
        on_gpus = [self.workspace_for(step).gpus for step in self.pending if step.takes_gpu]
        if self.workspace.device == "cuda" and on_gpus and not self.request.on_cluster:
            require_visible_gpus(max(on_gpus))
        save_config(self.config)
