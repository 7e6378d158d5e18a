"""`goodlearner compare`: whether a new translator is better than an old one."""

from collections.abc import Sequence

from goodlearner.cli.reports import LINES
from goodlearner.core.translator import Translator
from goodlearner.probes.comparing.comparison import Comparison
from goodlearner.probes.comparing.page import PAGE, TABLE, write_comparison
from goodlearner.probes.report import TOO_LITTLE_EVIDENCE, Status
from goodlearner.probes.report_files import LINE_COLUMNS, ReportFolder, line_rows, write_table
from goodlearner.probes.suite import Suite
from goodlearner.probes.systems.exchange import Awaited

FILES = (TABLE, PAGE, LINES)


def compare(translators: Sequence[Translator], suite: Suite, margin: float, folder: ReportFolder) -> Status:
    first, second = translators
    old, new, awaited = suite.runner(first, second), suite.runner(second, first), []
    for each in (old, new):  # so that two folders get their inputs in one run
        try:
            each.ask_all()
        except Awaited as turn:
            awaited.append(str(turn))
    if awaited:
        print(*awaited, f"  Verdict: {TOO_LITTLE_EVIDENCE}.", sep="\n")
        return Status.UNTESTED
    comparison = Comparison.of(old, new, margin)
    print(comparison.report.summary)
    table, page, lines = (folder.path / name for name in FILES)
    write_comparison(comparison, folder.path)
    write_table(lines, line_rows(comparison.report), LINE_COLUMNS)
    folder.write_summaries([comparison.report])
    print(f"Side by side: {page}\nFaulty lines: {lines}\nNumbers: {table}")
    return comparison.report.status
