"""Judges a new system against an old one that was given the same inputs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Literal

from goodlearner.probes.base import EXAMPLES, Evidence, Finding, trials_of
from goodlearner.probes.catalogue import TRANSLATION
from goodlearner.probes.comparing.changes import Change, Judgement, changes_between
from goodlearner.probes.comparing.examples import most_changed
from goodlearner.probes.comparing.wording import as_a_regression, described, fault_of
from goodlearner.probes.faults import Fault
from goodlearner.probes.kinds.translation import RATES
from goodlearner.probes.material import Trial
from goodlearner.probes.report import Problem, Report, Status, worst_first
from goodlearner.probes.runner import Measured, ProbeRunner

Verdict = Literal["better", "worse", "the same within the margin", "too little evidence"]
# What a sentence of the report is about: a probe and, for the user's own sentences, one kind of fault.
Topic = tuple[str, Fault | None]


def topic_of(probe: str, fault: Fault) -> Topic:
    return probe, fault if probe == TRANSLATION else None


def clear_findings(system: Measured) -> list[tuple[str, Finding]]:
    return [(probe, each) for probe, each in system.found if each.evidence is Evidence.CLEAR]


@dataclass(frozen=True)
class Comparison:
    """What the probes have made of two systems, and the verdict that follows."""

    runners: tuple[ProbeRunner, ProbeRunner]
    old: Measured
    new: Measured
    margin: float  # in chrF

    @classmethod
    def of(cls, old: ProbeRunner, new: ProbeRunner, margin: float) -> "Comparison":
        if new.encoder and new.judges_meaning:  # side by side, each source and reference is encoded only once
            lines = zip(*(each.pairs_to_match(each.unjudged_answers()) for each in (old, new)), strict=True)
            new.encoder.matches([pair for line in lines for pair in chain(*line)], new.progress)
        return cls((old, new), old.measured(), new.measured(), margin)

    @property
    def runner(self) -> ProbeRunner:
        """The new system's runner. It has the inputs and the probes, which both share."""
        return self.runners[1]

    @cached_property
    def changes(self) -> list[Change]:
        return changes_between(self.old.levels, self.new.levels, self.runner.probes, self.margin)

    @cached_property
    def judged(self) -> list[tuple[Change, Judgement]]:
        tested = [each for each in self.changes if each.is_tested]
        return [(each, each.judgement(len(tested))) for each in tested]

    @cached_property
    def overall(self) -> list[tuple[Change, Judgement]]:
        """The judgements of chrF and of the precision, in that order. Without references there are none."""
        return sorted(
            (each for each in self.judged if each[0].is_overall), key=lambda each: each[0].metric != "chrf"
        )

    @property
    def measures_disagree(self) -> bool:
        return {judgement for _, judgement in self.overall} == {"better", "worse"}

    def in_words(self, change: Change) -> str:
        return described(change, self.runner.probes[change.probe])

    def clearest(self, wanted: Judgement) -> dict[Topic, Change]:
        """Return, for each topic, the largest of the changes that are judged so."""

        def size(change: Change) -> tuple[bool, float]:
            if change.is_overall or not change.aim:  # the overall margin may be 0
                return change.is_overall, 0
            return change.metric == "length_ratio", abs(change.difference[0]) / change.aim.margin

        found: dict[Topic, list[Change]] = {}
        for change, judgement in self.judged:
            # Where the precision contradicts chrF, chrF is the one that padding deceives.
            if judgement == wanted and not (change.metric == "chrf" and self.measures_disagree):
                fault = fault_of(change, self.runner.probes[change.probe])
                found.setdefault(topic_of(change.probe, fault), []).append(change)
        return {topic: max(changes, key=size) for topic, changes in found.items()}

    @cached_property
    def new_faults(self) -> dict[Topic, Finding]:
        """The new system's worst finding on each topic where the old one has not even a weak finding."""
        known = {topic_of(probe, each.fault) for probe, each in self.old.found}
        known |= {(TRANSLATION, each.fault) for each in self.old.answers.checker.findings()}
        found = sorted(clear_findings(self.new), key=lambda each: -each[1].fault.rank)
        by_topic = {topic_of(probe, each.fault): each for probe, each in found}
        return {topic: each for topic, each in by_topic.items() if topic not in known}

    @cached_property
    def agreement(self) -> float:
        """The chrF of the new outputs against the old ones."""
        singles = self.runner.test_set.singles
        new, old = ([*map(system.answers.of, singles)] for system in (self.new, self.old))
        return 100 if new == old else float(self.new.answers.scored(new, old)["chrf"][0])

    def telling_trials(self, change: Change) -> list[Trial]:
        """Return the inputs of a change. If a probe can say which only the old system got right, those."""
        levels, probe = self.new.levels[change.probe], self.runner.probes[change.probe]
        trials = trials_of([each for each in levels if each.level == change.level] or levels)
        old, new = self.old.answers, self.new.answers
        if change.metric in RATES:
            fault, before, after = RATES[change.metric].fault, old.checker.faults, new.checker.faults
            lost = [each for each in trials if fault in after[each.lines[0]].keys() - before[each.lines[0]]]
        elif change.metric in ("kept", "copy_accuracy"):
            lost = [
                each for each in trials if probe.example(each, new)[0] and not probe.example(each, old)[0]
            ]
        else:
            lost = []
        return lost or trials

    def as_problem(self, probe: str, finding: Finding) -> Problem:
        return Problem.from_json(self.runner.described(probe, finding, self.new.answers))

    def regression(self, topic: Topic, change: Change) -> Problem:
        """Describe a change for the worse, by the new finding that explains it if there is one."""
        if finding := self.new_faults.get(topic):
            measured = self.in_words(change)
            sentence = f"{finding.sentence} {measured[0].upper()}{measured[1:]}."
            return self.as_problem(change.probe, replace(finding, sentence=sentence))
        probe = self.runner.probes[change.probe]
        examples = most_changed(self.old.answers, self.new.answers, self.telling_trials(change), EXAMPLES)
        return Problem(fault_of(change, probe), change.probe, as_a_regression(change, probe), examples)

    @cached_property
    def unmeasured_faults(self) -> dict[Topic, Finding]:
        """The new findings that no measure confirms as a change."""
        worse = self.clearest("worse")
        return {topic: each for topic, each in self.new_faults.items() if topic not in worse}

    def regressions(self) -> list[Problem]:
        measured = [self.regression(*each) for each in self.clearest("worse").items()]
        # A new fault in the user's own lines needs no second test. Another may lie just past its limit.
        own = (each for (probe, _), each in self.unmeasured_faults.items() if probe == TRANSLATION)
        return worst_first([*measured, *(self.as_problem(TRANSLATION, each) for each in own)])

    def improvements(self) -> list[str]:
        return [f"It is better: {self.in_words(each)}." for each in self.clearest("better").values()]

    def doubts(self) -> Iterator[str]:
        """Yield what keeps the new system from passing, although it is no regression."""
        yield from self.runner.doubts([])
        if not self.runner.test_set.references and self.agreement < 100 - self.margin:
            yield (
                f"The new outputs agree with the old at {self.agreement:.0f} chrF. "
                "Only a `--reference` can tell which are better."
            )
        if self.measures_disagree:
            yield (
                f"The measures disagree: {self.in_words(self.overall[0][0])}. "
                "chrF favours the system that says more, so have some lines read by a person."
            )
        for change, judgement in self.overall:
            if judgement == "unclear":
                yield f"A loss beyond the margin is not ruled out: {self.in_words(change)}."
        for topic, change in self.clearest("perhaps worse").items():
            if topic not in self.clearest("worse"):
                yield f"More sentences may confirm a loss: {self.in_words(change)}."
        for (probe, _), finding in self.unmeasured_faults.items():
            if probe != TRANSLATION:
                yield f"Only the new system has this fault, but the two are close: {finding.sentence}"

    def notes(self) -> Iterator[str]:
        for change, judgement in self.overall:
            if judgement == "same":
                yield f"Overall, {self.in_words(change)}."
        told = {*self.clearest("worse"), *self.new_faults}
        for probe, finding in clear_findings(self.new):
            if topic_of(probe, finding.fault) not in told:
                yield f"The new system still has a fault: {finding.sentence}"
        for name, levels in self.new.levels.items():
            yield from (
                f"In the new system, {note}"
                for note in self.runner.probes[name].notes(levels, self.new.answers)
            )
        old, new = ([*each.remarks()] for each in self.runners)
        for remark in dict.fromkeys([*old, *new]):
            is_shared = remark in old and remark in new
            yield remark if is_shared else f"{remark} That is the {'old' if remark in old else 'new'} system."

    def tested(self) -> str:
        inputs = len({trial.text for trial in self.runner.every_trial})
        probes = ", ".join(dict.fromkeys(change.probe for change, _ in self.judged)) or "nothing"
        sentences = len(self.runner.test_set.sources)
        compared = f"Compared: {probes}, on {inputs:,} inputs from {sentences:,} sentences."
        return f"{compared} {self.runner.on_the_meaning()}"

    @cached_property
    def verdict(self) -> Verdict:
        if self.clearest("worse") or any(probe == TRANSLATION for probe, _ in self.new_faults):
            return "worse"
        leans_worse = any(judgement != "same" and each.difference[0] < 0 for each, judgement in self.overall)
        if self.clearest("better") and not leans_worse:
            return "better"
        return "too little evidence" if any(self.doubts()) else "the same within the margin"

    @cached_property
    def report(self) -> Report:
        doubts, verdict = list(self.doubts()), str(self.verdict)
        if verdict == "better" and doubts:
            verdict = "better, with too little evidence that nothing got worse"
        unless_worse = Status.UNTESTED if doubts else Status.PASSED
        old, new = (each.memory.translator.name for each in self.runners)
        return Report(
            f"{new} against {old}",
            verdict,
            Status.FOUND if self.verdict == "worse" else unless_worse,
            self.regressions(),
            doubts,
            self.improvements(),
            notes=list(self.notes()),
            tested=self.tested(),
            lines=self.new.answers.checker.findings(),
        )
