"""Lays long-form rows out as a grid of text, with the seeds summarised."""

from collections import defaultdict
from statistics import mean, stdev

from goodlearner.files import Json
from goodlearner.metrics.bootstrap import HIGH, LOW
from goodlearner.report.labels import label, number
from goodlearner.report.views import Examples, Table

Grid = list[list[str]]  # the header first
Heading = tuple[str, ...]
SIGNIFICANCE = 0.05  # under every seed


def summarised(rows: list[Json]) -> str:
    """The mean and the standard deviation of numbers, or the first seed's text."""
    values = [row["value"] for row in rows]
    if not values or isinstance(values[0], str):
        return values[0] if values else "–"
    spread = f" ± {number(stdev(values), rows[0]['metric'])}" if len(values) > 1 else ""
    return number(mean(values), rows[0]["metric"]) + spread


def heading(row: Json, keys: tuple[str, ...], view: Table) -> Heading:
    names = (label(row[key]) if key in ("metric", "text") else str(row[key]) for key in keys)
    return tuple(view.names.get(name, name) for name in names)


def placed(rows: list[Json], view: Table) -> dict[tuple[Heading, Heading], list[Json]]:
    cells = defaultdict(list)
    for row in rows:
        cells[heading(row, view.rows, view), heading(row, view.columns, view)].append(row)
    return cells


def by_seed(rows: list[Json], view: Table, line: Heading) -> str:
    """A line's value of the metric `beside`, for each seed."""
    found = (row for row in rows if row["metric"] == view.beside and heading(row, view.rows, view) == line)
    return ", ".join({row["seed"]: f"{row['value']:g}" for row in found}.values()) or "–"


def pivot(rows: list[Json], view: Table | Examples) -> Grid:
    if isinstance(view, Examples):
        keys = tuple(key for key in rows[0] if key not in ("seed", "metric", "value"))
        rows = [row | {"text": "text"} for row in rows if row["seed"] == rows[0]["seed"]]
        view = Table((*keys, "metric"), ("text",)) if view.stacked else Table(keys, ("metric",))
    rows = [row for row in rows if not row["metric"].endswith((LOW, HIGH))]
    cells = placed([row for row in rows if view.metrics is None or row["metric"] in view.metrics], view)
    tests = placed([row | {"metric": "bleu"} for row in rows if row["metric"] == "p_value"], view)
    marked = {place for place, each in tests.items() if all(row["value"] < SIGNIFICANCE for row in each)}
    lines, columns = (list(dict.fromkeys(place[axis] for place in cells)) for axis in (0, 1))

    beside = [view.beside] if view.beside else []
    header = ["" if key == "metric" else label(key) for key in [*view.rows, *beside]]
    grid = [header + [" ".join(column).strip() for column in columns]]
    for line in lines:
        values = [summarised(cells[line, column]) + "†" * ((line, column) in marked) for column in columns]
        grid.append([*line, *(by_seed(rows, view, line) for _ in beside), *values])
    return grid
