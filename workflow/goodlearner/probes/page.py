"""Writes the outcomes of some systems' probes, as long-form rows and as a page."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from goodlearner import __version__
from goodlearner.core.files import Json
from goodlearner.probes.catalogue import Kinds
from goodlearner.probes.kinds.copying import Keeping
from goodlearner.probes.report import Report
from goodlearner.probes.runner import SPLIT
from goodlearner.report.page import Exhibit, write_html
from goodlearner.report.pivot import pivot
from goodlearner.report.views import Lines, Table

TEMPLATE = Path(__file__).with_name("page.html")
LONGEST_LEGEND = 44  # characters


def long_rows(outcomes: dict[str, Json], seed: int) -> list[Json]:
    return [
        {
            "system": name,
            "probe": row["probe"],
            "level": row["level"],
            "seed": seed,
            "metric": metric,
            "value": value,
        }
        for name, outcome in outcomes.items()
        for row in outcome["rows"]
        for metric, value in row["values"].items()
    ]


def shortened(names: list[str]) -> dict[str, str]:
    """Return a distinct name for each system that fits into a legend."""
    short = [
        name if len(name) <= LONGEST_LEGEND else f"{name[:16]}…{name[17 - LONGEST_LEGEND :]}"
        for name in names
    ]
    return {
        name: f"{each} ({at + 1})" if short.count(each) > 1 else each
        for at, (name, each) in enumerate(zip(names, short, strict=True))
    }


def plots(outcomes: dict[str, Json], kinds: Kinds) -> Iterator[Exhibit]:
    """Yield a plot for each probe whose levels are numbers, and a table for each of the others."""
    from goodlearner.report.figures import draw  # slow to import

    names = shortened(list(outcomes))
    for probe, kind in kinds.items():
        rows = [
            row
            | {
                "system": names[row["system"]],
                "metric": row["metric"].replace(SPLIT, ""),
                "input": "split" if SPLIT in row["metric"] else "whole",
            }
            for row in long_rows(outcomes, 0)
            if row["probe"] == probe and row["metric"].startswith(kind.plotted)
        ]
        if not rows:
            continue
        if isinstance(rows[0]["level"], str):
            grid = pivot(rows, Table(("system",), ("level",), kind.plotted))
            limit = f" Under {kind.least_kept:g} is a finding." if issubclass(kind, Keeping) else ""
            yield Exhibit(kind.title, grid=grid, doubt=f"The percentage that is kept.{limit}")
            continue
        view = Lines(
            x="level",
            metrics=tuple(metric for metric in kind.plotted if any(row["metric"] == metric for row in rows)),
            hue=("system",),
            dashes="input" if any(row["input"] == "split" for row in rows) else None,
            colours={name: place for place, name in enumerate(names.values())},
            limits=kind.limits,
            log_x=probe in ("joined", "length", "fragments"),
            labels={"level": kind.level_name, "length_ratio": "Output / expected length"},
        )
        with tempfile.TemporaryDirectory() as scratch:
            draw(rows, view, "", Path(scratch, "plot"), with_pdf=False)
            yield Exhibit(kind.title, png=Path(scratch, "plot.png").read_bytes())


def write_probes_page(path: Path, outcomes: dict[str, Json], kinds: Kinds) -> None:
    write_html(
        path,
        TEMPLATE,
        reports=[Report.of_outcome(*each) for each in outcomes.items()],
        first=next(iter(outcomes.values())),
        plots=list(plots(outcomes, kinds)),
        version=__version__,
    )
