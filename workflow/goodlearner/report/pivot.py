"""Lays long-form rows out as a grid of text, with the seeds summarised."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import mean, stdev

from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import HIGH, LOW
from goodlearner.report.labels import is_count, number
from goodlearner.report.presentation import PLAIN, Presentation
from goodlearner.report.views import Examples, Table

Grid = list[list[str]]  # the header first
Heading = tuple[str, ...]
SIGNIFICANCE = 0.05  # under every seed


def summarised(rows: list[Json], ends: Sequence[list[Json]] = ()) -> str:
    """Return a cell: the mean with its interval's `ends` or its standard deviation, or the first
    seed's text.
    """
    values = [row["value"] for row in rows]
    if not values or isinstance(values[0], str):
        return values[0] if values else "–"
    if (metric := rows[0]["metric"]) == "strength":  # each seed chooses its own from a grid
        return " or ".join(number(value, metric) for value in sorted(set(values)))
    can_vary = len(set(values) if is_count(metric) else values) > 1  # a corpus's size has no luck in it
    spread = f" ± {number(stdev(values), metric)}" if can_vary else ""
    if ends and all(ends):
        spread = " [{}, {}]".format(*(number(mean(row["value"] for row in end), metric) for end in ends))
    return number(mean(values), metric) + spread


def heading(row: Json, keys: tuple[str, ...], view: Table, look: Presentation = PLAIN) -> Heading:
    def words(key: str) -> str:
        if key in ("metric", "text"):
            return view.names.get(look.name(row[key]), look.name(row[key]))
        own, is_swept = look.value(key, row[key]), "." in key
        return own if is_swept else view.names.get(own, own)

    return tuple(map(words, keys))


def placed(
    rows: list[Json], view: Table, look: Presentation = PLAIN
) -> dict[tuple[Heading, Heading], list[Json]]:
    cells = defaultdict(list)
    for row in rows:
        cells[heading(row, view.rows, view, look), heading(row, view.columns, view, look)].append(row)
    return cells


def by_seed(rows: list[Json], view: Table, line: Heading, look: Presentation = PLAIN) -> str:
    """Return each seed's value of the view's metric `beside`, for one line of the table."""
    found = (
        row for row in rows if row["metric"] == view.beside and heading(row, view.rows, view, look) == line
    )
    return ", ".join({row["seed"]: f"{row['value']:g}" for row in found}.values()) or "–"


def pivot(rows: list[Json], view: Table | Examples, look: Presentation = PLAIN) -> Grid:
    keys, rows = tuple(key for key in rows[0] if key not in ("seed", "metric", "value")), look.ordered(rows)
    if isinstance(view, Examples):
        rows = [row | {"text": "text"} for row in rows if row["seed"] == rows[0]["seed"]]
        view = Table((*keys, "metric"), ("text",)) if view.stacked else Table(keys, ("metric",))
    view = replace(view, rows=view.rows or keys)
    ends = [
        placed(
            [
                row | {"metric": row["metric"].removesuffix(end)}
                for row in rows
                if row["metric"].endswith(end)
            ],
            view,
            look,
        )
        for end in ((LOW, HIGH) if view.shows_intervals else ())
    ]
    rows = [row for row in rows if not row["metric"].endswith((LOW, HIGH))]
    cells = placed([row for row in rows if view.metrics is None or row["metric"] in view.metrics], view, look)
    tests = placed(
        [row | {"metric": "bleu"} for row in rows if row["metric"] == "p_value" and not ends], view, look
    )
    marked = {place for place, each in tests.items() if all(row["value"] < SIGNIFICANCE for row in each)}
    lines, columns = (list(dict.fromkeys(place[axis] for place in cells)) for axis in (0, 1))
    beside = [view.beside] if view.beside else []
    header = ["" if key == "metric" else look.name(key) for key in [*view.rows, *beside]]
    grid = [header + [" ".join(column).strip() for column in columns]]
    for line in lines:
        places = ((line, column) for column in columns)
        values = [
            summarised(cells[place], [end[place] for end in ends]) + ("†" if place in marked else "")
            for place in places
        ]
        grid.append([*line, *(by_seed(rows, view, line, look) for _ in beside), *values])
    return grid
