"""Descriptions of the jobs that try or time a kind of model on synthetic batches. They leave no folder."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from goodlearner.core.descriptions.models import Model, Recipe
from goodlearner.core.descriptions.routing import Controllers, Routing
from goodlearner.core.descriptions.steps import Description, Step
from goodlearner.core.files import short_hash

ExecutionMode = Literal["plain", "replayed", "compiled"]  # to make an update; a compiled one is replayed too
LEAST_SYMBOLS = 60


@dataclass(frozen=True)
class PenaltySpec(Description, kind="Hold"):
    """A kind of penalty, which keeps the first `layers` of a stack, or the whole model, near a parent."""

    method: Literal["ewc", "lm"]
    into: Literal["all", "encoder", "decoder"] = "all"
    layers: int = 0


@dataclass(frozen=True)
class Workload(Description, kind="Workload"):
    """The settings that decide which kernels a model's update runs, and so its speed."""

    stored_names = {"penalties": "holds"}

    recipe: Recipe
    symbols: int
    source: Literal["shared", "own", "none"] = "shared"  # its vocabulary
    routing: Routing | None = None
    penalties: tuple[PenaltySpec, ...] = ()

    @classmethod
    def of(cls, model: Model) -> "Workload":
        recipe = replace(
            model.recipe,
            schedule="inverse_sqrt", warmup=10, updates=100, epochs=None, patience=None,
            validate_every=None, select_by="loss", checkpoint="last", keep_best=1, transforms=(),
        )  # fmt: skip
        routing, text = model.routing, model.train[0]
        if isinstance(routing, Controllers):
            routing = replace(routing, budget=0.5)
        penalties = []
        for parent in model.parents:
            if parent.ewc:
                penalties.append(PenaltySpec("ewc", parent.into, parent.model.recipe.layers))
            if parent.lm_weight:
                penalties.append(PenaltySpec("lm", parent.into, parent.model.recipe.layers))
        target = text.vocabulary("target")
        workload = cls(recipe, max(LEAST_SYMBOLS, target.subwords.size), "none", routing, tuple(penalties))
        if not text.source:
            return workload
        return replace(workload, source="shared" if text.vocabulary("source") == target else "own")

    @cached_property
    def digest(self) -> str:
        return short_hash(self.settings(str))


@dataclass(frozen=True)
class ExecutionTrial(Step, kind="Trial"):
    """Checks that a fast execution mode gives the same updates as the plain one, and times both."""

    environment = "fairseq"
    stored_names = {"mode": "way"}

    workload: Workload
    mode: ExecutionMode

    @property
    def slug(self) -> str:
        return "trial"


@dataclass(frozen=True)
class Checkup(Step, kind="Checkup"):
    """Checks the engine, times one workload for some `seconds`, and gives each of the `others` a
    few updates.
    """

    environment = "fairseq"
    timed: Workload
    seconds: float
    others: tuple[tuple[str, Workload], ...] = ()  # each with the folder of such a model

    @property
    def slug(self) -> str:
        return "checkup"
