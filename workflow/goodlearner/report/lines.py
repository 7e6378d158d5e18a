"""Paints the views that compare systems: lines, points and trade-offs, with their intervals."""

import textwrap
from itertools import product

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from goodlearner.core.descriptions.models import UNSTABLE
from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import HIGH, LOW
from goodlearner.report import style
from goodlearner.report.axes import scale_axes, tick_labels
from goodlearner.report.intervals import possible_range
from goodlearner.report.labels import label
from goodlearner.report.layout import Canvas, values_of
from goodlearner.report.presentation import PLAIN, Presentation
from goodlearner.report.published import THESIS_SEED
from goodlearner.report.views import Lines, Panels, Points, TradeOffs

FEW_POINTS = 3  # in a line; up to this many get bars in place of a band


def looks_of(systems: list[str], view: Lines, for_print: bool = False) -> dict[str, Json]:
    """Return each system's colour, marker and dashes.

    In print, the last two tell lines apart without colour.
    """
    looks: dict[str, Json] = {}
    unplaced, taken = iter(range(max(view.colours.values(), default=-1) + 1, 10**6)), set()
    for system in systems:
        if system in style.REFERENCE_SYSTEMS and system not in view.colours:
            looks[system] = {"color": "black", "marker": "*" if system == "joint" else "x", "zorder": 3}
            continue
        place = view.colours[system] if system in view.colours else next(unplaced)
        shade = place % len(style.PALETTE)
        look: Json = {"color": style.PALETTE[shade], "marker": style.MARKERS[shade]}
        if for_print and not view.dashes:
            look["linestyle"] = style.DASHES[place % len(style.DASHES)]
        if shade in taken:  # such as a control, beside what it controls for
            look |= {
                "markerfacecolor": "white",
                "linestyle": ":" if look.get("linestyle") == style.DASHES[1] else "--",
            }
        looks[system] = look
        taken.add(shade)
    sparse = {"markevery": 0.15} if for_print else {"marker": ""}
    plainer = ({} if view.markers else sparse) | ({} if view.joined else {"linestyle": ""})
    return {system: look | plainer for system, look in looks.items()}


class Plot:
    """The lines of a view, with one look for each system."""

    def __init__(self, figure: Figure, frame: pd.DataFrame, view: Lines, look: Presentation) -> None:
        self.canvas, self.view, hues = Canvas(figure, view, look), view, frame[list(view.hue)].astype(str)
        self.frame = frame.assign(system=hues.agg(", ".join, axis=1))
        self.looks = looks_of(values_of(self.frame, "system"), view, look.is_for_print)
        words = {
            ", ".join(values): ", ".join(map(look.value, view.hue, values))
            for values in hues.itertuples(index=False)
        }
        self.entries = [(Line2D([], [], **each), words[system]) for system, each in self.looks.items()]

    def add_legend(self) -> None:
        self.canvas.add_legend(self.entries, ", ".join(map(self.canvas.name, self.view.hue)))


def has_interval(frame: pd.DataFrame, metric: str) -> bool:
    return metric + LOW in frame and bool(frame[metric + LOW].notna().any())


def draw_line(axes: Axes, line: pd.DataFrame, view: Lines, metric: str, look: Json, has_bars: bool) -> None:
    """Draw the mean over seeds, with its interval or, without one, the standard deviation."""
    if view.x_metric:  # each seed has its own x values
        for _, run in line.groupby("seed"):
            axes.plot(run[view.x], run[metric], **look)
        return
    points = line.groupby(view.x)[metric].agg(["mean", "std"])
    axes.plot(points.index, points["mean"], **look)
    if has_interval(line, metric):
        low, high = (line.groupby(view.x)[metric + end].mean() for end in (LOW, HIGH))
    else:
        low, high = points["mean"] - points["std"], points["mean"] + points["std"]
        if (line[metric] >= 0).all():
            low, high = (end.clip(*possible_range(metric)) for end in (low, high))
    if metric in style.LOGARITHMIC:
        low = low.clip(lower=points["mean"] / 4)
    if low.isna().all():
        return
    if has_bars or len(points) == 1:
        axes.vlines(points.index, low, high, color=look["color"], alpha=0.6, linewidth=1.2)
    else:
        axes.fill_between(points.index, low, high, color=look["color"], alpha=0.15, linewidth=0)


def side_by_side(lines: list[pd.DataFrame], x: str, room: float) -> list[pd.DataFrame]:
    """Shift the lines apart over `room` units of x, so that their points and bars do not hide each other."""
    shifts = room * (np.arange(len(lines)) - (len(lines) - 1) / 2) / len(lines)
    return [line.assign(**{x: line[x] + shift}) for line, shift in zip(lines, shifts, strict=True)]


def spread_in_words(frame: pd.DataFrame, view: Panels) -> str:
    """Say what the lines and their bands or bars show."""
    if not isinstance(view, Lines):
        return ""
    seeds = frame[frame.seed != THESIS_SEED].seed.nunique() if "seed" in frame else 0
    if view.x_metric:
        return f"Each of the {seeds} seeds is drawn apart." if seeds > 1 else ""
    shown = [metric for metric in view.metrics if metric in frame]
    covered = "the test sample" if seeds <= 1 else "training and the test sample"
    kinds = {
        f"95% intervals, over the luck of {covered}": [each for each in shown if has_interval(frame, each)],
        "one standard deviation over the seeds": [
            each for each in shown if seeds > 1 and not has_interval(frame, each)
        ],
    }
    if all(kinds.values()):
        spreads = [f"{words} ({', '.join(map(label, metrics))})" for words, metrics in kinds.items()]
    else:
        spreads = [words for words, metrics in kinds.items() if metrics]
    mean = f"Points are means of {seeds} seeds. " if seeds > 1 else "One seed. " if seeds else ""
    return mean + f"Bands and bars show {', or '.join(spreads)}." if spreads else ""


def mark_unstable(axes: Axes, panel: pd.DataFrame, plot: Plot) -> pd.Series:
    """Mark the unstable points with crosses, and return which rows they are. One unstable seed is enough."""
    if UNSTABLE not in panel:
        return pd.Series(False, panel.index)
    unstable = panel.groupby(["system", plot.view.x])[UNSTABLE].transform("max").notna()
    for row, (system, look) in enumerate(plot.looks.items()):
        xs = panel[unstable & (panel.system == system)][plot.view.x].unique()
        heights = np.full(len(xs), 0.41 + 0.06 * row)
        axes.plot(xs, heights, "x", color=look["color"], transform=axes.get_xaxis_transform())
    return unstable


def draw_lines(figure: Figure, frame: pd.DataFrame, view: Lines, look: Presentation = PLAIN) -> None:
    bounds = sorted(frame[view.x].unique()) if view.evenly else []
    if len(bounds) > 1:
        frame = frame.assign(**{view.x: frame[view.x].map(bounds.index)})
    plot = Plot(figure, frame, view, look)
    xs = sorted(frame[view.x].unique())
    has_bars = len(xs) <= FEW_POINTS and not view.x_metric
    dashes = dict(zip(values_of(frame, view.dashes), style.VARIANTS, strict=False))
    for axes, panel, metric in plot.canvas.panels(plot.frame, view.metrics):
        unstable = mark_unstable(axes, panel, plot)
        shown, lines, looks = panel[~unstable].dropna(subset=metric), [], []
        if shown.empty and not unstable.any():  # such as a metric that the thesis does not give
            axes.set_visible(False)
            continue
        for system, variant in product(plot.looks, dashes):
            line = shown[(shown.system == system) & (shown[view.dashes] == variant if view.dashes else True)]
            if len(line):
                lines.append(line)
                looks.append(dashes[variant] | plot.looks[system])
        if has_bars and len(xs) == 1:
            lines = side_by_side(lines, view.x, (xs[0] or 1) / 2)
            axes.set_xmargin(0.5)
        elif has_bars and not view.log_x:
            lines = side_by_side(lines, view.x, min(np.diff(xs)) / 4)
        for line, own in zip(lines, looks, strict=True):
            draw_line(axes, line, view, metric, own, has_bars)
        room = 14 * plot.canvas.panel_inches[0]
        scale_axes(axes, view, metric, pd.concat([shown, panel[unstable]]), room)
        if len(bounds) > 1:
            axes.set_xticks(range(len(bounds)), tick_labels(bounds, room))
        if metric in style.RANGES and frame[metric].max() < style.RANGES[metric][1] * style.FLOOR:
            axes.set_ylim(*(style.FLOOR * end for end in style.RANGES[metric]))
    for variant, own in dashes.items() if view.dashes else ():
        words = f"{plot.canvas.name(str(view.dashes))}: {look.value(str(view.dashes), variant)}"
        plot.entries.append((Line2D([], [], color="grey", marker="o", **own), words))
    if UNSTABLE in frame:
        plot.entries.append((Line2D([], [], color="grey", marker="x", linestyle=""), "unstable: no score"))
    plot.add_legend()


def draw_points(figure: Figure, frame: pd.DataFrame, view: Points, look: Presentation = PLAIN) -> None:
    names = values_of(frame, view.x)
    plot = Plot(figure, frame.assign(**{view.x: frame[view.x].map(names.index)}), view, look)
    for axes, panel, metric in plot.canvas.panels(plot.frame, view.metrics):
        lines = [panel[panel.system == system].dropna(subset=metric) for system in plot.looks]
        for line, own in zip(side_by_side(lines, view.x, 0.5), plot.looks.values(), strict=True):
            if len(line):
                draw_line(axes, line, view, metric, own, has_bars=True)
        axes.set_xticks(range(len(names)), [textwrap.fill(look.value(view.x, each), 12) for each in names])
        axes.set_xlim(-0.5, len(names) - 0.5)
        axes.update_datalim([(0, 0), (0, 100 if metric.endswith("accuracy") else 0)])
        axes.autoscale_view(scalex=False)
    plot.add_legend()


def draw_trade_offs(figure: Figure, frame: pd.DataFrame, view: TradeOffs, look: Presentation = PLAIN) -> None:
    plot = Plot(figure, frame, view, look)
    for axes, panel, metric in plot.canvas.panels(plot.frame, view.metrics):
        for system, line in panel.groupby("system", sort=False):
            points = line.pivot_table([metric, metric + LOW, metric + HIGH], view.along, view.x)
            own, (value, low, high) = (
                plot.looks[str(system)],
                (points[metric + end] for end in ("", LOW, HIGH)),
            )
            size = mpl.rcParams["lines.markersize"] * (2 if system in style.REFERENCE_SYSTEMS else 1.2)
            axes.plot(value["new"], value["old"], **own, markersize=size)
            axes.hlines(value["old"], low["new"], high["new"], own["color"], alpha=0.3, linewidth=1)
            axes.vlines(value["new"], low["old"], high["old"], own["color"], alpha=0.3, linewidth=1)
        new, old = (f"{plot.canvas.name(task)}: {plot.canvas.name(metric)}" for task in ("new", "old"))
        axes.set(xlabel=plot.canvas.fitted(new, 0), ylabel=plot.canvas.fitted(old, 1))
        if metric in style.RANGES:
            axes.set(xlim=style.RANGES[metric], ylim=style.RANGES[metric])
    plot.add_legend()
