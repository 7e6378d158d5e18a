"""Judges a new system against an old one that was given the same inputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from goodlearner.metrics.bootstrap import interval
from goodlearner.probes.base import Evidence, Finding
from goodlearner.probes.catalogue import TRANSLATION
from goodlearner.probes.comparing.changes import Change, Judgement, changes_between
from goodlearner.probes.runner import Measured, ProbeRunner

Verdict = Literal["better", "worse", "the same within the margin", "too little evidence"]


def shown(value: float, metric: str, sign: str = "") -> str:
    return f"{value:{sign}.{2 if metric.endswith('ratio') else 1}f}"


def with_interval(change: Change) -> str:
    values = change.difference[0], *interval(change.difference)
    return "{} [{}, {}]".format(*(shown(each, change.metric, "+") for each in values))


def described(change: Change) -> str:
    place = "" if change.probe == TRANSLATION else f" in `{change.probe}` at {change.level}"
    old, new = (shown(sample[0], change.metric) for sample in (change.old, change.new))
    metric = "chrF" if change.metric == "chrf" else f"`{change.metric}`"
    return f"{metric}{place} goes from {old} to {new}, by {with_interval(change)}"


def clear_findings(system: Measured) -> list[tuple[str, Finding]]:
    return [(probe, each) for probe, each in system.found if each.evidence is Evidence.CLEAR]


@dataclass(frozen=True)
class Comparison:
    runners: tuple[ProbeRunner, ProbeRunner]
    old: Measured
    new: Measured
    margin: float  # in chrF

    @classmethod
    def of(cls, old: ProbeRunner, new: ProbeRunner, margin: float) -> "Comparison":
        return cls((old, new), old.measured(), new.measured(), margin)

    @property
    def runner(self) -> ProbeRunner:
        """For the inputs and the probes, which both share."""
        return self.runners[1]

    @property
    def names(self) -> list[str]:
        return [each.memory.translator.name for each in self.runners]

    @cached_property
    def changes(self) -> list[Change]:
        return changes_between(self.old.levels, self.new.levels, self.runner.probes, self.margin)

    @cached_property
    def judged(self) -> list[tuple[Change, Judgement]]:
        tested = [each for each in self.changes if each.is_tested]
        return [(each, each.judgement(len(tested))) for each in tested]

    def clearest(self, wanted: Judgement) -> dict[str, Change]:
        """The overall change, or else the largest one, of each probe that has any that is judged so."""

        def size(change: Change) -> tuple[bool, float]:
            if change.is_overall or not change.aim:  # the overall margin may be 0
                return change.is_overall, 0
            return False, abs(change.difference[0]) / change.aim.margin

        found: dict[str, list[Change]] = {}
        for change, judgement in self.judged:
            if judgement == wanted:
                found.setdefault(change.probe, []).append(change)
        return {probe: max(changes, key=size) for probe, changes in found.items()}

    @cached_property
    def new_faults(self) -> list[tuple[str, Finding]]:
        """Those in probes where the old system has not even a weak finding, and no measure got worse."""
        known = {probe for probe, _ in self.old.found} | {*self.clearest("worse")}
        return [(probe, each) for probe, each in clear_findings(self.new) if probe not in known]

    @cached_property
    def agreement(self) -> float:
        """The chrF of the new outputs against the old ones."""
        singles = self.runner.test_set.singles
        new, old = ([*map(system.answers.of, singles)] for system in (self.new, self.old))
        return 100 if new == old else float(self.new.answers.scored(new, old)["chrf"][0])

    def regressions(self) -> list[str]:
        measured = [f"Worse: {described(each)}." for each in self.clearest("worse").values()]
        # That it is no translation needs no second test. Another finding may lie just past its limit.
        return measured + [
            f"Worse: {each.sentence}" for probe, each in self.new_faults if probe == TRANSLATION
        ]

    def improvements(self) -> list[str]:
        return [f"Better: {described(each)}." for each in self.clearest("better").values()]

    def doubts(self) -> Iterator[str]:
        """What keeps the new system from passing, short of a regression."""
        yield from self.runner.doubts([])
        if not self.runner.test_set.references and self.agreement < 100 - self.margin:
            yield (
                f"The new outputs agree with the old at {self.agreement:.0f} chrF. "
                "Only a `--reference` can tell which are better."
            )
        for change, judgement in self.judged:
            if change.is_overall and judgement == "unclear":
                yield f"Overall, {described(change)}, which leaves room for a loss of over {self.margin:g}."
        for probe, change in self.clearest("perhaps worse").items():
            if probe not in self.clearest("worse"):
                yield f"More sentences may confirm a loss: {described(change)}."
        for probe, finding in self.new_faults:
            if probe != TRANSLATION:
                yield f"Only the new system has this fault, but the two are close: {finding.sentence}"

    def notes(self) -> Iterator[str]:
        for change, judgement in self.judged:
            if change.is_overall and judgement == "same":
                yield f"Overall, {described(change)}."
        before = {probe for probe, _ in self.old.found} - {*self.clearest("worse")}
        for probe, finding in clear_findings(self.new):
            if probe in before:
                yield f"The new system still has a fault: {finding.sentence}"
        old, new = ([*each.notes()] for each in self.runners)
        for note in dict.fromkeys([*old, *new]):
            which = (
                "both systems"
                if note in old and note in new
                else "the old one"
                if note in old
                else "the new one"
            )
            yield f"Note on {which}: {note}"

    def tested(self) -> str:
        inputs = len({trial.text for trial in self.runner.every_trial})
        probes = ", ".join(dict.fromkeys(change.probe for change, _ in self.judged)) or "nothing"
        sentences = len(self.runner.test_set.sources)
        return f"Compared: {probes}, on {inputs:,} inputs from {sentences:,} sentences."

    @cached_property
    def verdict(self) -> Verdict:
        if self.regressions():
            return "worse"
        if self.improvements():
            return "better"
        return "too little evidence" if any(self.doubts()) else "the same within the margin"

    def sentences(self) -> list[str]:
        return [*self.regressions(), *self.improvements(), *self.doubts(), *self.notes()]

    def conclusion(self) -> str:
        is_partial = self.verdict == "better" and any(self.doubts())
        return "better, with too little evidence that nothing got worse" if is_partial else self.verdict
