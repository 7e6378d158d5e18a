"""What a probe is made of."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, NamedTuple

from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import Sample, interval
from goodlearner.probes.answers import Answers, Samples
from goodlearner.probes.examples import of_lengths
from goodlearner.probes.material import Trial
from goodlearner.probes.test_set import JOINED, TestSet

FEWEST_INPUTS = 3  # the resamples of fewer all but agree, which would pass for certainty


class Evidence(IntEnum):
    NONE = 0
    WEAK = 1  # the value is past a limit, but its interval is not
    CLEAR = 2


def over(sample: Sample, limit: float) -> Evidence:
    return Evidence(int(sample[0] > limit) + int(interval(sample)[0] > limit))


def under(sample: Sample, limit: float) -> Evidence:
    return over(-sample, -limit)


class Aim(NamedTuple):
    """What `compare` holds a metric to."""

    best: float  # the value of a flawless system
    margin: float  # the least change that matters


PERCENT_RIGHT, PERCENT_WRONG = Aim(100, 5), Aim(0, 2)
AIMS = {
    "chrf": Aim(100, 2),
    "length_ratio": Aim(1, 0.15),
    "kept": PERCENT_RIGHT,
    "copy_accuracy": PERCENT_RIGHT,
}


@dataclass(frozen=True)
class Level:
    """Some inputs of one kind, and their scores."""

    level: int | str
    trials: Sequence[Trial]
    samples: Samples

    def value(self, metric: str) -> float:
        return float(self.samples[metric][0])

    def over(self, metric: str, limit: float) -> Evidence:
        return over(self.samples[metric], limit) if len(self.trials) >= FEWEST_INPUTS else Evidence.NONE

    def under(self, metric: str, limit: float) -> Evidence:
        return under(self.samples[metric], limit) if len(self.trials) >= FEWEST_INPUTS else Evidence.NONE


@dataclass(frozen=True)
class Finding:
    """A fault in a plain sentence. With weak evidence it only keeps a system from passing."""

    sentence: str
    trials: Sequence[Trial]  # among which its examples are
    evidence: Evidence = Evidence.CLEAR
    safe_words: Sample | None = None  # if shorter inputs escape it


def worst_levels(judged: Iterable[tuple[Level, Evidence]]) -> tuple[list[Level], Evidence]:
    """Those with the strongest evidence of a fault, if there is any."""
    suspect = [(level, evidence) for level, evidence in judged if evidence]
    strongest = max((evidence for _, evidence in suspect), default=Evidence.NONE)
    return [level for level, evidence in suspect if evidence == strongest], strongest


def trials_of(levels: Iterable[Level]) -> list[Trial]:
    return [trial for level in levels for trial in level.trials]


def counted(count: int | str, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


class Probe:
    """Makes inputs from the user's sentences, scores their translations, and says what is wrong."""

    title: ClassVar[str]  # of its plot
    level_name: ClassVar[str] = "Kind"
    plotted: ClassVar[tuple[str, ...]] = ()  # metrics
    aims: ClassVar[dict[str, Aim]] = AIMS  # by metric; `compare` judges no other
    fewest_sentences: ClassVar[int] = FEWEST_INPUTS * JOINED[-1]  # for a pass

    def __init__(self, test_set: TestSet) -> None:
        self.test_set = test_set

    def inputs(self) -> Iterable[tuple[int | str, Trial]]:
        """Each with its level."""
        raise NotImplementedError

    def samples(self, trials: Sequence[Trial], answers: Answers) -> Samples:
        """The scores of one level."""
        raise NotImplementedError

    def findings(self, levels: list[Level], answers: Answers) -> Iterable[Finding]:
        raise NotImplementedError

    def obstacle(self) -> str:
        """Why it cannot judge a system on this material, if it cannot."""
        return ""

    def example(self, trial: Trial, answers: Answers) -> tuple[float, Json]:
        """How telling a trial is, and its `input` and `output` with the fault marked."""
        return of_lengths(trial, answers)

    def levels(self) -> dict[int | str, list[Trial]]:
        found: dict[int | str, list[Trial]] = {}
        for level, trial in self.inputs():
            found.setdefault(level, []).append(trial)
        return dict(sorted(found.items())) if all(isinstance(level, int) for level in found) else found
