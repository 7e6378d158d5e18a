"""Answers the Snakefile's questions, so that its rules need no logic."""

import json
import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from goodlearner import FORMAT
from goodlearner.config.loading import load_config
from goodlearner.config.messages import nearest
from goodlearner.corpora.download import obstacle
from goodlearner.descriptions.base import Step, lineage, pack
from goodlearner.descriptions.corpora import Cleaned
from goodlearner.descriptions.models import Model
from goodlearner.descriptions.sources import File, Strings
from goodlearner.errors import UserError, without_traceback
from goodlearner.files import Json, read_json, short_hash, write_json
from goodlearner.pipeline.launch import require_visible_gpus, visible_gpus
from goodlearner.pipeline.targets import Product, groups, products
from goodlearner.workspace import Workspace


class Plan:
    def __init__(self, overrides: Json, command_line: Callable[[], Any]) -> None:
        """`command_line` gives Snakemake's DAG settings, which exist only once the Snakefile is read."""
        self.command_line = command_line
        self.config = load_config(overrides)
        self.results = str(self.config.results)
        self.products = products(self.config)
        self.groups = groups(self.products)
        self.steps = lineage(step for product in self.products.values() for step in product.steps.values())
        own = (self.own_corpus(name) for name in self.config.general.corpora)
        self.steps |= {corpus.folder: corpus for corpus in own}
        self.corpora = self.named_corpora(self.steps.values())
        self.check_format()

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
        general = self.config.general
        device = general.device if general.device != "auto" else "cuda" if visible_gpus() else "cpu"
        ready = {str(name): str(path.absolute()) for name, path in general.environments.items()}
        return Workspace(self.results, device, environments=ready)

    # What was asked for

    @cached_property
    def asked_for(self) -> list[str]:
        return [os.path.relpath(target) for target in self.command_line().targets] or ["quickstart"]

    @cached_property
    def forced(self) -> bool:
        return bool(self.command_line().forceall or self.command_line().forcerun)

    def refuse(self, target: str) -> None:
        with without_traceback():
            raise UserError(f"there is no target `{target}`. {nearest(Path(target).stem, self.groups)}")

    @cached_property
    def requested(self) -> list[Product]:
        names = {name for target in self.asked_for for name in self.groups.get(target, [])}
        return [
            product
            for name, product in self.products.items()
            if name in names or set(product.files) & set(self.asked_for)
        ]

    @cached_property
    def pending(self) -> list[Step]:
        """The unfinished steps that the requested targets need."""
        wanted = (step for product in self.requested for step in product.steps.values())
        needed = lineage(step for step in wanted if not self.is_finished(step))
        return [step for step in needed.values() if not self.is_finished(step)]

    def is_finished(self, step: Step) -> bool:
        return not self.forced and self.workspace.summary_path(step).exists()

    # Inputs and parameters

    def summaries(self, steps: Iterable[Step]) -> list[str]:
        return [str(self.workspace.summary_path(step)) for step in steps]

    def step(self, folder: str) -> Step:
        if folder not in self.steps:
            raise UserError(f"no target of this config needs {self.results}/{folder}")
        return self.steps[folder]

    def inputs(self, folder: str) -> list[str]:
        """A finished step has none. Its name fixes its content, so nothing upstream can outdate it."""
        step = self.step(folder)
        if self.is_finished(step):
            return []
        waits_for_checks = isinstance(step, Model) and self.data_checks
        return self.summaries(step.ancestors.values()) + [self.data_ready] * bool(waits_for_checks)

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
        workspace = {key: value for key, value in vars(self.workspace).items() if key != "threads"}
        return json.dumps({"workspace": workspace, "steps": pack(self.step(folder))})

    def files(self, group: str) -> list[str]:
        """Its tables and figures, their scores, and the corpora that are cleaned on the way."""
        chosen = [self.products[name] for name in self.groups[group]]
        corpora = self.named_corpora(step for product in chosen for step in product.lineage.values())
        at_hand = [
            name for name, corpus in corpora.items() if self.is_finished(corpus) or corpus in self.pending
        ]
        shown = [f"{self.results}/corpora/{name}/{Cleaned.summary}" for name in at_hand]
        scores = self.summaries(step for product in chosen for step in product.steps.values())
        return [file for product in chosen for file in (*product.files, str(product.stamp))] + scores + shown

    def corpus_files(self, name: str) -> list[str]:
        corpus = self.corpora[name]
        texts = [f"{split}.{language}" for split in corpus.splits for language in corpus.languages]
        return [f"{self.results}/corpora/{name}/{file}" for file in [corpus.summary, *texts]]

    # Before the first job

    def check_format(self) -> None:
        record = Path(self.results, "format.json")
        if record.exists() and read_json(record)["format"] > FORMAT:
            raise UserError(
                f"{self.results} was written by a newer goodlearner. Upgrade, or use another `name`."
            )

    def start(self) -> None:
        problems = {obstacle(file) for step in self.pending for file in step.parts(File)}
        if obstacles := sorted(filter(None, problems)):
            raise UserError("\n".join(obstacles))
        if self.workspace.device == "cuda" and any(step.environment == "fairseq" for step in self.pending):
            require_visible_gpus()
        Path(self.results).mkdir(parents=True, exist_ok=True)
        write_json(Path(self.results, "format.json"), {"format": FORMAT})
        values = json.loads(json.dumps(self.config.values))  # without the preset's anchors
        Path(self.results, "config.yaml").write_text(yaml.safe_dump(values, sort_keys=False))
