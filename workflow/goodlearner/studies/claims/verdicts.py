"""Decides the verdict on a claim from the confidence intervals of its effects.

A condition is supported if its whole interval lies in the range that the claim needs, and contradicted if the
whole interval lies outside. `judge` gives the verdict on a part, and `judge_whole` that on a claim.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from goodlearner.metrics.bootstrap import Sample, interval, over_seeds
from goodlearner.metrics.standings import Standing
from goodlearner.studies.base import Summaries

Verdict = Literal["supported", "contradicted", "inconclusive", "not run"]
Kind = Literal["thesis", "control"]
LEAST_BLEU = 5
LEAST_ACCURACY = 50  # percent; a model below it has no skill that it could lose or carry over
MARGIN = 5  # percent of BLEU, within which two systems count as equal
TOO_WEAK, TOO_FEW, TOO_NEAR = "models too weak", "too few seeds", "too near its limit for this test set"


@dataclass(frozen=True)
class Condition:
    """An effect, and the open range in which the claim needs it."""

    effect: str
    sample: Sample
    above: float = -np.inf
    below: float = np.inf
    is_premise: bool = False  # failing it leaves the claim open
    is_share: bool = False  # in percent, so its interval is shown only from 0 to 100
    decimals: int = 1
    by_seed: Sequence[Sample] = ()

    @property
    def verdict(self) -> Verdict:
        low, high = interval(self.sample)
        if self.above < low and high < self.below:
            return "supported"
        if (high < self.above or low > self.below) and not self.is_premise:
            return "contradicted"
        return "inconclusive"

    @property
    def leans_right(self) -> bool:
        """Whether the measured value lies in the range, wherever its interval lies."""
        return bool(self.above < self.sample[0] < self.below)

    @property
    def seeds_needed(self) -> float:
        """The number of seeds that would part its interval from the nearer limit."""
        limit = min(self.above, self.below, key=lambda each: abs(each - self.sample[0]))
        return Standing(self.by_seed, rivals=1).seeds_to_tell_from(limit) or np.inf

    @property
    def needed(self) -> str:
        limits = [("over", self.above), ("under", self.below)]
        return " and ".join(f"{word} {limit:g}" for word, limit in limits if np.isfinite(limit))

    @property
    def value(self) -> str:
        return f"{self.sample[0]:z.{self.decimals}f}"

    @property
    def measured(self) -> str:
        low, high = np.clip(interval(self.sample), 0, 100) if self.is_share else interval(self.sample)
        return f"{self.effect}: {self.value} [{low:z.{self.decimals}f}, {high:z.{self.decimals}f}]"

    def __str__(self) -> str:
        return f"{self.measured}, needs {self.needed}"


@dataclass(frozen=True)
class Baseline:
    """The score of the system that a claim compares with. If that is too weak, the claim stays open."""

    system: str
    score: float
    unit: str = "BLEU"
    least: float = LEAST_BLEU

    @property
    def is_weak(self) -> bool:
        return self.score < self.least

    def __str__(self) -> str:
        if self.is_weak:
            return f"{self.system} has only {self.score:.2f} {self.unit}, under the {self.least:g} needed"
        return f"{self.system} has {self.score:.1f} {self.unit}"


@dataclass(frozen=True)
class Tally:
    """A count that helps to read the verdict, summed over the seeds. It is left out if it is zero."""

    text: str  # with a place for the count, and one for the total
    count: int
    total: int

    def __str__(self) -> str:
        return self.text.format(self.count, self.total) if self.count else ""


Measurement = Condition | Baseline | Tally
Seeds = Sequence[Sequence[tuple[Any, Summaries]]]  # for each, the settings and summaries of each target


class Untestable(Exception):
    """The config's grid lacks what the claim compares."""


@dataclass(frozen=True)
class Part:
    """One test of a claim: either of what the thesis says, or a harder control of ours."""

    letter: str  # empty if the claim has no other part of this kind
    statement: str
    targets: tuple[str, ...]
    # Takes each target's settings and summaries for one seed, in turn.
    test: Callable[..., Iterable[Measurement]]
    published: Callable[[], Iterable[Condition]] | None = None  # the same test, of the thesis's own values
    kind: Kind = "thesis"
    has_chrf: bool = False  # its test takes a `metric`, and chrF is shown beside BLEU


@dataclass(frozen=True)
class Claim:
    name: str
    statement: str
    sentence: str  # the claim, for someone who has not read the thesis
    parts: Sequence[Part]

    @property
    def deciding(self) -> list[Part]:
        """The parts on which its verdict rests. Controls are reported beside it, and do not veto it."""
        return [part for part in self.parts if part.kind == "thesis"]

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(target for part in self.deciding for target in part.targets))


class Ruling(NamedTuple):
    verdict: Verdict
    evidence: str
    open_because: str = ""
    conditions: Sequence[Condition] = ()


def percent_of(difference: Sample, whole: Sample) -> Sample:
    return np.asarray(100 * difference / np.maximum(whole, 1e-9))


def some(values: Iterable[Any], lacking: str) -> list[Any]:
    """Return the values as a list. If there are none, the test cannot be made for `lacking` them."""
    if not (found := list(values)):
        raise Untestable(f"The config has no {lacking}.")
    return found


def over_all_seeds(part: Part, seeds: Seeds, **options: str) -> Iterator[Measurement]:
    findings = [list(part.test(*(each for target in seed for each in target), **options)) for seed in seeds]
    for alike in zip(*findings, strict=True):
        first, each_seed = alike[0], cast(Any, alike)
        if isinstance(first, Condition):
            samples = [each.sample for each in each_seed]
            yield replace(first, sample=over_seeds(samples), by_seed=samples)
        elif isinstance(first, Tally):
            yield Tally(first.text, *np.sum([(each.count, each.total) for each in each_seed], axis=0))
        else:
            yield replace(first, score=np.mean([each.score for each in each_seed]))


def what_would_decide(conditions: list[Condition]) -> str:
    """Say what an open verdict lacks, if the effects stay as they are.

    One condition can contradict a claim, but support takes all.
    """
    if len(conditions[0].by_seed) == 1:
        return TOO_FEW
    if against := [each.seeds_needed for each in conditions if not each.leans_right and not each.is_premise]:
        seeds = min(against)
    elif not all(each.leans_right for each in conditions):
        return TOO_WEAK
    else:
        seeds = max(each.seeds_needed for each in conditions if each.verdict != "supported")
    return f"{TOO_FEW}: about {seeds} would do" if np.isfinite(seeds) else TOO_NEAR


def joint_verdict(verdicts: Iterable[Verdict]) -> Verdict:
    """Return `contradicted` if one of the verdicts is, and `supported` or `not run` only if all are."""
    found = set(verdicts)
    if "contradicted" in found:
        return "contradicted"
    return found.pop() if len(found) == 1 else "inconclusive"


def judge(part: Part, seeds: Seeds) -> Ruling:
    try:
        findings = list(over_all_seeds(part, seeds))
    except Untestable as reason:
        return Ruling("not run", str(reason))
    conditions = [each for each in findings if isinstance(each, Condition)]
    by_chrf = over_all_seeds(part, seeds, metric="chrf") if part.has_chrf else ()
    in_bleu = {each.effect for each in conditions}
    asides = (each.measured for each in by_chrf if isinstance(each, Condition) and each.effect not in in_bleu)
    notes = (str(each) for each in findings if not isinstance(each, Condition))
    evidence = "; ".join(filter(None, [*map(str, conditions), *asides, *notes]))
    if any(isinstance(each, Baseline) and each.is_weak for each in findings):
        return Ruling("inconclusive", evidence, TOO_WEAK, conditions)
    verdict = joint_verdict(each.verdict for each in conditions)
    open_because = what_would_decide(conditions) if verdict == "inconclusive" else ""
    return Ruling(verdict, evidence, open_because, conditions)


def judge_whole(parts: dict[str, Ruling]) -> Ruling:
    """Return the ruling on a claim, from those on its deciding parts, which are given by letter."""
    verdict = joint_verdict(each.verdict for each in parts.values())
    evidence = "; ".join(f"part {letter} is {each.verdict}" for letter, each in parts.items())
    if verdict != "inconclusive":
        return Ruling(verdict, evidence)
    reasons = (
        f"part {letter}: {each.open_because or each.verdict}"
        for letter, each in parts.items()
        if each.verdict != "supported"
    )
    return Ruling(verdict, evidence, "; ".join(reasons))


def on_published_values(part: Part) -> str:
    """Say whether the thesis's own numbers pass our test. They have no intervals."""
    if not part.published:
        return "The thesis does not print the values that this test needs."
    conditions = list(part.published())
    outcome = "pass" if all(each.verdict == "supported" for each in conditions) else "fail"
    values = "; ".join(f"{each.effect}: {each.value}, needs {each.needed}" for each in conditions)
    return f"The thesis's own values {outcome} this test ({values})."
