"""`goodlearner plan`: where each target stands, and what the rest will cost."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from goodlearner.core.descriptions.corpora import Cleaned
from goodlearner.core.descriptions.models import Model
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.locks import is_held
from goodlearner.pipeline.planning.costs import START_SECONDS, assumptions
from goodlearner.pipeline.planning.plan import Plan
from goodlearner.pipeline.planning.sizes import pairs_in
from goodlearner.report.tables import aligned
from goodlearner.runtime.speeds import speed_of

STATES = ("done", "running", "waiting")
BYTES_A_PAIR = 350  # as plain text, compressed text, tokens and ids


class Price(NamedTuple):
    seconds: float  # of one core, or of one GPU
    disk: float  # bytes


def price_of(step: Step, plan: Plan) -> Price:
    seconds = plan.costs.seconds_of(step) or START_SECONDS
    if isinstance(step, Model):
        return Price(seconds, plan.costs.of(step).disk)
    return Price(seconds, BYTES_A_PAIR * pairs_in(step) if isinstance(step, Cleaned) else 0)


def total(prices: Iterable[Price]) -> Price:
    return Price(*map(sum, zip(Price(0, 0), *prices, strict=True)))


def cores_for(plan: Plan) -> int:
    """Return the number of jobs that run at once: the cores, or 1 if the work is on a GPU."""
    return 1 if plan.workspace.device == "cuda" else len(os.sched_getaffinity(0))


def size(count: float) -> str:
    if count >= 1e9:
        return f"{count / 1e9:,.1f} GB"
    return f"{count / 1e3:,.0f} kB" if 0 < count < 1e6 else f"{count / 1e6:,.0f} MB"


def duration(seconds: float) -> str:
    return f"{seconds / 60:.1f} minutes" if seconds < 5400 else f"{seconds / 3600:,.1f} hours"


def in_words(price: Price, plan: Plan) -> str:
    cores = cores_for(plan)
    machine = "one GPU" if plan.workspace.device == "cuda" else f"{cores} cores" if cores > 1 else "one core"
    return f"about {duration(price.seconds / cores)} on {machine}, and {size(price.disk)} of disk"


class PriceList:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.configured_targets = plan, plan.checked_request()
        self.prices = {step.folder: price_of(step, plan) for step in plan.pending}
        self.steps = {
            folder: step for each in self.configured_targets for folder, step in each.lineage.items()
        }
        self.speed = speed_of(plan.workspace.device)
        self.hours = "GPU hours" if plan.workspace.device == "cuda" else "Core hours"

    def state(self, model: Model) -> str:
        if model.folder not in self.prices:
            return "done"
        return "running" if is_held(self.plan.workspace.lock(model)) else "waiting"

    def updates_left(self, model: Model) -> int:
        costs = self.plan.costs
        return round(costs.of(model).updates * costs.share_left(model)) if model.folder in self.prices else 0

    def basis(self, model: Model) -> str:
        return (
            "measured"
            if self.plan.costs.of(model).is_measured
            else "doctor"
            if self.speed.hardware
            else "assumed"
        )

    def line(self, name: str, steps: Iterable[Step]) -> list[str]:
        steps = list(steps)
        models = [step for step in steps if isinstance(step, Model)]
        states = Counter(map(self.state, models))
        price = total(self.prices[step.folder] for step in steps if step.folder in self.prices)
        return [
            name,
            *(str(states[state]) for state in STATES),
            f"{sum(map(self.updates_left, models)):,}",
            f"{price.seconds / 3600:,.2f}",
            " and ".join(sorted({self.basis(model) for model in models if model.folder in self.prices})),
            size(price.disk),
        ]

    def model_lines(self) -> Iterator[list[str]]:
        yield ["Model", "State", "Updates left", self.hours]
        for model in (step for step in self.steps.values() if isinstance(step, Model)):
            seconds = self.prices.get(model.folder, Price(0, 0)).seconds
            yield [model.folder, self.state(model), f"{self.updates_left(model):,}", f"{seconds / 3600:,.2f}"]

    def text(self, lists_models: bool = False) -> str:
        header = ["Target", *map(str.capitalize, STATES), "Updates left", self.hours, "Speed", "More disk"]
        lines = [self.line(each.target.name, each.lineage.values()) for each in self.configured_targets]
        return "\n".join(
            [
                f"Total: {in_words(total(self.prices.values()), self.plan)} ({self.plan.config.label}).\n",
                aligned([header, self.line("total", self.steps.values()), *lines]),
                *([aligned(list(self.model_lines()))] if lists_models else []),
                "Targets share models, so their lines do not add up.",
                "Hours include validation and testing. The disk does not include downloads and environments.",
                "A measured speed is that of finished models of the same size, or of a GPU's trial of one.",
                f"Any other is {assumptions(self.speed)}.",
                *(str(task) for task in self.plan.tasks.values() if task.reason),
                *(f"Missing: {problem}" for problem in self.plan.obstacles),
            ]
        )
