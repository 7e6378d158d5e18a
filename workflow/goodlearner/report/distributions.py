"""Paints the views of a distribution: boxes, histograms and heatmaps."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from goodlearner.report import style
from goodlearner.report.intervals import HIGHEST
from goodlearner.report.layout import Canvas
from goodlearner.report.presentation import PLAIN, Presentation
from goodlearner.report.views import Boxes, Heatmaps, Histograms


def draw_boxes(figure: Figure, frame: pd.DataFrame, view: Boxes, look: Presentation = PLAIN) -> None:
    for axes, panel, _ in Canvas(figure, view, look).panels(frame, [view.y]):
        boxes = panel.groupby(view.x)[list(view.metrics)].mean()
        parts = ("whislo", "q1", "med", "q3", "whishi")
        statistics = [dict(zip(parts, box, strict=True), label=str(x)) for x, box in boxes.iterrows()]
        fill = {"facecolor": style.PALETTE[4]}
        axes.bxp(
            statistics, showfliers=False, patch_artist=True, boxprops=fill, medianprops={"color": "black"}
        )


def draw_histograms(
    figure: Figure, frame: pd.DataFrame, view: Histograms, look: Presentation = PLAIN
) -> None:
    first_seed = frame[frame.seed == frame.seed.iloc[0]]
    for axes, panel, metric in Canvas(figure, view, look).panels(first_seed, view.metrics):
        edges = [*(panel[view.x] - 0.5), panel[view.x].max() + 0.5]
        axes.stairs(panel[metric], edges, fill=True, color=style.PALETTE[4])
        axes.vlines(np.add(view.edges, 0.5), 0, 1, "black", ":", transform=axes.get_xaxis_transform())
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        axes.grid(False)


def draw_heatmaps(figure: Figure, frame: pd.DataFrame, view: Heatmaps, look: Presentation = PLAIN) -> None:
    """Draw the first seed, because modules do not correspond between seeds.

    The colours span all that the metric can be, since a narrower scale would make any difference look large.
    """
    frame, canvas = frame[frame.seed == frame.seed.iloc[0]], Canvas(figure, view, look)
    for axes, panel, metric in list(canvas.panels(frame, view.metrics, is_wide=True)):
        lines = {
            " ".join(map(look.value, view.y, key)): sorted(line[metric])
            for key, line in panel.groupby(list(view.y), sort=False)
        }
        cells = pd.DataFrame(lines.values()).to_numpy(float)
        image = axes.imshow(cells, aspect="auto", vmin=0, vmax=HIGHEST.get(metric, frame[metric].max()))
        axes.set_yticks(range(len(lines)), list(lines))
        axes.set_xticks(range(cells.shape[1]), [str(place + 1) for place in range(cells.shape[1])])
        axes.set_ylabel("")
        axes.grid(False)
        if (place := axes.get_subplotspec()) and place.is_last_col():
            figure.colorbar(image, ax=axes, label=canvas.fitted(canvas.name(metric), 1))
    rows = place.get_gridspec().nrows if place else 1
    figure.set_figheight(
        max(figure.get_figheight(), rows * ((0.11 if look.is_for_print else 0.16) * len(lines) + 0.6))
    )
