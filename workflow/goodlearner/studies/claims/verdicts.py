"""What a claim is made of, and how its verdict follows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

import numpy as np

from goodlearner.metrics.bootstrap import Sample, interval, over_seeds
from goodlearner.studies.base import Summaries

Verdict = Literal["supported", "contradicted", "inconclusive", "not run"]
LEAST_BLEU = 5
MARGIN = 5  # percent of BLEU, within which two systems count as equal
POWER = 1 + 0.84 / 1.96  # times half an interval is the effect that it shows four times in five


@dataclass(frozen=True)
class Condition:
    """An effect, and the open range in which the claim needs it."""

    effect: str
    sample: Sample
    above: float = -np.inf
    below: float = np.inf
    is_premise: bool = False  # failing it leaves the claim open
    is_share: bool = False  # in percent, so its interval is shown only from 0 to 100

    @property
    def verdict(self) -> Verdict:
        low, high = interval(self.sample)
        if self.above < low and high < self.below:
            return "supported"
        return (
            "contradicted"
            if (high < self.above or low > self.below) and not self.is_premise
            else "inconclusive"
        )

    @property
    def needed(self) -> str:
        limits = [("over", self.above), ("under", self.below)]
        return " and ".join(f"{word} {limit:g}" for word, limit in limits if np.isfinite(limit))

    @property
    def detectable(self) -> float:
        """How far from its limit the true effect must be for a run like this to show it."""
        low, high = interval(self.sample)
        return POWER * (high - low) / 2

    def __str__(self) -> str:
        low, high = np.clip(interval(self.sample), 0, 100) if self.is_share else interval(self.sample)
        measured = f"{self.effect}: {self.sample[0]:.1f} [{low:.1f}, {high:.1f}], needs {self.needed}"
        return f"{measured} (the run could have seen a margin of {self.detectable:.1f})"


@dataclass(frozen=True)
class Baseline:
    """What a claim compares with. If that is too weak, the claim stays open."""

    system: str
    score: float
    unit: str = "BLEU"
    least: float = LEAST_BLEU


@dataclass(frozen=True)
class Tally:
    """A count that helps to read the verdict, summed over the seeds. It is left out if it is zero."""

    text: str  # with a place for the count, and one for the total
    count: int
    total: int


Finding = Condition | Baseline | Tally


class Untestable(Exception):
    """The config's grid lacks what the claim compares."""


@dataclass(frozen=True)
class Claim:
    name: str
    statement: str
    targets: tuple[str, ...]
    # Takes each target's settings and summaries for one seed, in turn.
    test: Callable[..., Iterable[Finding]]
    published: Callable[[], Iterable[Condition]] | None = None  # the same test, of the thesis's own values
    sentence: str = ""  # the claim, for someone who has not read the thesis


def percent_of(difference: Sample, whole: Sample) -> Sample:
    return np.asarray(100 * difference / np.maximum(whole, 1e-9))


def some(values: Iterable[Any], lacking: str) -> list[Any]:
    if not (found := list(values)):
        raise Untestable(f"The config has no {lacking}.")
    return found


def judge(claim: Claim, seeds: Sequence[Sequence[tuple[Any, Summaries]]]) -> tuple[Verdict, str]:
    """The verdict and its evidence."""
    try:
        findings = [list(claim.test(*(part for target in seed for part in target))) for seed in seeds]
    except Untestable as reason:
        return "not run", str(reason)
    conditions, notes, is_weak = [], [], False
    for alike in zip(*findings, strict=True):
        first, each_seed = alike[0], cast(Any, alike)
        if isinstance(first, Condition):
            conditions.append(replace(first, sample=over_seeds([each.sample for each in each_seed])))
        elif isinstance(first, Tally):
            count, total = np.sum([(each.count, each.total) for each in each_seed], axis=0)
            if count:
                notes.append(first.text.format(count, total))
        elif (score := np.mean([each.score for each in each_seed])) < first.least:
            notes.append(
                f"{first.system} has only {score:.2f} {first.unit}, under the {first.least:g} needed"
            )
            is_weak = True
        else:
            notes.append(f"{first.system} has {score:.1f} {first.unit}")
    verdicts, evidence = {each.verdict for each in conditions}, "; ".join([*map(str, conditions), *notes])
    if not is_weak and "contradicted" in verdicts:
        return "contradicted", evidence
    return "supported" if not is_weak and verdicts == {"supported"} else "inconclusive", evidence


def on_published_values(claim: Claim) -> str:
    """Whether the thesis's own numbers pass our test. They have no intervals."""
    if not claim.published:
        return "The thesis does not print the values that this test needs."
    conditions = list(claim.published())
    outcome = "pass" if all(each.verdict == "supported" for each in conditions) else "fail"
    values = "; ".join(f"{each.effect}: {each.sample[0]:.1f}, needs {each.needed}" for each in conditions)
    return f"The thesis's own values {outcome} this test ({values})."
