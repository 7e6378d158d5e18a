"""Estimates the time that a run still needs."""

import time
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from goodlearner.pipeline.planning.plan import Plan

TRUSTED_AFTER = 20  # seconds of training


@cache
def expected_seconds(plan: Plan) -> dict[Path, float | None]:
    """Return the estimated seconds of each step that is to be made, by its folder."""
    return {plan.workspace.folder(step): plan.costs.seconds_of(step) for step in plan.pending}


class Forecast:
    """Scales the estimated time of the remaining steps by the run's pace since training began."""

    def __init__(self, prices: Callable[[], Mapping[Path, float | None]]) -> None:
        """Start a forecast.

        `prices` returns each step's seconds by folder, which change once the bins are chosen.
        """
        self.prices, self.finished = prices, set[Path]()
        self.since: tuple[float, float] | None = None  # the time, and the work done by then

    def left(self, running: Mapping[Path, float]) -> float | None:
        """Return the seconds left, or None while that would be a guess.

        `running` has each training's share done.
        """
        shares, now = {**running, **dict.fromkeys(self.finished, 1.0)}, time.monotonic()
        prices = self.prices()
        done = sum((prices.get(folder) or 0) * share for folder, share in shares.items())
        if running and not self.since:
            self.since = now, done
        has_pace = self.since and now > self.since[0] + TRUSTED_AFTER and done > self.since[1]
        unpriced = {folder for folder, seconds in prices.items() if seconds is None}
        if not (self.since and has_pace and running and unpriced <= self.finished):
            return None
        pace = (now - self.since[0]) / (done - self.since[1])
        return max(0.0, sum(filter(None, prices.values())) - done) * pace


def in_words(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 1:
        return "under a minute left"
    return f"about {minutes} min left" if minutes < 90 else f"about {minutes / 60:.1f} h left"
