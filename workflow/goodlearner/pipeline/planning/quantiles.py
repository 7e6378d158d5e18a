"""`length.bins: {quantiles: N}`. Models are named by their bins, so these are chosen before any planning."""

import sys

from goodlearner.config.reading import overlaid
from goodlearner.config.section import MOST_VALUES
from goodlearner.core.descriptions.data import Overview
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json
from goodlearner.core.store.records import Records
from goodlearner.job import perform
from goodlearner.pipeline.planning.plan import workspace_of
from goodlearner.pipeline.planning.schedule import Scheduler
from goodlearner.pipeline.planning.sizes import pairs_read
from goodlearner.pipeline.products import products
from goodlearner.studies.loading import Config, load_config
from goodlearner.studies.overview import quantiles

NAMED_BINS = ("train_bins", "sparse_bins", "concatenation_bin", "gap_bins", "example_bins", "end_bin")
MOST_PAIRS_AT_ONCE = 2_000_000  # that are prepared before the run, in its own process


def wanted_bins(overrides: Json) -> int | None:
    if not (
        isinstance(length := overrides.get("length"), dict) and isinstance(bins := length.get("bins"), dict)
    ):
        return None
    if (
        list(bins) != ["quantiles"]
        or not str(bins["quantiles"]).isdecimal()
        or not 0 < int(bins["quantiles"]) <= MOST_VALUES
    ):
        raise UserError(
            f"config key `length.bins`: needs a list, or `{{quantiles: N}}` with N from 1 to {MOST_VALUES}"
        )
    return int(bins["quantiles"])


def without_quantiles(overrides: Json) -> Json:
    """For the commands that need no bins, or take those of a saved config."""
    if not wanted_bins(overrides):
        return overrides
    return overrides | {
        "length": {
            key: value for key, value in overrides["length"].items() if key not in ("bins", *NAMED_BINS)
        }
    }


def overview_under(config: Config) -> Json:
    # Under a sweep, all combinations get the bins of the first.
    (step, *_), workspace = products(config)["corpus_overview"].steps.values(), workspace_of(config)
    assert isinstance(step, Overview)
    tasks = Scheduler(Records(workspace), lambda step: False, []).tasks([step])
    if tasks and pairs_read(step) > MOST_PAIRS_AT_ONCE:
        raise UserError(
            "this corpus is large. Run `corpus_overview` once without `quantiles`; then they will work."
        )
    for task in tasks.values():
        print(f"{task}, to choose the bins", file=sys.stderr, flush=True)
        perform(task.step, workspace)
    splits: Json = workspace.summary(step)["splits"]
    return splits


def configured(overrides: Json) -> Config:
    """The config, with bins that hold equal shares of the training targets. The last takes the longest."""
    if not (count := wanted_bins(overrides)):
        return load_config(overrides)
    splits = overview_under(load_config(without_quantiles(overrides)))
    bounds = quantiles(splits["train"]["target"]["lengths"], [part / count for part in range(1, count)])
    longest = max(
        len(sides[side]["lengths"]) - 1 for sides in splits.values() for side in ("source", "target")
    )
    chosen = overlaid({"length": dict.fromkeys(NAMED_BINS)}, overrides)  # a preset's would name other bins
    return load_config(overlaid(chosen, {"length": {"bins": sorted({*bounds, longest})}}))


def without_work(overrides: Json) -> Config:
    """With the bins that quantiles stand for if the corpus has been surveyed, and else with the preset's."""
    config = load_config(without_quantiles(overrides))
    return (
        configured(overrides)
        if wanted_bins(overrides) and products(config)["corpus_overview"].is_computed
        else config
    )
