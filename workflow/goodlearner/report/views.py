"""How a target's long-form rows are shown. Names refer to key columns, or to `metric`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar


class View:
    folder: ClassVar = "figures"
    endings: ClassVar[tuple[str, ...]] = (".csv", ".md", ".tex")


@dataclass(frozen=True)
class Table(View):
    folder = "tables"
    rows: tuple[str, ...]  # without any, all the keys that are not `columns`
    columns: tuple[str, ...]
    metrics: tuple[str, ...] | None = None  # all, unless given
    names: dict[str, str] = field(default_factory=dict)  # fuller ones, for values of keys
    beside: str | None = None  # a metric with one value for a whole line, shown first
    shows_intervals: bool = False  # in place of the standard deviation over seeds


@dataclass(frozen=True)
class Examples(View):
    """Rows whose values are text. Each metric is a column, or with `stacked` a row."""

    stacked: bool = False


@dataclass(frozen=True, kw_only=True)
class Panels(View):
    """A grid with a row for each metric and each value of `rows`, and a column for each of `columns`."""

    endings = (".csv", ".pdf", ".png")
    x: str
    metrics: tuple[str, ...]
    rows: str | None = None
    columns: str | None = None
    facets: tuple[str, ...] = ()  # more keys whose values get panels of their own, as those of a sweep
    wrap: int | None = None  # in place of the grid: the panels that have values, so many in a row
    labels: dict[str, str] = field(default_factory=dict)  # beyond those in the shared style
    # From the rows of the CSV to those that are drawn, if the picture has keys of its own.
    reshaped: Callable[[list[dict]], list[dict]] | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class Lines(Panels):
    hue: tuple[str, ...]
    dashes: str | None = None
    colours: dict[str, int] = field(default_factory=dict)  # places in the palette; by default, in turn
    x_metric: bool = False  # `x` names a metric, such as a time, and not a key
    log_x: bool = False
    evenly: bool = False  # the values of `x` are upper bounds of bins, which stand equally far apart
    markers: bool = True
    joined: bool = True  # or else a scatter plot
    limits: dict[str, tuple[float, ...]] = field(default_factory=dict, repr=False)  # by metric, lines to draw


@dataclass(frozen=True, kw_only=True)
class Points(Lines):
    """Means with their intervals, side by side, for a key `x` whose values are names and not numbers."""

    joined: bool = False


@dataclass(frozen=True, kw_only=True)
class TradeOffs(Lines):
    """A metric where the key `x` is "old", against the same where it is "new". A line runs `along` a key."""

    along: str


@dataclass(frozen=True, kw_only=True)
class Boxes(Panels):
    """Box plots. Its `metrics` are the lower whisker, the three quartiles and the upper whisker."""

    y: str


@dataclass(frozen=True, kw_only=True)
class Heatmaps(Panels):
    """Heat maps, with a cell for each `x` and a line for each value of the keys `y`. Each line is sorted."""

    y: tuple[str, ...]


@dataclass(frozen=True)
class Sheet(View):
    """Rows for people to judge, in place of a table that has no judgements yet."""

    folder, endings = "tables", ("_sheet.md",)


@dataclass(frozen=True, kw_only=True)
class Histograms(Panels):
    """Histograms, with a bar for each whole `x` and a line after each of the `edges`."""

    edges: tuple[int, ...] = ()


@dataclass(frozen=True)
class Page(View):
    """A page of its own. `write` takes the settings, the first seed's summaries, and the files' stem."""

    folder, endings = "", (".csv", ".md", ".html")
    write: Callable[[Any, dict, Path], None]
