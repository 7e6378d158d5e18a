"""Tables as CSV, Markdown and LaTeX. Users' text stays text in each."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from goodlearner.core.files import Json
from goodlearner.report.pivot import Grid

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
    "×": r"$\times$",
    '"': r"\texttt{\char34}",
}


COLUMN_LETTERS = 72  # a wider table would be too small in one column, and takes both


def csv_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.8g}"
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@")):
        return f"'{value}"  # or a spreadsheet would take it for a formula
    return str(value)


def write_csv(path: Path, rows: Sequence[Json], columns: Sequence[str] = ()) -> None:
    """Write some rows. Their `columns` are by default the keys of the first."""
    columns = columns or list(rows[0])
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([csv_cell(row[column]) for column in columns] for row in rows)


def is_numeric(grid: Grid, column: int) -> bool:
    return all(re.fullmatch(r"[-–\d,. ±†\[\]]+", line[column]) for line in grid[1:])


def aligned(grid: Grid) -> str:
    """Return a Markdown table of the cells as they are, without escaping them."""
    cells = list(grid)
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
    return "".join(f"| {line} |\n" for line in lines)


def escaped(text: str) -> str:
    """Return a text that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", text)


def markdown(grid: Grid, caption: str, notes: Sequence[str] = ()) -> str:
    table = aligned([[escaped(cell) for cell in line] for line in grid])
    return f"{escaped(caption)}\n\n{table}" + "".join(f"\n{escaped(note)}\n" for note in notes)


def tex(text: str) -> str:
    return text.translate(str.maketrans(LATEX))


def latex(grid: Grid, caption: str, name: str = "", style: str = "default", notes: Sequence[str] = ()) -> str:
    """Return a LaTeX table.

    It needs booktabs, and in a paper's style also graphicx, to shrink a wide table.
    """
    wide = [any(len(line[at]) > 45 for line in grid) for at in range(len(grid[0]))]
    paragraph = f"p{{{0.7 / max(1, sum(wide)):.2f}\\linewidth}}"
    columns = "".join(
        paragraph if wide[at] else "r" if is_numeric(grid, at) else "l" for at in range(len(wide))
    )
    cells = [
        [
            re.sub(r"(?<![\w.])-(?=\d)", "$-$", tex(cell)) if is_numeric([[cell], [cell]], 0) else tex(cell)
            for cell in line
        ]
        for line in grid
    ]
    header, *body = (" & ".join(line) + r" \\" for line in cells)
    lines = [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        header,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    if style != "default":
        lines = [
            r"\small",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *lines[:-1],
            lines[-1] + "}",
        ]
    letters = sum(max(len(line[at]) for line in grid) + 2 for at in range(len(wide)))
    kind = "table*" if style == "acl-wide" or (style == "acl" and letters > COLUMN_LETTERS) else "table"
    label = [rf"\label{{tab:{name}}}"] if name else []
    ending = [rf"\caption{{{tex(caption)}}}", *label, rf"\end{{{kind}}}"]
    lines += [rf"\par{{\footnotesize\raggedright {tex(note.replace('`', ''))}\par}}" for note in notes]
    return "\n".join([rf"\begin{{{kind}}}", r"\centering", *lines, *ending]) + "\n"
