"""Tables as CSV, Markdown and LaTeX. Users' text stays text in each."""

import csv
import re
from collections import defaultdict
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from goodlearner.files import Json
from goodlearner.report.labels import label, number
from goodlearner.report.views import Examples, Table

Grid = list[list[str]]  # the header first
SIGNIFICANCE = 0.05  # under every seed
LATEX = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "†": r"$^\dagger$",
    "±": r"$\pm$",
    "→": r"$\rightarrow$",
    "⇒": r"$\Rightarrow$",
    "λ": r"$\lambda$",
}


def csv_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.8g}"
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@")):
        return f"'{value}"  # or a spreadsheet would take it for a formula
    return str(value)


def write_csv(path: Path, rows: list[Json]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(rows[0])
        writer.writerows([csv_cell(row[column]) for column in rows[0]] for row in rows)


def summarised(values: list[Any], metric: str) -> str:
    """Over seeds: the mean and the standard deviation of numbers, or the first seed's text."""
    if not values:
        return "–"
    if isinstance(values[0], str):
        return values[0]
    spread = f" ± {number(stdev(values), metric)}" if len(values) > 1 else ""
    return number(mean(values), metric) + spread


def pivot(rows: list[Json], view: Table | Examples) -> Grid:
    if isinstance(view, Examples):
        keys = tuple(key for key in rows[0] if key not in ("seed", "metric", "value"))
        rows = [row | {"text": "text"} for row in rows if row["seed"] == rows[0]["seed"]]
        view = Table((*keys, "metric"), ("text",)) if view.stacked else Table(keys, ("metric",))
    fuller = view.names

    def names(row: Json, keys: tuple[str, ...]) -> tuple[str, ...]:
        values = (label(row[key]) if key in ("metric", "text") else str(row[key]) for key in keys)
        return tuple(fuller.get(value, value) for value in values)

    cells, metrics, p_values = defaultdict(list), {}, defaultdict(list)
    beside: dict[tuple[str, ...], dict[int, str]] = defaultdict(dict)  # by line and seed
    for row in rows:
        if row["metric"] == "p_value":  # of the BLEU beside it
            as_bleu = row | {"metric": "bleu"}
            p_values[names(as_bleu, view.rows), names(as_bleu, view.columns)].append(row["value"])
        if row["metric"] == view.beside:
            beside[names(row, view.rows)][row["seed"]] = f"{row['value']:g}"
        elif view.metrics is None or row["metric"] in view.metrics:
            place = names(row, view.rows), names(row, view.columns)
            cells[place].append(row["value"])
            metrics[place] = row["metric"]
    lines, columns = (list(dict.fromkeys(place[axis] for place in cells)) for axis in (0, 1))
    if view.beside:
        columns.insert(0, (label(view.beside),))
        cells.update({(line, columns[0]): [", ".join(values.values())] for line, values in beside.items()})
    header = [
        *("" if key == "metric" else label(key) for key in view.rows),
        *(" ".join(each).strip() for each in columns),
    ]

    def cell(place: tuple[tuple[str, ...], tuple[str, ...]]) -> str:
        is_significant = max(p_values[place], default=1) < SIGNIFICANCE
        return summarised(cells[place], metrics.get(place, "")) + "†" * is_significant

    return [header] + [[*line, *(cell((line, column)) for column in columns)] for line in lines]


def is_numeric(grid: Grid, column: int) -> bool:
    return all(re.fullmatch(r"[-–\d,. ±†]+", line[column]) for line in grid[1:])


def markdown(grid: Grid, caption: str) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", text)

    cells = [[escaped(cell) for cell in line] for line in grid]
    columns = [
        (max(3, *(len(line[at]) for line in cells)), is_numeric(grid, at)) for at in range(len(grid[0]))
    ]
    cells.insert(1, ["-" * (width - 1) + (":" if right else "-") for width, right in columns])
    lines = (
        " | ".join(
            f"{cell:{'>' if right else '<'}{width}}"
            for cell, (width, right) in zip(line, columns, strict=True)
        )
        for line in cells
    )
    return f"{escaped(caption)}\n\n" + "".join(f"| {line} |\n" for line in lines)


def latex(grid: Grid, caption: str) -> str:
    """Needs the booktabs package."""
    table = str.maketrans(LATEX)
    wide = [any(len(line[at]) > 45 for line in grid) for at in range(len(grid[0]))]
    paragraph = f"p{{{0.7 / max(1, sum(wide)):.2f}\\linewidth}}"
    columns = "".join(
        paragraph if wide[at] else "r" if is_numeric(grid, at) else "l" for at in range(len(wide))
    )
    header, *body = (" & ".join(cell.translate(table) for cell in line) + r" \\" for line in grid)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        header,
        r"\midrule",
    ]
    lines += [
        *body,
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{caption.translate(table)}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
