"""Runs every check on the lines of a text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from goodlearner.core.descriptions.languages import Language
from goodlearner.probes.checks import markup, numbers, refusals, text
from goodlearner.probes.checks.coverage import Coverage, coverages
from goodlearner.probes.checks.line import Line
from goodlearner.probes.checks.terms import Glossary
from goodlearner.probes.faults import Fault
from goodlearner.probes.meaning.encoder import Match

Check = Callable[[Line], str]
# An output with one of these is no translation, and listing its other faults would only hide that.
FATAL_CHECKS: dict[Fault, Check] = {
    Fault.EMPTY: text.empty,
    Fault.REFUSAL: refusals.refusal,
    Fault.UNTRANSLATED: text.untranslated,
}
CHECKS: dict[Fault, Check] = {
    Fault.REPETITION: text.repetition,
    Fault.PLACEHOLDER: markup.changed_placeholders,
    Fault.TAG: markup.changed_tags,
    Fault.LANGUAGE: text.wrong_language,
    Fault.NUMBER: numbers.changed_numbers,
    Fault.ADDRESS: markup.changed_addresses,
    Fault.ESCAPE: text.escapes,
    Fault.SPACING: text.spacing,
}
# Without a reference, numbers count as swapped only if they are in most of the lines that have several.
MOSTLY_REORDERED, FEWEST_REORDERED = 0.75, 8


class LineFinding(NamedTuple):
    """One fault of one line."""

    line: int  # counted from 1
    fault: Fault
    detail: str
    source: str
    output: str
    score: float = 0.0  # orders the findings of one kind; higher is worse


def worst_first(findings: Sequence[LineFinding]) -> list[LineFinding]:
    return sorted(findings, key=lambda each: (each.fault.rank, -each.score, each.line))


@dataclass(frozen=True)
class LineChecker:
    """The checks of some outputs against their sources.

    A fault that the reference has too is excused. `matches` holds the encoder's view of the lines that it has
    seen, by their indices.
    """

    sources: Sequence[str]
    outputs: Sequence[str]
    languages: tuple[Language, Language]
    references: Sequence[str] | None = None
    glossary: Glossary | None = None
    matches: Mapping[int, Match] | None = None
    line_numbers: Sequence[int] | None = None  # by default, 1 and onwards

    @cached_property
    def lines(self) -> list[Line]:
        return [Line(*pair, self.languages) for pair in zip(self.sources, self.outputs, strict=True)]

    @cached_property
    def coverages(self) -> list[Coverage]:
        return coverages(self.lines, self.matches or {})

    def reference_line(self, index: int) -> Line | None:
        return Line(self.sources[index], self.references[index], self.languages) if self.references else None

    def result_of(self, check: Check, index: int) -> str:
        if (detail := check(self.lines[index])) and (reference := self.reference_line(index)):
            return "" if check(reference) else detail
        return detail

    @cached_property
    def swapped(self) -> set[int]:
        """The indices of the lines whose numbers seem to have changed places."""
        judged = {index: numbers.reorders_numbers(line) for index, line in enumerate(self.lines)}
        reordered = {index for index, is_reordered in judged.items() if is_reordered}
        if self.references:
            references = ((index, self.reference_line(index)) for index in reordered)
            return {index for index, line in references if line and numbers.reorders_numbers(line) is False}
        with_several = sum(each is not None for each in judged.values())
        return (
            reordered if len(reordered) >= max(FEWEST_REORDERED, MOSTLY_REORDERED * with_several) else set()
        )

    def faults_of(self, index: int) -> dict[Fault, str]:
        """Return what is wrong with one line, with the detail of each fault."""
        if not self.sources[index]:
            return {Fault.HALLUCINATION: "the source is empty"} if self.outputs[index] else {}
        for fault, check in FATAL_CHECKS.items():
            if detail := self.result_of(check, index):
                return {fault: detail}
        checks = CHECKS | ({Fault.TERM: self.glossary.wrong_terms} if self.glossary else {})
        found = {fault: self.result_of(check, index) for fault, check in checks.items()}
        if index in self.swapped and not found[Fault.NUMBER]:
            found[Fault.NUMBER] = "its numbers have changed places"
        coverage = self.coverages[index]
        if not found[Fault.REPETITION]:
            found[Fault.HALLUCINATION] = coverage.added
        if not coverage.added:
            found[Fault.OMISSION] = coverage.omitted
        return {fault: detail for fault, detail in found.items() if detail}

    @cached_property
    def faults(self) -> list[dict[Fault, str]]:
        """The faults of each line."""
        return [self.faults_of(index) for index in range(len(self.lines))]

    def can_have(self, fault: Fault, index: int) -> bool:
        """Tell whether a line has what a fault needs. A fault's rate is taken over such lines alone."""
        source = self.sources[index]
        if fault is Fault.NUMBER:
            return bool(numbers.DIGIT.search(source))
        if fault is Fault.ADDRESS:
            return bool(markup.ADDRESS.search(source))
        if fault is Fault.TERM:
            return bool(self.glossary and self.glossary.terms_in(source))
        if fault is Fault.HALLUCINATION and self.matches:
            return index in self.matches
        return True

    def number_of(self, index: int) -> int:
        return self.line_numbers[index] if self.line_numbers else index + 1

    def finding(self, index: int, fault: Fault, detail: str) -> LineFinding:
        coverage = self.coverages[index]
        score = {Fault.OMISSION: coverage.omission, Fault.HALLUCINATION: coverage.hallucination}.get(
            fault, 0.0
        )
        return LineFinding(
            self.number_of(index), fault, detail, self.sources[index], self.outputs[index], score
        )

    def findings(self) -> list[LineFinding]:
        """Return every fault of every line, the worst first."""
        return worst_first(
            [
                self.finding(index, *each)
                for index, faults in enumerate(self.faults)
                for each in faults.items()
            ]
        )
