"""The time that a run still needs."""

import time
from collections.abc import Mapping
from pathlib import Path

from goodlearner.descriptions.models import Model
from goodlearner.pipeline.costs import Costs
from goodlearner.pipeline.plan import Plan
from goodlearner.workspace import saved_updates

OTHER_STEP_SECONDS = 3.0  # data and tests are quick beside training, or at least in proportion to it
TRUSTED_AFTER = 20  # seconds of training


def expected_seconds(plan: Plan) -> dict[Path, float]:
    """For each step to be made, by its folder."""
    workspace = plan.workspace
    costs = Costs(
        (step for step in plan.steps.values() if isinstance(step, Model) and plan.is_finished(step)),
        workspace,
    )
    found = dict.fromkeys(map(workspace.folder, plan.pending), OTHER_STEP_SECONDS)
    for model in (step for step in plan.pending if isinstance(step, Model)):
        cost, done = costs.of(model), max(saved_updates(workspace.folder(model)), default=0)
        found[workspace.folder(model)] += cost.seconds * max(0, 1 - done / cost.updates)
    return found


class Forecast:
    """It starts from the plan's prices, and goes over to the run's pace since training began."""

    def __init__(self, seconds: Mapping[Path, float], parallel: int) -> None:
        self.seconds, self.parallel, self.finished = seconds, parallel, set[Path]()
        self.since: tuple[float, float] | None = None  # the time, and the work done by then

    def left(self, running: Mapping[Path, float]) -> float:
        """`running` has the share that is done of each training."""
        shares = {**running, **dict.fromkeys(self.finished, 1.0)}
        done, now = (
            sum(self.seconds.get(folder, 0) * share for folder, share in shares.items()),
            time.monotonic(),
        )
        if running and not self.since:
            self.since = now, done
        is_trusted = self.since and now > self.since[0] + TRUSTED_AFTER and done > self.since[1]
        pace = (
            (now - self.since[0]) / (done - self.since[1]) if self.since and is_trusted else 1 / self.parallel
        )
        return max(0.0, sum(self.seconds.values()) - done) * pace


def in_words(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 1:
        return "under a minute left"
    return f"about {minutes} min left" if minutes < 90 else f"about {minutes / 60:.1f} h left"
