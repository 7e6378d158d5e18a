"""Draws long-form rows as a grid of panels."""

import io
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from goodlearner.core.files import Json
from goodlearner.report import style
from goodlearner.report.distributions import draw_boxes, draw_heatmaps, draw_histograms
from goodlearner.report.lines import draw_lines, draw_points, draw_trade_offs, spread_in_words
from goodlearner.report.presentation import PLAIN, Presentation
from goodlearner.report.published import beside_the_thesis
from goodlearner.report.views import Boxes, Heatmaps, Histograms, Lines, Panels, Points, TradeOffs, View

PAINTERS: dict[type, Any] = {
    TradeOffs: draw_trade_offs,
    Points: draw_points,
    Lines: draw_lines,
    Boxes: draw_boxes,
    Histograms: draw_histograms,
    Heatmaps: draw_heatmaps,
}


def add_notes(figure: Figure, notes: Sequence[str]) -> Bbox | None:
    """Write notes under a figure, which keeps its size, and return the extent of both."""
    if not notes:
        return None
    width, height = figure.get_size_inches()
    lines = [line for note in notes for line in textwrap.wrap(note.replace("`", ""), int(17 * width))]
    figure.text(0.01, 0, "\n".join(lines), va="top", fontsize=7, color="dimgrey", parse_math=False)
    return Bbox.from_extents(0, -0.125 * len(lines) - 0.05, width, height)


def draw(
    rows: list[Json],
    view: View,
    caption: str,
    stem: Path,
    look: Presentation = PLAIN,
    notes: Sequence[str] = (),
    with_pdf: bool = True,
    thesis: Sequence[Json] = (),
) -> None:
    """Write `stem`.png, and perhaps `stem`.pdf. The `thesis`'s rows get panels beside ours if they fit."""
    assert isinstance(view, Panels)
    rows, view = beside_the_thesis(rows, thesis, view)
    if view.reshaped:
        rows = view.reshaped(rows)
    points: dict[tuple, Json] = {}
    for row in look.ordered(rows):
        keys = {key: value for key, value in row.items() if key not in ("metric", "value")}
        points.setdefault(tuple(keys.values()), keys)[row["metric"]] = row["value"]
    with (
        mpl.rc_context(style.PRINT_SETTINGS if look.is_for_print else style.SETTINGS),
        np.errstate(all="ignore"),
    ):
        figure, paint = Figure(), next(each for kind, each in PAINTERS.items() if isinstance(view, kind))
        frame = pd.DataFrame(points.values())
        paint(figure, frame, view, look)
        if caption and not look.is_for_print:
            figure.suptitle(
                textwrap.fill(caption, int(13 * figure.get_figwidth())), x=0.01, ha="left", fontsize=10
            )
        spread = "" if look.is_for_print else spread_in_words(frame, view)  # a paper says so in its caption
        extent = add_notes(figure, [*filter(None, [spread]), *notes])
        if with_pdf:
            figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None}, bbox_inches=extent)
        figure.savefig(f"{stem}.png", bbox_inches=extent)


def warm_up() -> None:
    """Load matplotlib's fonts and back ends."""
    with mpl.rc_context(style.SETTINGS):
        figure = Figure((2, 2))
        figure.subplots().plot([0, 1])
        for kind in ("pdf", "png"):
            figure.savefig(io.BytesIO(), format=kind)
