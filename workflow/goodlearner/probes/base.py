"""The base class of the probes, and the values that they return."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, NamedTuple

from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import Sample, interval
from goodlearner.probes.answers import Answers, Samples
from goodlearner.probes.examples import of_lengths
from goodlearner.probes.faults import Fault
from goodlearner.probes.material import Trial
from goodlearner.probes.test_set import JOINED, TestSet, spread

FEWEST_INPUTS = 3  # the resamples of fewer all but agree, which would pass for certainty
EXAMPLES, CANDIDATES = 2, 100  # for each finding, and the inputs among which they are chosen


class Evidence(IntEnum):
    """How sure it is that a value is past its limit."""

    NONE = 0
    WEAK = 1  # the value is past a limit, but its interval is not
    CLEAR = 2


def over(sample: Sample, limit: float) -> Evidence:
    return Evidence(int(sample[0] > limit) + int(interval(sample)[0] > limit))


def under(sample: Sample, limit: float) -> Evidence:
    return over(-sample, -limit)


class Aim(NamedTuple):
    """The ideal value of a metric, and the margin within which `compare` ignores a change."""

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
    """One group of a probe's inputs, such as the names of 8 letters, with its scores."""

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
    fault: Fault = Fault.OTHER


def worst_levels(judged: Iterable[tuple[Level, Evidence]]) -> tuple[list[Level], Evidence]:
    """Return the levels with the strongest evidence of a fault, and that evidence."""
    suspect = [(level, evidence) for level, evidence in judged if evidence]
    strongest = max((evidence for _, evidence in suspect), default=Evidence.NONE)
    return [level for level, evidence in suspect if evidence == strongest], strongest


def trials_of(levels: Iterable[Level]) -> list[Trial]:
    return [trial for level in levels for trial in level.trials]


def counted(count: int | str, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def most_telling(weighed: Iterable[tuple[float, Json]]) -> list[Json]:
    return [example for _, example in sorted(weighed, key=lambda each: -each[0])[:EXAMPLES]]


class Probe:
    """Makes inputs from the user's sentences, scores their translations, and says what is wrong."""

    title: ClassVar[str]  # of its plot
    level_name: ClassVar[str] = "Kind"
    plotted: ClassVar[tuple[str, ...]] = ()  # metrics
    aims: ClassVar[dict[str, Aim]] = AIMS  # by metric; `compare` judges no other
    limits: ClassVar[dict[str, tuple[float, ...]]] = {}  # by metric, the lines that its plot shows
    fewest_sentences: ClassVar[int] = FEWEST_INPUTS * JOINED[-1]  # for a pass
    needs_new_inputs: ClassVar[bool] = True  # so a finished translation cannot be given to it

    def __init__(self, test_set: TestSet) -> None:
        self.test_set = test_set

    def inputs(self) -> Iterable[tuple[int | str, Trial]]:
        """Yield each input with the level that it belongs to."""
        raise NotImplementedError

    def samples(self, trials: Sequence[Trial], answers: Answers) -> Samples:
        """Return the scores of one level's inputs, by metric."""
        raise NotImplementedError

    def findings(self, levels: list[Level], answers: Answers) -> Iterable[Finding]:
        """Yield what is wrong with the system."""
        raise NotImplementedError

    def notes(self, levels: list[Level], answers: Answers) -> Iterable[str]:
        """Yield what a reader should know, although it is no finding."""
        return ()

    def obstacle(self) -> str:
        """Say why the probe cannot judge a system on this test set, or return nothing if it can."""
        return ""

    def example(self, trial: Trial, answers: Answers) -> tuple[float, Json]:
        """Return how well an input shows the fault, and its `input` and `output` with the fault marked."""
        return of_lengths(trial, answers)

    def examples(self, finding: Finding, answers: Answers) -> list[Json]:
        """Return the examples that show a finding best."""
        distinct = spread(list({trial.text: trial for trial in finding.trials}.values()), CANDIDATES)
        return most_telling(self.example(trial, answers) for trial in distinct)

    def count_behind(self, metric: str, level: Level) -> int:
        """Return the number of inputs that one of a level's metrics rests on."""
        return len(level.trials)

    def place(self, level: int | str) -> str:
        """Say which inputs a level has, as in "on inputs of 4 sentences"."""
        return f"under “{self.title}”, at {level}"

    def levels(self) -> dict[int | str, list[Trial]]:
        """Return the inputs of each level."""
        found: dict[int | str, list[Trial]] = {}
        for level, trial in self.inputs():
            found.setdefault(level, []).append(trial)
        return dict(sorted(found.items())) if all(isinstance(level, int) for level in found) else found
