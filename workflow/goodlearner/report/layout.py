"""A figure's panels and its legend, on a screen or at the width of a paper's column."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from goodlearner.report import style
from goodlearner.report.presentation import PLAIN, Presentation
from goodlearner.report.views import Panels

LETTERS_AN_INCH = 20  # in print
SELF_EVIDENT = (
    "setting",
    "normalization",
    "penalty",
    "task",
    "origin",
)  # keys whose values need no name before them


def values_of(frame: pd.DataFrame, key: str | None) -> list[Any]:
    return list(frame[key].unique()) if key else [None]


@dataclass
class Canvas:
    figure: Figure
    view: Panels
    look: Presentation = PLAIN
    panel_inches: tuple[float, float] = style.PANEL_INCHES

    def name(self, key: str) -> str:
        return self.look.name(key, self.view.labels)

    def fitted(self, text: str, side: int) -> str:
        """Break a text into lines that are no longer than a panel's width (`side` 0) or height (1)."""
        letters = int(LETTERS_AN_INCH * (self.panel_inches[side] - 0.25))
        return textwrap.fill(" ".join(text.split()), letters) if self.look.is_for_print else text

    def title(self, chosen: dict[str, Any]) -> str:
        parts = [
            ("" if key in SELF_EVIDENT else f"{self.name(key)}: ") + self.look.value(key, each)
            for key, each in chosen.items()
        ]
        return (
            "\n".join(self.fitted(part, 0) for part in parts) if self.look.is_for_print else ", ".join(parts)
        )

    def size(self, cells: int, across: int, is_wide: bool) -> tuple[int, int]:
        """Set the figure's size, and return its numbers of rows and columns."""
        if not self.look.is_for_print:
            down, (width, height) = math.ceil(cells / across), self.panel_inches
            self.figure.set_size_inches(max(4.8, width * across) + 1.3, height * down + 0.5)
            return down, across
        width, most = style.PRINT_INCHES[self.look.style], style.PRINT_PANELS[self.look.style]
        across = min(across, max(1, most // 2) if is_wide else most)
        down = math.ceil(cells / across)
        height = min(max(1.45, min(1.9, 0.75 * width / across)), (style.TALLEST_INCHES - 1) / down)
        self.panel_inches = width / across, height
        self.figure.set_size_inches(width, height * down)
        return down, across

    def panels(
        self, frame: pd.DataFrame, metrics: Sequence[str], is_wide: bool = False
    ) -> Iterator[tuple[Axes, pd.DataFrame, str]]:
        view = self.view
        sideways = [*filter(None, [view.columns]), *view.facets]
        rows, columns = (
            list(product(metrics, values_of(frame, view.rows))),
            list(product(*(values_of(frame, key) for key in sideways))),
        )
        cells = []
        for (metric, row), column in product(rows, columns):
            chosen = ({view.rows: row} if view.rows else {}) | dict(zip(sideways, column, strict=True))
            panel = frame[(frame[list(chosen)] == pd.Series(chosen, dtype=object)).all(axis=1)]
            if (
                metric == getattr(view, "y", None)
                or (metric in panel and panel[metric].notna().any())
                or not view.wrap
            ):
                cells.append((chosen, panel, metric))
        wanted = min(view.wrap or (2 if not sideways and len(rows) == 2 else len(columns)), len(cells))
        down, across = self.size(len(cells), wanted, is_wide)
        shares_y = bool(sideways and not view.wrap and across == wanted)
        grid = self.figure.subplots(down, across, squeeze=False, sharey="row" if shares_y else False)
        for unused in grid.flat[len(cells) :]:
            unused.remove()
        for place, (axes, (chosen, panel, metric)) in enumerate(zip(grid.flat, cells, strict=False)):
            is_lowest = place // across == down - 1 or not self.look.is_for_print
            tight: Any = {"linespacing": 1.0} if self.look.is_for_print else {}
            axes.set_title(self.title(chosen), **tight)
            axes.set_xlabel(self.fitted(self.name(view.x), 0) if is_lowest else "", **tight)
            axes.set_ylabel("" if shares_y and place % across else self.fitted(self.name(metric), 1), **tight)
            yield axes, panel, metric

    def add_legend(self, entries: list[tuple[Line2D, str]], title: str) -> None:
        """Add the legend.

        In print it stands under the panels, in as many columns as fit, and the figure grows by it.
        """
        handles, names = zip(*entries, strict=True)
        if not self.look.is_for_print:
            self.figure.legend(handles, names, title=title, loc="outside right center", alignment="left")
            return
        width = self.figure.get_figwidth()
        names = tuple(textwrap.fill(name, int(LETTERS_AN_INCH * (width - 0.6))) for name in names)
        for rows in range(1, len(names) + 1):
            legend = self.figure.legend(
                handles, names, title=title, loc="outside lower center", ncols=math.ceil(len(names) / rows)
            )
            extent = legend.get_window_extent().transformed(self.figure.dpi_scale_trans.inverted())
            if extent.width <= width or rows == len(names):
                self.figure.set_figheight(self.figure.get_figheight() + extent.height)
                return
            legend.remove()
