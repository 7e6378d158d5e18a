"""Writes reports for a CI job: as JSON, as Markdown, as JUnit's XML, and as a table of the faulty lines."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from goodlearner import __version__
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json, atomically, write_json, write_lines
from goodlearner.probes.report import Problem, Report, Status, worst_status
from goodlearner.report.tables import escaped, write_csv

JSON, MARKDOWN = "summary.json", "summary.md"
LINE_COLUMNS = ("line", "fault", "detail", "source", "output")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def problem_as_json(problem: Problem) -> Json:
    examples = [
        {
            key: "".join(text for text, _ in value) if isinstance(value, list) else value
            for key, value in each.items()
        }
        for each in problem.examples
    ]
    named = {"fault": problem.fault.value, "probe": problem.probe}
    return named | {"sentence": problem.sentence, "advice": problem.advice, "examples": examples}


def as_json(reports: Sequence[Report]) -> Json:
    return {
        "goodlearner": __version__,
        "status": int(worst_status(reports)),
        "reports": [
            {
                "name": each.name,
                "verdict": each.verdict,
                "status": int(each.status),
                "findings": list(map(problem_as_json, each.findings)),
                "doubts": each.doubts,
                "improvements": each.improvements,
                "remedy": each.remedy,
                "notes": each.notes,
                "tested": each.tested,
            }
            for each in reports
        ],
    }


def as_markdown(report: Report) -> Iterator[str]:
    def prose(text: str) -> str:
        return escaped(text.replace("`", ""))

    yield from (f"## {escaped(report.name)}", "", f"**Verdict: {report.verdict}.**", "")
    for number, problem in enumerate(report.worst, 1):
        yield f"{number}. {prose(problem.sentence)}"
        for caption, text in problem.explanation():
            yield f"   - {caption}: {prose(text) if text == problem.advice else escaped(text)}"
    yield from ("", *(f"- {prose(sentence)}" for sentence in report.further), "", prose(report.tested), "")


def junit_suite(report: Report) -> ElementTree.Element:
    """Return a case for the verdict, and a failed one for each finding.

    A doubt is a failure too, since CI would show a skipped case as a pass.
    """
    suite = ElementTree.Element("testsuite", name=report.name)

    def add_case(name: str, outcome: str | None, message: str, text: str) -> None:
        case = ElementTree.SubElement(suite, "testcase", classname=report.name, name=name)
        attributes = {"message": message} if outcome else {}
        ElementTree.SubElement(case, outcome or "system-out", attributes).text = text

    outcome = {Status.PASSED: None, Status.FAILED: "error"}.get(report.status, "failure")
    add_case("verdict", outcome, report.verdict, report.summary)
    for problem in report.findings:
        explanation = "\n".join(f"{caption}: {text}" for caption, text in problem.explanation())
        add_case(f"{problem.probe}: {problem.fault.value}", "failure", problem.sentence, explanation)
    for attribute, tag in [("tests", "testcase"), ("failures", "failure"), ("errors", "error")]:
        suite.set(attribute, str(len(suite.findall(f".//{tag}"))))
    return suite


def write_junit(path: Path, reports: Sequence[Report]) -> None:
    root = ElementTree.Element("testsuites", name="goodlearner")
    root.extend(map(junit_suite, reports))
    ElementTree.indent(root)
    text = NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    write_lines(path, ['<?xml version="1.0" encoding="utf-8"?>', text])


def line_rows(report: Report) -> list[Json]:
    return [each._asdict() | {"system": report.name, "fault": each.fault.value} for each in report.lines]


def write_table(path: Path, rows: Sequence[Json], columns: Sequence[str] = ()) -> None:
    with atomically(path) as unfinished:
        write_csv(unfinished, rows, columns)


def check_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UserError(f"cannot write to {folder}: {error.strerror}") from None


def is_junit_or_empty(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1000)
    return not start.strip() or b"<testsuite" in start


@dataclass(frozen=True)
class ReportFolder:
    """Where a command writes. `own` names the files that it writes there beside the summaries."""

    path: Path
    own: Sequence[str]
    junit: Path | None = None

    def clear(self) -> None:
        """Remove the last run's reports, which must not pass for this one's, and check that we can write."""
        check_writable(self.path)
        for name in (*self.own, JSON, MARKDOWN):
            (self.path / name).unlink(missing_ok=True)
        if self.junit:
            if self.junit.exists() and not (self.junit.is_file() and is_junit_or_empty(self.junit)):
                raise UserError(f"`--junit` would replace {self.junit}, which is no JUnit report")
            check_writable(self.junit.parent)
            self.junit.unlink(missing_ok=True)

    def write_summaries(self, reports: Sequence[Report]) -> None:
        write_json(self.path / JSON, as_json(reports))
        write_lines(self.path / MARKDOWN, (line for each in reports for line in as_markdown(each)))
        if self.junit:
            write_junit(self.junit, reports)
