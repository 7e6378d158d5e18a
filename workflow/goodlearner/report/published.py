"""The values that the thesis and the talk published. They are shown beside ours, and enter no result."""

import csv
from dataclasses import dataclass

import yaml

from goodlearner.core.files import Json
from goodlearner.core.locations import ROOT

FOLDER = ROOT / "resources/published"


@dataclass(frozen=True)
class Published:
    rows: list[Json]  # in the form of our own
    scale: str
    doubt: str = ""


def published_values(target: str, metric: str = "bleu") -> dict[tuple, float]:
    """By the values of the key columns."""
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
            | {"seed": 0, "value": float(row["value"])}
            for row in csv.DictReader(file)
        ]
    return Published(rows, **notes)
