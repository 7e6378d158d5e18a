"""`goodlearner plan`: where each study stands, and what the rest will cost."""

from collections import Counter

from goodlearner.core.descriptions.corpora import Cleaned
from goodlearner.core.descriptions.models import Model
from goodlearner.core.locks import is_held
from goodlearner.core.workspace import saved_updates
from goodlearner.pipeline.planning.costs import Costs, assumptions
from goodlearner.pipeline.planning.plan import Plan
from goodlearner.pipeline.planning.sizes import pairs_in
from goodlearner.pipeline.products import models_by_study
from goodlearner.report.tables import aligned
from goodlearner.runtime.speeds import speed_of

STATES = ("done", "running", "waiting")
BYTES_A_PAIR = 350  # as plain text, compressed text, tokens and ids


def size(count: float) -> str:
    if count >= 1e9:
        return f"{count / 1e9:,.1f} GB"
    return f"{count / 1e3:,.0f} kB" if 0 < count < 1e6 else f"{count / 1e6:,.0f} MB"


class Overview:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.workspace = plan, plan.workspace
        models = (step for step in plan.steps.values() if isinstance(step, Model))
        self.costs = Costs(filter(plan.is_finished, models), self.workspace)
        self.speed = speed_of(self.workspace.device)
        self.other_basis = "doctor" if self.speed.hardware else "assumed"
        self.pending = {step.folder for step in plan.pending}
        self.studies = models_by_study(plan.checked_request())

    def state(self, model: Model) -> str:
        if model.folder not in self.pending:
            return "done"
        return "running" if is_held(self.workspace.lock(model)) else "waiting"

    def left(self, model: Model) -> tuple[int, float]:
        """Updates and seconds."""
        if model.folder not in self.pending:
            return 0, 0.0
        cost, saved = self.costs.of(model), saved_updates(self.workspace.folder(model))
        updates = max(0, cost.updates - max(saved, default=0))
        return updates, cost.seconds * updates / cost.updates

    def line(self, name: str, models: list[Model]) -> list[str]:
        states, left = Counter(map(self.state, models)), [self.left(model) for model in models]
        costs = [self.costs.of(model) for model in models if model.folder in self.pending]
        basis = {"measured" if cost.is_measured else self.other_basis for cost in costs}
        return [
            name,
            *(str(states[state]) for state in STATES),
            f"{sum(updates for updates, _ in left):,}",
            f"{sum(seconds for _, seconds in left) / 3600:,.2f}",
            " and ".join(sorted(basis)),
            size(sum(cost.disk for cost in costs)),
        ]

    def model_line(self, model: Model) -> list[str]:
        updates, seconds = self.left(model)
        return [model.folder, self.state(model), f"{updates:,}", f"{seconds / 3600:,.2f}"]

    def text(self) -> str:
        models = [model for each in self.studies.values() for model in each]
        hours = "GPU hours" if self.workspace.device == "cuda" else "Core hours"
        listed = [["Model", "State", "Updates left", hours], *map(self.model_line, models)]
        header = ["Study", *map(str.capitalize, STATES), "Updates left", hours, "Speed", "More disk"]
        totals = [header, *(self.line(*study) for study in self.studies.items()), self.line("total", models)]
        corpora = sum(pairs_in(step) for step in self.plan.pending if isinstance(step, Cleaned))
        notes = [
            f"{self.plan.config.label}. Hours are for updates alone; validation and testing add to them.",
            "A measured speed is that of finished models of the same size, or of a GPU's trial of one.",
            f"Any other is {assumptions(self.speed)}.",
            f"Corpora will take about {size(corpora * BYTES_A_PAIR)} more, besides their downloads.",
            *(str(task) for task in self.plan.tasks.values() if task.reason),
            *(f"Missing: {problem}" for problem in self.plan.obstacles),
        ]
        return (
            "\n".join([aligned(listed), aligned(totals), *notes])
            if models
            else "\n".join(["No models.", *notes[3:]])
        )
