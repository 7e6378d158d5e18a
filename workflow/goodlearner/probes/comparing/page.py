"""Writes a comparison, as long-form rows and as a page with the inputs that changed most."""

from collections.abc import Iterator
from pathlib import Path

from goodlearner import __version__
from goodlearner.core.files import Json
from goodlearner.probes.comparing.comparison import Comparison
from goodlearner.probes.comparing.examples import most_changed
from goodlearner.probes.comparing.wording import shown, with_interval
from goodlearner.probes.report_files import write_table
from goodlearner.probes.runner import with_ends
from goodlearner.report.page import write_html

TEMPLATE = Path(__file__).with_name("page.html")
TABLE, PAGE = "comparison.csv", "comparison.html"
SHOWN_SENTENCES = 8


def long_rows(comparison: Comparison) -> Iterator[Json]:
    for change in comparison.changes:
        values = with_ends({change.metric: change.difference}, change.count)
        keys = {"probe": change.probe, "level": change.level, "seed": comparison.runner.test_set.seed}
        yield from (keys | {"metric": metric, "value": value} for metric, value in values.items())


def measures(comparison: Comparison) -> Iterator[Json]:
    """Yield the rows of the page's table."""
    for change, judgement in sorted(comparison.judged, key=lambda each: not each[0].is_overall):
        yield {
            "name": f"{change.probe}, {change.level}: {change.metric}",
            "old": shown(change.old[0], change.metric),
            "new": shown(change.new[0], change.metric),
            "difference": with_interval(change),
            "judgement": judgement,
            "is_notable": change.is_overall or judgement not in ("same", "unclear"),
        }


def write_comparison(comparison: Comparison, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_table(folder / TABLE, list(long_rows(comparison)))
    singles = comparison.runner.test_set.singles
    write_html(
        folder / PAGE,
        TEMPLATE,
        report=comparison.report,
        measures=list(measures(comparison)),
        examples=most_changed(comparison.old.answers, comparison.new.answers, singles, SHOWN_SENTENCES),
        version=__version__,
    )
