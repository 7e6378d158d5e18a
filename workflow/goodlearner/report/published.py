"""The values that the thesis and the talk published. They are shown beside ours, and enter no result."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace

import yaml

from goodlearner.core.files import Json
from goodlearner.core.locations import ROOT
from goodlearner.report.views import Panels

FOLDER = ROOT / "resources/published"
THESIS_SEED = -1  # in the rows of published values
ORIGIN = "origin"  # the key that tells them from ours in a picture


@dataclass(frozen=True)
class Published:
    rows: list[Json]  # in the form of our own
    scale: str
    doubt: str = ""


def published_values(target: str, metric: str = "bleu") -> dict[tuple, float]:
    """Return the thesis's values of a target's metric, by the values of the key columns."""
    rows = theirs.rows if (theirs := published(target)) else []
    return {
        tuple(value for key, value in row.items() if key not in ("seed", "metric", "value")): row["value"]
        for row in rows
        if row["metric"] == metric
    }


def published(target: str) -> Published | None:
    if not (notes := yaml.safe_load((FOLDER / "scales.yaml").read_bytes()).get(target)):
        return None
    with (FOLDER / f"{target}.csv").open(encoding="utf-8") as file:
        rows = [
            {key: int(cell) if cell.isdigit() else cell for key, cell in row.items()}
            | {"seed": THESIS_SEED, "value": float(row["value"])}
            for row in csv.DictReader(file)
        ]
    return Published(rows, **notes)


def beside_the_thesis(ours: list[Json], theirs: Sequence[Json], view: Panels) -> tuple[list[Json], Panels]:
    """Return the rows and the view of a picture that has the thesis's values in a second column of panels.

    That is done only if the thesis has a value for each of our points. Otherwise nothing changes.
    """

    def point(row: Json) -> tuple:
        return tuple(
            (key, str(value)) for key, value in row.items() if key not in ("seed", "metric", "value")
        )

    points = set(map(point, ours))
    if view.columns or not points <= set(map(point, theirs)):
        return ours, view
    rows = [{ORIGIN: "Ours"} | row for row in ours]
    rows += [{ORIGIN: "The thesis"} | row for row in theirs if point(row) in points]
    return rows, replace(view, columns=ORIGIN)
