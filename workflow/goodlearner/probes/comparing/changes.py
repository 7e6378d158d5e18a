"""The paired difference of two systems in each measure, and whether it is more than chance."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from goodlearner.metrics.bootstrap import Sample, average, interval
from goodlearner.probes.base import FEWEST_INPUTS, PERCENT_RIGHT, Aim, Level, Probe
from goodlearner.probes.catalogue import TRANSLATION
from goodlearner.probes.kinds.translation import RATES
from goodlearner.probes.runner import Levels

# The overall tests take 2.5% of the false alarms. All the others share this, so that the sum is about 5%.
SHARED_RISK = 0.02
POOLED = "all"
# chrF rewards a system that pads its outputs. So the second overall measure is a precision: by meaning if
# there is an encoder, and else by characters. Each has its margin as a multiple of chrF's.
OVERALL_MARGINS = {"chrf": 1.0, "meaning": 0.2, "precision": 1.0}
Judgement = Literal["better", "worse", "same", "perhaps worse", "unclear"]


@dataclass(frozen=True)
class Change:
    """One measure of two systems. Both samples draw the same inputs, so their difference is paired."""

    probe: str
    level: int | str
    metric: str
    old: Sample
    new: Sample
    count: int  # of inputs
    aim: Aim | None

    @property
    def difference(self) -> Sample:
        return self.new - self.old

    @property
    def is_overall(self) -> bool:
        return self.probe == TRANSLATION and self.metric in OVERALL_MARGINS

    @property
    def is_tested(self) -> bool:
        return self.aim is not None and self.count >= FEWEST_INPUTS

    def judgement(self, tests: int) -> Judgement:
        """Judge the change. It counts if it passes the margin, and is beyond chance among so many `tests`."""
        assert self.aim
        best, margin = self.aim
        gain = abs(self.old - best) - abs(self.new - best)
        low, high = interval(gain)
        if self.is_overall:
            is_real = low > 0 or high < 0
        else:
            # A thousand resamples cannot show so small a risk (Bonferroni's), so it comes from Student's t.
            error = gain[1:].std() * np.sqrt(self.count / (self.count - 1))
            if self.metric in RATES:  # whose resamples all agree if a few lines all have a fault
                error = max(error, 100 / self.count)
            is_real = abs(gain[0]) > error * stdtrit(self.count - 1, 1 - SHARED_RISK / tests)
        if is_real and abs(gain[0]) > margin:
            return "better" if gain[0] > 0 else "worse"
        if high < -margin:
            return "perhaps worse"
        return "same" if low >= -margin else "unclear"


def of_level(name: str, probe: Probe, old: Level, new: Level) -> Iterator[Change]:
    for metric in (each for each in old.samples if each in new.samples):
        aim = None if probe.obstacle() else probe.aims.get(metric)
        count = probe.count_behind(metric, new)
        yield Change(name, old.level, metric, old.samples[metric], new.samples[metric], count, aim)


def pooled(changes: list[Change]) -> Iterator[Change]:
    """Yield the mean of a probe's levels, in which a small loss at every level may become clear."""
    shares = [each for each in changes if each.aim == PERCENT_RIGHT]
    if len(shares) > 1 and len({(each.metric, each.count) for each in shares}) == 1:
        old, new = average(each.old for each in shares), average(each.new for each in shares)
        yield replace(shares[0], level=POOLED, old=old, new=new)


def changes_between(old: Levels, new: Levels, probes: Mapping[str, Probe], margin: float) -> list[Change]:
    """Return the change in every measure. `margin` is that of the overall chrF."""
    changes: list[Change] = []
    for name in old:
        pairs = zip(old[name], new[name], strict=True)
        own = [change for pair in pairs for change in of_level(name, probes[name], *pair)]
        changes += [*own, *pooled(own)]
    by_meaning = any(each.is_overall and each.metric == "meaning" for each in changes)
    judged = ("chrf", "meaning" if by_meaning else "precision")
    return [
        replace(each, aim=Aim(100, margin * OVERALL_MARGINS[each.metric]))
        if each.is_overall and each.metric in judged
        else each
        for each in changes
    ]
