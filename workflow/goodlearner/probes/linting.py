"""Checks every line of a finished translation."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from goodlearner.core.errors import UserError, nearest
from goodlearner.core.files import Json
from goodlearner.probes.base import EXAMPLES
from goodlearner.probes.checks.checker import LineChecker, LineFinding
from goodlearner.probes.examples import of_a_line
from goodlearner.probes.faults import SYMPTOMS, Fault, lines_with
from goodlearner.probes.languages import can_be_identified
from goodlearner.probes.meaning.encoder import SentenceEncoder
from goodlearner.probes.progress import Progress, quietly
from goodlearner.probes.report import Problem, Report, Status


def faults_named(names: Sequence[str]) -> set[Fault]:
    """Return the faults of single lines that a user has named, with or without commas."""
    known = {fault.value: fault for fault in SYMPTOMS}
    asked = [name.strip() for each in names for name in each.split(",")]
    if unknown := [name for name in asked if name not in known]:
        raise UserError(f"there is no fault `{unknown[0]}`. {nearest(unknown[0], known)}")
    return {known[name] for name in asked}


@dataclass(frozen=True)
class Linting:
    name: str
    unmatched: LineChecker  # which the encoder has not seen yet
    encoder: SentenceEncoder | None = None
    allowed: int = 0  # the number of lines that may have a fault
    ignored: Collection[Fault] = ()
    progress: Progress = quietly

    @cached_property
    def obstacle(self) -> str:
        return self.encoder.obstacle(self.unmatched.languages) if self.encoder else ""

    @cached_property
    def checker(self) -> LineChecker:
        if not self.encoder or self.obstacle:
            return self.unmatched
        pairs = {at: line[:2] for at, line in enumerate(self.unmatched.lines) if line.source}
        matches = self.encoder.matches(list(pairs.values()), self.progress)
        return replace(self.unmatched, matches=dict(zip(pairs, matches, strict=True)))

    def scores(self) -> list[Json]:
        """Return how likely each line is to have an omission or a hallucination, as log odds."""
        return [
            {
                "line": self.checker.number_of(at),
                "omission": each.omission,
                "hallucination": each.hallucination,
            }
            for at, each in enumerate(self.checker.coverages)
        ]

    def problem(self, fault: Fault, findings: list[LineFinding]) -> Problem:
        sentence = lines_with(SYMPTOMS[fault], [each.line for each in findings], len(self.checker.sources))
        return Problem(fault, "lint", sentence, [of_a_line(each) for each in findings[:EXAMPLES]])

    @cached_property
    def report(self) -> Report:
        lines = [each for each in self.checker.findings() if each.fault not in self.ignored]
        problems = [self.problem(fault, list(own)) for fault, own in groupby(lines, lambda each: each.fault)]
        faulty = sum(bool(faults.keys() - self.ignored) for faults in self.checker.faults)
        is_found = faulty > self.allowed
        notes = [] if is_found else [each.sentence for each in problems]
        notes += [self.obstacle] if self.obstacle else []
        if not can_be_identified(self.checker.languages[1]):
            notes.append("We cannot tell the target language from others in its script, and did not try.")
        meaning = "An encoder" if self.checker.matches else "No encoder"
        counted = f"{faulty:,} of {len(self.checker.sources):,} lines have a fault."
        return Report(
            self.name,
            "findings" if is_found else "passed",
            Status.FOUND if is_found else Status.PASSED,
            problems if is_found else [],
            notes=notes,
            tested=f"{counted} {meaning} checked the meaning.",
            lines=lines,
        )
