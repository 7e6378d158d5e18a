"""How a target's long-form rows are shown. Names refer to key columns, or to `metric`."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Table:
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    metrics: tuple[str, ...] | None = None  # all, unless given
    names: dict[str, str] = field(default_factory=dict)  # fuller ones, for values of keys


@dataclass(frozen=True)
class Examples:
    """Rows whose values are text. Each metric is a column, or with `stacked` a row."""

    stacked: bool = False


@dataclass(frozen=True, kw_only=True)
class Panels:
    """A grid with a row for each metric and each value of `rows`, and a column for each of `columns`."""

    x: str
    metrics: tuple[str, ...]
    rows: str | None = None
    columns: str | None = None
    labels: dict[str, str] = field(default_factory=dict)  # beyond those in the shared style


@dataclass(frozen=True, kw_only=True)
class Lines(Panels):
    hue: tuple[str, ...]
    dashes: str | None = None
    colours: dict[str, int] = field(default_factory=dict)  # places in the palette; by default, in turn
    x_metric: bool = False  # `x` names a metric, such as a time, and not a key
    log_x: bool = False
    markers: bool = True


@dataclass(frozen=True, kw_only=True)
class Boxes(Panels):
    """`metrics` are the lower whisker, the three quartiles and the upper whisker."""

    y: str


View = Table | Examples | Lines | Boxes
