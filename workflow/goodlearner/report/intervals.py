"""Adds the ends of 95% intervals to long-form rows."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from math import inf, log

from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import HIGH, LOW, Estimate, interval, over_seeds

CHANGE = "_change"  # the ending of a metric that is a difference from a baseline
HIGHEST = {
    "accuracy": 100,
    "bleu": 100,
    "chrf": 100,
    "selection": 1,
    "entropy": log(2),  # of a mask, which has two values
    "mutual_information": log(2),
}


def possible_range(metric: str) -> tuple[float, float]:
    """Return the lowest and the highest value that a metric can take, as far as they are known."""
    if metric.endswith(CHANGE):
        return -inf, inf
    name = metric.removesuffix("_last")
    return 0, HIGHEST.get("accuracy" if name.endswith("_accuracy") else name, inf)


def place_of(row: Json) -> tuple:
    left_out = ("value",) if row["value"].is_per_seed else ("value", "seed")
    return tuple(value for key, value in row.items() if key not in left_out)


def with_intervals(rows: list[Json], metrics: Collection[str], are_scores: bool = True) -> Iterator[Json]:
    """Yield the rows, and after each of `metrics` the ends of its interval.

    An interval is that of the mean over the seeds, so every seed's rows repeat it.
    """

    def is_wanted(row: Json) -> bool:
        return row["metric"].removesuffix("_last") in metrics and isinstance(row["value"], Estimate)

    samples = defaultdict(list)
    for row in filter(is_wanted, rows):
        samples[place_of(row)].append(row["value"].sample())
    intervals = {place: interval(over_seeds(each)) for place, each in samples.items()}
    for row in rows:
        yield row | {"value": float(row["value"])} if isinstance(row["value"], Estimate) else row
        if is_wanted(row):
            low, high = intervals[place_of(row)]
            if are_scores:  # and not differences, which have no such bounds
                lowest, highest = possible_range(row["metric"])
                low, high = max(low, lowest), min(high, highest)
            yield row | {"metric": row["metric"] + LOW, "value": float(low)}
            yield row | {"metric": row["metric"] + HIGH, "value": float(high)}
