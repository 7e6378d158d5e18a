"""`goodlearner probe`: the thesis's faults in anyone's translator, with no config and no training."""

import sys
from collections.abc import Sequence

from goodlearner.cli.reports import LINES
from goodlearner.core.errors import ERROR
from goodlearner.core.files import Json
from goodlearner.core.translator import SystemFault, Translator
from goodlearner.probes.page import long_rows, write_probes_page
from goodlearner.probes.report import TOO_LITTLE_EVIDENCE, Report, Status, worst_status
from goodlearner.probes.report_files import LINE_COLUMNS, ReportFolder, line_rows, write_table
from goodlearner.probes.suite import Suite
from goodlearner.probes.systems.exchange import Awaited

FILES = ("probes.csv", "probes.html", LINES)


def probe(translators: Sequence[Translator], suite: Suite, folder: ReportFolder) -> Status:
    """Probe each system, and write the reports. A system that fails does not stop the others."""
    outcomes: dict[str, Json] = {}
    reports = []
    for translator in translators:
        name = translator.name
        try:
            outcomes[name] = suite.runner(translator).run()
            reports.append(Report.of_outcome(name, outcomes[name]))
        except Awaited as turn:
            reports.append(Report(name, TOO_LITTLE_EVIDENCE, Status.UNTESTED, doubts=[str(turn)]))
        except SystemFault as fault:
            print(f"{ERROR}{fault}", file=sys.stderr)
            reports.append(Report(name, "failed", Status.FAILED, doubts=["It did not translate every line."]))
    for report in reports:
        if report.status is not Status.FAILED:
            print(report.summary)
    if outcomes:
        table, page, lines = (folder.path / name for name in FILES)
        write_table(table, long_rows(outcomes, suite.test_set.seed))
        write_table(lines, [row for each in reports for row in line_rows(each)], ("system", *LINE_COLUMNS))
        write_probes_page(page, outcomes, suite.kinds)
        folder.write_summaries(reports)
        print(f"Plots and examples: {page}\nFaulty lines: {lines}\nNumbers: {table}")
    return worst_status(reports)
