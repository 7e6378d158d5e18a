"""Chooses the scales, the ticks and the reference lines of a panel."""

import math
import re

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, Locator, LogLocator, MaxNLocator, NullFormatter

from goodlearner.report import style
from goodlearner.report.views import Lines

PLAIN_NUMBERS = FuncFormatter(lambda value, _: f"{value:g}")
ROUND = re.compile(r"^(\d)((?:,?0){3,})$")
DECADE = re.compile(r"[0.]*1?[0,]*")  # a power of ten, or zero
ENOUGH_DECADES = 5  # to read an axis by them alone


def tick_labels(xs: list[float], room: float) -> list[str]:
    """Return the labels of the x axis. A grid of many decades is labelled only at those.

    Where `room` letters would not hold the labels, round numbers are shortened, and then some are left out.
    """
    labels = {x: f"{x:,.10g}" for x in xs}
    if len(decades := {x: each for x, each in labels.items() if DECADE.fullmatch(each)}) >= ENOUGH_DECADES:
        labels = decades
    texts = list(labels.values())
    if max(map(len, texts), default=0) * len(texts) > room or max(xs, default=0) >= 10**6:
        texts = [ROUND.sub(lambda found: f"{found[1]}e{found[2].count('0')}", each) for each in texts]
    every = max(1, math.ceil(max(map(len, texts), default=0) * len(texts) / room))
    shown = dict(list(zip(labels, texts, strict=True))[::every])
    return [shown.get(x, "") for x in xs]


def log_ticks(lowest: float, highest: float) -> Locator:
    if highest < 5 * lowest:  # such a range may hold only one of 1, 2 and 5
        return MaxNLocator(8, steps=[1, 2, 5, 10])
    return LogLocator(subs=(1, 2, 5) if highest < 200 * lowest else (1,))


def scale_axes(axes: Axes, view: Lines, metric: str, panel: pd.DataFrame, room: float = 55) -> None:
    if panel.empty:
        return
    xs = sorted(panel[view.x].unique())
    if view.log_x and 0 in xs and len(xs) > 1:
        axes.set_xscale("symlog", linthresh=xs[1], linscale=0.8)
    elif view.log_x:
        axes.set_xscale("log")
    if len(xs) <= 11 and not view.x_metric:
        axes.set_xticks(xs, tick_labels(xs, room))
        axes.set_xticks([], minor=True)
    elif not view.log_x:
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if metric in style.LOGARITHMIC and (panel[metric] > 0).any():
        axes.set_yscale("log")
        shown = [panel[metric].min(), panel[metric].max(), *view.limits.get(metric, ())]
        axes.yaxis.set_major_locator(log_ticks(min(shown), max(shown)))
        axes.yaxis.set_major_formatter(PLAIN_NUMBERS)
        axes.yaxis.set_minor_formatter(NullFormatter())
    if metric in style.RANGES:
        axes.set_ylim(*style.RANGES[metric])
    if metric in style.FROM_ZERO:
        axes.update_datalim([(xs[0], 0)])
        axes.autoscale_view()
    for limit in view.limits.get(metric, ()):
        axes.axhline(limit, color=style.LIMIT_COLOUR, linestyle="--", linewidth=1)
        axes.update_datalim([(xs[0], limit)])
        axes.autoscale_view()
    if metric in style.REFERENCE_LINES:
        axes.axhline(style.REFERENCE_LINES[metric], color="grey", linestyle=":", linewidth=1, zorder=1)
