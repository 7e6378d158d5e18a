"""What a claim is made of, and how its verdict follows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from goodlearner.metrics.bootstrap import Sample, interval, over_seeds
from goodlearner.metrics.standings import Standing
from goodlearner.studies.base import Summaries

Verdict = Literal["supported", "contradicted", "inconclusive", "not run"]
LEAST_BLEU = 5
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
    by_seed: Sequence[Sample] = ()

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
    def leans_right(self) -> bool:
        return bool(self.above < self.sample[0] < self.below)

    @property
    def seeds_needed(self) -> float:
        """To part its interval from the nearer limit."""
        limit = min(self.above, self.below, key=lambda each: abs(each - self.sample[0]))
        return Standing(self.by_seed, rivals=1).seeds_to_tell_from(limit) or np.inf

    @property
    def needed(self) -> str:
        limits = [("over", self.above), ("under", self.below)]
        return " and ".join(f"{word} {limit:g}" for word, limit in limits if np.isfinite(limit))

    @property
    def measured(self) -> str:
        low, high = np.clip(interval(self.sample), 0, 100) if self.is_share else interval(self.sample)
        return f"{self.effect}: {self.sample[0]:z.1f} [{low:z.1f}, {high:z.1f}]"

    def __str__(self) -> str:
        return f"{self.measured}, needs {self.needed}"


@dataclass(frozen=True)
class Baseline:
    """What a claim compares with. If that is too weak, the claim stays open."""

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


Finding = Condition | Baseline | Tally
Seeds = Sequence[Sequence[tuple[Any, Summaries]]]  # for each, the settings and summaries of each target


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
    has_chrf: bool = False  # its test takes a `metric`, and chrF is shown beside BLEU


class Ruling(NamedTuple):
    verdict: Verdict
    evidence: str
    open_because: str = ""


def percent_of(difference: Sample, whole: Sample) -> Sample:
    return np.asarray(100 * difference / np.maximum(whole, 1e-9))


def some(values: Iterable[Any], lacking: str) -> list[Any]:
    if not (found := list(values)):
        raise Untestable(f"The config has no {lacking}.")
    return found


def over_all_seeds(claim: Claim, seeds: Seeds, **options: str) -> Iterator[Finding]:
    findings = [list(claim.test(*(part for target in seed for part in target), **options)) for seed in seeds]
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
    """If the effects stay as they are. One condition can contradict a claim, but support takes all."""
    if len(conditions[0].by_seed) == 1:
        return TOO_FEW
    if against := [each.seeds_needed for each in conditions if not each.leans_right and not each.is_premise]:
        seeds = min(against)
    elif not all(each.leans_right for each in conditions):
        return TOO_WEAK
    else:
        seeds = max(each.seeds_needed for each in conditions if each.verdict != "supported")
    return f"{TOO_FEW}: about {seeds} would do" if np.isfinite(seeds) else TOO_NEAR


def judge(claim: Claim, seeds: Seeds) -> Ruling:
    try:
        findings = list(over_all_seeds(claim, seeds))
    except Untestable as reason:
        return Ruling("not run", str(reason))
    conditions = [each for each in findings if isinstance(each, Condition)]
    by_chrf = over_all_seeds(claim, seeds, metric="chrf") if claim.has_chrf else ()
    asides = (each.measured for each in by_chrf if isinstance(each, Condition) and "chrF" in each.effect)
    notes = (str(each) for each in findings if not isinstance(each, Condition))
    evidence = "; ".join(filter(None, [*map(str, conditions), *asides, *notes]))
    verdicts = {each.verdict for each in conditions}
    if any(isinstance(each, Baseline) and each.is_weak for each in findings):
        return Ruling("inconclusive", evidence, TOO_WEAK)
    if "contradicted" in verdicts or verdicts == {"supported"}:
        return Ruling("contradicted" if "contradicted" in verdicts else "supported", evidence)
    return Ruling("inconclusive", evidence, what_would_decide(conditions))


def on_published_values(claim: Claim) -> str:
    """Whether the thesis's own numbers pass our test. They have no intervals."""
    if not claim.published:
        return "The thesis does not print the values that this test needs."
    conditions = list(claim.published())
    outcome = "pass" if all(each.verdict == "supported" for each in conditions) else "fail"
    values = "; ".join(f"{each.effect}: {each.sample[0]:.1f}, needs {each.needed}" for each in conditions)
    return f"The thesis's own values {outcome} this test ({values})."
