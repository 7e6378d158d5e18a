"""What a claim is made of, and how its verdict follows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from goodlearner.metrics.bootstrap import Sample, interval, over_seeds
from goodlearner.studies.base import Summaries

Verdict = Literal["supported", "contradicted", "inconclusive", "not run"]
LEAST_BLEU = 5
MARGIN = 5  # percent of BLEU, within which two systems count as equal


@dataclass(frozen=True)
class Condition:
    """An effect, and the open range in which the claim needs it."""

    effect: str
    sample: Sample
    above: float = -np.inf
    below: float = np.inf
    is_premise: bool = False  # failing it leaves the claim open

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

    def __str__(self) -> str:
        (low, high), limits = interval(self.sample), [("over", self.above), ("under", self.below)]
        needed = " and ".join(f"{word} {limit:g}" for word, limit in limits if np.isfinite(limit))
        return f"{self.effect}: {self.sample[0]:.1f} [{low:.1f}, {high:.1f}], needs {needed}"


@dataclass(frozen=True)
class Baseline:
    """The BLEU of what a translation claim compares with."""

    system: str
    bleu: float


class Untestable(Exception):
    """The config's grid lacks what the claim compares."""


@dataclass(frozen=True)
class Claim:
    name: str
    statement: str
    targets: tuple[str, ...]
    # Takes each target's settings and summaries for one seed, in turn.
    test: Callable[..., Iterable[Condition | Baseline]]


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
    conditions, weak = [], []
    for alike in zip(*findings, strict=True):
        if isinstance(alike[0], Condition):
            conditions.append(replace(alike[0], sample=over_seeds([each.sample for each in alike])))
        elif (bleu := np.mean([each.bleu for each in alike])) < LEAST_BLEU:
            weak.append(f"{alike[0].system} has only {bleu:.2f} BLEU, under the {LEAST_BLEU} needed")
    verdicts, evidence = (
        {condition.verdict for condition in conditions},
        "; ".join([*weak, *map(str, conditions)]),
    )
    if not weak and "contradicted" in verdicts:
        return "contradicted", evidence
    return "supported" if not weak and verdicts == {"supported"} else "inconclusive", evidence
