"""The tables and figures under one config: their files, their steps, and the names that group them."""

import inspect
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from goodlearner.config.loading import Config
from goodlearner.config.section import Section
from goodlearner.descriptions.base import Step, lineage
from goodlearner.descriptions.models import Model
from goodlearner.files import Json, short_hash
from goodlearner.locations import PACKAGE
from goodlearner.report.views import View
from goodlearner.studies import MODULES, STUDIES
from goodlearner.studies.base import Steps, Summaries, Target

QUICKSTART = ["table_4_1", "figure_4_4"]


@cache
def shared_code() -> list[str]:
    paths = [*PACKAGE.glob("report/*.py"), *PACKAGE.glob("metrics/*.py")]
    return [path.read_text(encoding="utf-8") for path in sorted(paths)]


@dataclass(frozen=True)
class Product:
    """A target, with the settings of its study."""

    target: Target
    study: str
    config: Config

    @property
    def view(self) -> View:
        return self.target.view_for(self.settings)

    @property
    def stem(self) -> Path:
        return self.config.results / self.view.folder / self.target.name

    @property
    def files(self) -> list[str]:
        return [f"{self.stem}{ending}" for ending in self.view.endings]

    @property
    def outputs(self) -> list[str]:
        """All that drawing it leaves behind."""
        return [*self.files, str(self.stamp)]

    @property
    def shown(self) -> Path:
        """The file to look at."""
        return next(Path(file) for file in self.files if file.endswith((".md", ".png")))

    @property
    def caption(self) -> str:
        return f"{self.target.heading}: {self.target.title}"

    @cached_property
    def steps_by_seed(self) -> dict[int, Steps]:
        seeds = getattr(self.settings, "seeds", None) or self.config.general.seeds
        return {seed: self.target.steps(self.settings, seed) for seed in seeds}

    @cached_property
    def steps(self) -> dict[str, Step]:
        """Those whose summaries it reads."""
        return {step.folder: step for steps in self.steps_by_seed.values() for step in steps.values()}

    @cached_property
    def lineage(self) -> dict[str, Step]:
        return lineage(self.steps.values())

    @cached_property
    def stamp(self) -> Path:
        """Its name changes when the target must be drawn again: with its steps, settings or code."""
        code = [*shared_code(), inspect.getsource(MODULES[self.study])]
        settings = [self.settings, list(self.steps_by_seed), self.config.label]
        fingerprint = short_hash([list(self.steps), repr(settings), code])
        return self.config.results / ".drawn" / self.target.name / fingerprint

    @property
    def is_computed(self) -> bool:
        return all(self.config.workspace.summary_path(step).exists() for step in self.steps.values())

    @property
    def settings(self) -> Section:
        return self.config.sections[self.study]

    def summaries(self, seed: int) -> Summaries:
        return {key: self.config.workspace.summary(step) for key, step in self.steps_by_seed[seed].items()}

    def rows(self) -> list[Json]:
        return [
            keys | {"seed": seed, "metric": name, "value": value}
            for seed in self.steps_by_seed
            for keys, metrics in self.target.rows(self.settings, self.summaries(seed))
            for name, value in metrics.items()
        ]


def products(config: Config) -> dict[str, Product]:
    found = [Product(target, name, config) for name, study in STUDIES.items() for target in study.targets]
    return {each.target.name: each for each in sorted(found, key=lambda each: each.target.reading_order)}


def models_by_study(chosen: Iterable[Product]) -> dict[str, list[Model]]:
    """A model that studies share counts for the first."""
    owners: dict[str, tuple[str, Model]] = {}
    for product in chosen:
        for folder, step in product.lineage.items():
            if isinstance(step, Model):
                owners.setdefault(folder, (product.study, step))
    studies: dict[str, list[Model]] = {}
    for study, model in owners.values():
        studies.setdefault(study, []).append(model)
    return studies


def groups(products: dict[str, Product]) -> dict[str, list[str]]:
    """Every name that can be asked for, with the targets it stands for."""
    grouped = {"quickstart": QUICKSTART}
    for name, product in products.items():
        for group in product.target.groups:
            grouped.setdefault(group, []).append(name)
    return grouped | {name: [name] for name in products}
