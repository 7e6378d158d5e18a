"""`goodlearner lint`: the faulty lines of a finished translation."""

from dataclasses import replace
from pathlib import Path

from goodlearner import __version__
from goodlearner.core.descriptions.languages import standard
from goodlearner.core.descriptions.sources import format_of
from goodlearner.core.errors import UserError
from goodlearner.core.locations import PACKAGE
from goodlearner.data.read.units import READERS, read_units
from goodlearner.probes.checks.checker import LineChecker
from goodlearner.probes.linting import Linting
from goodlearner.probes.reading import all_lines_of, file_at, lines_of, read_glossary, refuse_long_lines
from goodlearner.probes.report import Status
from goodlearner.probes.report_files import LINE_COLUMNS, ReportFolder, line_rows, write_table
from goodlearner.probes.systems.finished import aligned
from goodlearner.report.page import write_html

FILES = ("lint.csv", "scores.csv", "lint.html")
USAGE = "give a PO, XLIFF or TMX file, or else both `--source` and `--output`"


def checker_for(
    file: Path | None, source: Path | None, output: Path | None, codes: tuple[str, str], glossary: Path | None
) -> LineChecker:
    """Read one bilingual file, or else two plain ones."""
    languages = standard(codes[0]), standard(codes[1])
    if file and not (source or output) and (format := format_of(file.name)) in READERS:
        numbers, sources, targets = zip(*read_units(file_at(file), str(format), codes), strict=True)
        checker = LineChecker(sources, targets, languages, line_numbers=numbers)
    elif source and output and not file:
        if not (lines := lines_of(source)):
            raise UserError(f"{source} has no text")
        refuse_long_lines(lines, str(source))
        checker = LineChecker(lines, aligned(all_lines_of(output), len(lines), str(output)), languages)
    else:
        raise UserError(USAGE)
    return replace(checker, glossary=read_glossary(glossary, codes)) if glossary else checker


def lint(linting: Linting, folder: ReportFolder) -> Status:
    report = linting.report
    print(report.summary)
    table, scores, page = (folder.path / name for name in FILES)
    write_table(table, line_rows(report), LINE_COLUMNS)
    write_table(scores, linting.scores())
    write_html(page, PACKAGE / "probes/lint.html", report=report, version=__version__)
    folder.write_summaries([report])
    print(f"Page: {page}\nFaulty lines: {table}")
    return report.status
