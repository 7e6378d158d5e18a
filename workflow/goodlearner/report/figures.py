"""Draws long-form rows as a grid of panels."""

import io
import math
import textwrap
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from goodlearner.files import Json
from goodlearner.metrics.bootstrap import HIGH, LOW
from goodlearner.report import style
from goodlearner.report.labels import label
from goodlearner.report.views import Boxes, Heatmaps, Histograms, Lines, Panels, TradeOffs, View

PLAIN_NUMBERS = FuncFormatter(lambda value, _: f"{value:g}")


def values_of(frame: pd.DataFrame, key: str | None) -> list[Any]:
    return list(frame[key].unique()) if key else [None]


def panels(
    figure: Figure, frame: pd.DataFrame, view: Panels, metrics: list[str]
) -> Iterator[tuple[Axes, pd.DataFrame, str]]:
    rows, columns = list(product(metrics, values_of(frame, view.rows))), values_of(frame, view.columns)
    cells = []
    for (metric, row), column in product(rows, columns):
        chosen = {key: value for key, value in [(view.rows, row), (view.columns, column)] if key}
        panel = frame[(frame[list(chosen)] == pd.Series(chosen, dtype=object)).all(axis=1)]
        if not view.wrap or (metric in panel and panel[metric].notna().any()):
            cells.append((chosen, panel, metric))
    across = view.wrap or (2 if not view.columns and len(rows) == 2 else len(columns))
    down, (width, height) = math.ceil(len(cells) / across), style.PANEL_INCHES
    figure.set_size_inches(max(4.8, width * across) + 1.3, height * down + 0.5)
    shares_y = bool(view.columns and not view.wrap)
    grid = figure.subplots(down, across, squeeze=False, sharey="row" if shares_y else False)
    for unused in grid.flat[len(cells) :]:
        unused.remove()
    for place, (axes, (chosen, panel, metric)) in enumerate(zip(grid.flat, cells, strict=False)):
        axes.set_title(", ".join(f"{label(key, view.labels)}: {value}" for key, value in chosen.items()))
        axes.set_xlabel(label(view.x, view.labels))
        axes.set_ylabel("" if shares_y and place % across else label(metric, view.labels))
        yield axes, panel, metric


def scale_axes(axes: Axes, view: Lines, metric: str, panel: pd.DataFrame) -> None:
    xs = sorted(panel[view.x].unique())
    if view.log_x and 0 in xs and len(xs) > 1:
        axes.set_xscale("symlog", linthresh=xs[1], linscale=0.8)
    elif view.log_x:
        axes.set_xscale("log")
    if len(xs) <= 11 and not view.x_metric:
        axes.set_xticks(xs, [f"{x:,.10g}" for x in xs])
        axes.set_xticks([], minor=True)
    elif not view.log_x:
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if metric in style.LOGARITHMIC and (panel[metric] > 0).any():
        axes.set_yscale("log")
        is_narrow = panel[metric].max() < 200 * panel[metric].min()
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_narrow else (1,)))
        axes.yaxis.set_major_formatter(PLAIN_NUMBERS)
        axes.yaxis.set_minor_formatter(NullFormatter())
    if metric in style.RANGES:
        axes.set_ylim(*style.RANGES[metric])
    if metric in style.FROM_ZERO:
        axes.update_datalim([(xs[0], 0)])
        axes.autoscale_view()
    if metric in style.REFERENCE_LINES:
        axes.axhline(style.REFERENCE_LINES[metric], color="grey", linestyle=":", linewidth=1, zorder=1)


def looks_of(systems: list[str], view: Lines) -> dict[str, Json]:
    looks: dict[str, Json] = {}
    unplaced = iter(range(max(view.colours.values(), default=-1) + 1, 10**6))
    for system in systems:
        if system in style.REFERENCE_SYSTEMS and system not in view.colours:
            looks[system] = {"color": "black", "marker": "x", "zorder": 3}
            continue
        place = view.colours[system] if system in view.colours else next(unplaced)
        shade = place % len(style.PALETTE)
        look = {"color": style.PALETTE[shade], "marker": style.MARKERS[shade]}
        looks[system] = look | {"linestyle": "--"} if look in looks.values() else look
    plainer = ({} if view.markers else {"marker": ""}) | ({} if view.joined else {"linestyle": ""})
    return {system: look | plainer for system, look in looks.items()}


def with_systems(frame: pd.DataFrame, view: Lines) -> pd.DataFrame:
    return frame.assign(system=frame[list(view.hue)].astype(str).agg(", ".join, axis=1))


def add_legend(figure: Figure, entries: list[tuple[Line2D, str]], view: Lines) -> None:
    title = ", ".join(label(key, view.labels) for key in view.hue)
    figure.legend(*zip(*entries, strict=True), title=title, loc="outside right center", alignment="left")


def draw_lines(figure: Figure, frame: pd.DataFrame, view: Lines) -> None:
    frame = with_systems(frame, view)
    looks = looks_of(values_of(frame, "system"), view)
    dashes = dict(zip(values_of(frame, view.dashes), style.VARIANTS, strict=False))
    for axes, panel, metric in panels(figure, frame, view, list(view.metrics)):
        for system, variant in product(looks, dashes):
            line = panel[(panel.system == system) & (panel[view.dashes] == variant if view.dashes else True)]
            line = line.dropna(subset=metric)
            look: Json = dashes[variant] | looks[system]
            if view.x_metric:  # each seed has its own x values
                for _, run in line.groupby("seed"):
                    axes.plot(run[view.x], run[metric], **look)
                continue
            points = line.groupby(view.x)[metric].agg(["mean", "std"])
            axes.plot(points.index, points["mean"], **look)
            if metric + LOW in line and line[metric + LOW].notna().any():
                low, high = (line.groupby(view.x)[metric + end].mean() for end in (LOW, HIGH))
            else:
                low, high = points["mean"] - points["std"], points["mean"] + points["std"]
            if len(points) == 1 and low.notna().any():
                axes.vlines(points.index, low, high, color=look["color"], alpha=0.5)
            elif low.notna().any():
                axes.fill_between(points.index, low, high, color=look["color"], alpha=0.15, linewidth=0)
        scale_axes(axes, view, metric, panel.dropna(subset=metric))

    entries = [(Line2D([], [], **look), system) for system, look in looks.items()]
    if view.dashes:
        name = label(view.dashes, view.labels)
        entries += [
            (Line2D([], [], color="grey", marker="o", **look), f"{name}: {each}")
            for each, look in dashes.items()
        ]
    add_legend(figure, entries, view)


def draw_trade_offs(figure: Figure, frame: pd.DataFrame, view: TradeOffs) -> None:
    frame = with_systems(frame, view)
    looks = looks_of(values_of(frame, "system"), view)
    for axes, panel, metric in panels(figure, frame, view, [each for each in view.metrics if each in frame]):
        for system, line in panel.groupby("system", sort=False):
            points = line.pivot_table([metric, metric + LOW, metric + HIGH], view.along, view.x)
            look, (value, low, high) = looks[str(system)], (points[metric + end] for end in ("", LOW, HIGH))
            axes.plot(value["new"], value["old"], **look, markersize=4 if len(points) > 1 else 7)
            axes.hlines(value["old"], low["new"], high["new"], look["color"], alpha=0.3, linewidth=1)
            axes.vlines(value["new"], low["old"], high["old"], look["color"], alpha=0.3, linewidth=1)
        axes.set(
            xlabel=f"New task: {label(metric, view.labels)}", ylabel=f"Old task: {label(metric, view.labels)}"
        )
        if metric in style.RANGES:
            axes.set(xlim=style.RANGES[metric], ylim=style.RANGES[metric])
    add_legend(figure, [(Line2D([], [], **look), system) for system, look in looks.items()], view)


def draw_boxes(figure: Figure, frame: pd.DataFrame, view: Boxes) -> None:
    for axes, panel, _ in panels(figure, frame, view, [view.y]):
        boxes = panel.groupby(view.x)[list(view.metrics)].mean()
        parts = ("whislo", "q1", "med", "q3", "whishi")
        statistics = [dict(zip(parts, box, strict=True), label=str(x)) for x, box in boxes.iterrows()]
        fill = {"facecolor": style.PALETTE[4]}
        axes.bxp(
            statistics, showfliers=False, patch_artist=True, boxprops=fill, medianprops={"color": "black"}
        )


def draw_histograms(figure: Figure, frame: pd.DataFrame, view: Histograms) -> None:
    for axes, panel, metric in panels(
        figure, frame[frame.seed == frame.seed.iloc[0]], view, list(view.metrics)
    ):
        axes.stairs(
            panel[metric],
            [*(panel[view.x] - 0.5), panel[view.x].max() + 0.5],
            fill=True,
            color=style.PALETTE[4],
        )
        axes.vlines(np.add(view.edges, 0.5), 0, 1, "black", ":", transform=axes.get_xaxis_transform())
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        axes.grid(False)


def draw_heatmaps(figure: Figure, frame: pd.DataFrame, view: Heatmaps) -> None:
    """Of the first seed, because modules do not correspond between seeds."""
    frame = frame[frame.seed == frame.seed.iloc[0]]
    shown = list(panels(figure, frame, view, list(view.metrics)))
    for axes, panel, metric in shown:
        lines = {
            " ".join(map(str, key)): sorted(line[metric])
            for key, line in panel.groupby(list(view.y), sort=False)
        }
        cells = pd.DataFrame(lines.values()).to_numpy(float)
        image = axes.imshow(cells, aspect="auto", vmin=frame[metric].min(), vmax=frame[metric].max())
        axes.set_yticks(range(len(lines)), list(lines))
        axes.set_xticks(range(cells.shape[1]), [str(place + 1) for place in range(cells.shape[1])])
        axes.set_ylabel("")
        axes.grid(False)
        if axes.get_subplotspec().is_last_col():  # type: ignore[union-attr]
            figure.colorbar(image, ax=axes, label=label(metric, view.labels))
    figure.set_figheight(max(figure.get_figheight(), 0.16 * len(lines) * len(view.metrics) + 1.2))


def draw(rows: list[Json], view: View, caption: str, stem: Path) -> None:
    """Writes `stem`.pdf and `stem`.png."""
    points: dict[tuple, Json] = {}
    for row in rows:
        keys = {key: value for key, value in row.items() if key not in ("metric", "value")}
        points.setdefault(tuple(keys.values()), keys)[row["metric"]] = row["value"]
    with mpl.rc_context(style.SETTINGS), np.errstate(all="ignore"):
        figure, frame = Figure(), pd.DataFrame(points.values())
        if isinstance(view, TradeOffs):
            draw_trade_offs(figure, frame, view)
        elif isinstance(view, Lines):
            draw_lines(figure, frame, view)
        elif isinstance(view, Boxes):
            draw_boxes(figure, frame, view)
        elif isinstance(view, Histograms):
            draw_histograms(figure, frame, view)
        elif isinstance(view, Heatmaps):
            draw_heatmaps(figure, frame, view)
        title = textwrap.fill(caption, int(13 * figure.get_figwidth()))
        figure.suptitle(title, x=0.01, ha="left", fontsize=10)
        figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
        figure.savefig(f"{stem}.png")


def warm_up() -> None:
    """Loads the fonts and the back ends."""
    with mpl.rc_context(style.SETTINGS):
        figure = Figure((2, 2))
        figure.subplots().plot([0, 1])
        for kind in ("pdf", "png"):
            figure.savefig(io.BytesIO(), format=kind)
