"""What `probe`, `compare` and `lint` return: a verdict with its reasons, the worst first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from goodlearner.core.files import Json
from goodlearner.core.store.migration import present_probe_summary
from goodlearner.probes.checks.checker import LineFinding
from goodlearner.probes.faults import Fault

EXPLAINED = 3  # problems that get an example and advice in a summary
SHOWN_CHARACTERS = 160  # of a text in a summary
TOO_LITTLE_EVIDENCE = "too little evidence"


class Status(IntEnum):
    """The exit status of a command that is used as a gate. A lower one, if not 0, is worse."""

    PASSED, FAILED, FOUND, UNTESTED = 0, 1, 3, 4


def plain_text(marked: Sequence[Sequence]) -> str:
    """Return the text of an example, shortened round its first marked stretch."""
    texts = [text for text, _ in marked]
    first = next((at for at, (text, is_marked) in enumerate(marked) if is_marked and text), 0)
    before, after = "".join(texts[:first]), "".join(texts[first:])
    if len(before + after) > SHOWN_CHARACTERS and len(before) > SHOWN_CHARACTERS // 2:
        before = "…" + before[-SHOWN_CHARACTERS // 2 :]
    text = before + after
    return text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "…"


@dataclass(frozen=True)
class Problem:
    """One finding, in plain words.

    Each example has an `input` and an `output`, and may have what was `expected`, as lists of stretches of
    text with whether each is marked. One from the user's own text has its `line` and a `detail`.
    """

    fault: Fault
    probe: str
    sentence: str
    examples: list[Json] = field(default_factory=list, repr=False)

    @classmethod
    def from_json(cls, stored: Json) -> "Problem":
        return cls(Fault(stored["fault"]), stored["probe"], stored["sentence"], stored["examples"])

    @property
    def advice(self) -> str:
        return self.fault.advice

    def explanation(self) -> Iterator[tuple[str, str]]:
        """Yield the first example and the advice, as captions with their texts."""
        for example in self.examples[:1]:
            yield f"Line {example['line']}" if "line" in example else "Input", plain_text(example["input"])
            if "old" in example:
                yield "Old output", plain_text(example["old"])
            yield "Output", plain_text(example["output"]) or "(nothing)"
            if example.get("detail"):
                yield "Why", example["detail"]
        if self.advice:
            yield "What to do", self.advice


def worst_first(problems: Sequence[Problem]) -> list[Problem]:
    return sorted(problems, key=lambda each: each.fault.rank)


@dataclass(frozen=True)
class Report:
    """The result of testing one system, or of comparing two."""

    name: str
    verdict: str
    status: Status
    findings: list[Problem] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # which keep it from passing too
    improvements: list[str] = field(default_factory=list)
    remedy: str = ""
    notes: list[str] = field(default_factory=list)
    tested: str = ""  # what the verdict rests on
    lines: list[LineFinding] = field(default_factory=list, repr=False)  # every fault of the user's own lines

    @classmethod
    def of_outcome(cls, name: str, stored: Json) -> "Report":
        """Make the report of a system from what `ProbeRunner.run` returned."""
        outcome = present_probe_summary(stored)
        findings = worst_first([Problem.from_json(each) for each in outcome["findings"]])
        verdict, status = "passed", Status.PASSED
        if findings:
            verdict, status = "findings", Status.FOUND
        elif outcome["doubts"]:
            verdict, status = TOO_LITTLE_EVIDENCE, Status.UNTESTED
        return cls(
            name,
            verdict,
            status,
            findings,
            outcome["doubts"],
            remedy=outcome["remedy"],
            notes=outcome["notes"],
            tested=outcome["tested"],
            lines=[LineFinding(line, Fault(fault), *rest) for line, fault, *rest in outcome["lines"]],
        )

    @property
    def passed(self) -> bool:
        """Whether there is neither a finding nor a doubt."""
        return self.status is Status.PASSED

    @property
    def worst(self) -> list[Problem]:
        return self.findings[:EXPLAINED]

    @property
    def further(self) -> list[str]:
        """Everything else that there is to say, in order of importance."""
        others = (each.sentence for each in self.findings[EXPLAINED:])
        said = [
            *others,
            self.remedy,
            *self.doubts,
            *self.improvements,
            *(f"Note: {each}" for each in self.notes),
        ]
        return list(filter(None, said))

    @property
    def summary(self) -> str:
        """The report as plain text."""
        lines = [self.name, f"  Verdict: {self.verdict}."]
        for number, problem in enumerate(self.worst, 1):
            lines.append(f"  {number}. {problem.sentence}")
            lines += [f"     {caption + ':':<12}{text}" for caption, text in problem.explanation()]
        lines += [f"  - {sentence}" for sentence in self.further]
        return "\n".join([*lines, *([f"  {self.tested}"] if self.tested else []), ""])


def worst_status(reports: Sequence[Report]) -> Status:
    return min((each.status for each in reports if each.status), default=Status.PASSED)
