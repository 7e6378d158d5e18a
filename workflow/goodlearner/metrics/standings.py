"""Tells whether a setting beats its control over some seeds, and how many seeds it would take to tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from goodlearner.metrics.bootstrap import Sample, average, half_width

RISK, POWER, MOST_SEEDS = 0.05, 0.8, 100


@dataclass(frozen=True)
class Standing:
    differences: Sequence[Sample]  # from the control, for each seed
    rivals: int  # the settings that are compared with it, which share the risk (Bonferroni)

    @cached_property
    def mean(self) -> Sample:
        return average(self.differences)

    def half_width(self, seeds: int, quantile: float) -> float:
        seed_variance = float(np.var([each[0] for each in self.differences], ddof=1))
        return float(half_width(seed_variance, seeds, self.mean[1:].var(), quantile))

    def margin(self, seeds: int) -> float:
        return self.half_width(seeds, 1 - RISK / 2 / self.rivals)

    @property
    def interval(self) -> tuple[float, float] | None:
        """The confidence interval of the mean difference, or None for one seed, which shows no training
        noise.
        """
        if len(self.differences) == 1:
            return None
        margin = self.margin(len(self.differences))
        return self.mean[0] - margin, self.mean[0] + margin

    @property
    def verdict(self) -> Literal["better", "worse", "undecided"]:
        low, high = self.interval or (0, 0)
        return "better" if low > 0 else "worse" if high < 0 else "undecided"

    def seeds_to_tell_from(self, limit: float) -> int | None:
        """Return how many seeds would tell the difference from `limit` with a power of 80%, or None if none
        would.
        """
        counts = range(len(self.differences) + 1, MOST_SEEDS + 1) if self.interval else ()
        distance = abs(self.mean[0] - limit)
        return next(
            (each for each in counts if self.margin(each) + self.half_width(each, POWER) < distance), None
        )

    @property
    def seeds_needed(self) -> int | None:
        return self.seeds_to_tell_from(0)
