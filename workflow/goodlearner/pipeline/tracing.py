"""Finds the steps and the test sentences behind some cells of a table or a figure."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from goodlearner.core.descriptions.models import UNSTABLE, Evaluation, OutsideEvaluation
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.errors import UserError, nearest
from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import Estimate
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.swept import SweptTarget

PLACE = "place"  # a column that is added to each test, and says where each of its sentences stands
TestName = tuple[str, str]  # the checkpoint's name, and the test's


@dataclass
class Trace:
    """One step behind the cells, with the lines of each of its tests that they were computed from."""

    step: Step
    cells: list[Json] = field(default_factory=list)
    lines: dict[TestName, set[int]] = field(default_factory=lambda: defaultdict(set))


class WatchedSummary(dict):
    """A summary that notes in `reads` when it is read."""

    def __init__(self, summary: Json, folder: str, reads: list[str]) -> None:
        super().__init__(summary)
        self.folder, self.reads = folder, reads

    def __getitem__(self, key: str) -> Any:
        self.reads.append(self.folder)
        return super().__getitem__(key)


def tests_in(step: Step, summary: Json) -> dict[TestName, Json]:
    if not isinstance(step, Evaluation | OutsideEvaluation) or UNSTABLE in summary:
        return {}
    return {
        (name, test): each for name, tests in summary["checkpoints"].items() for test, each in tests.items()
    }


def traced_rows(
    configured: ConfiguredTarget, seed: int
) -> Iterator[tuple[Json, list[tuple[str, TestName | None, int]]]]:
    """Yield each row of the CSV with the places behind it: a step's folder, and perhaps a test and a line.

    A score carries its sentences. For any other value, the places are the steps that its row read.
    """
    reads: list[str] = []
    summaries = {}
    for key, summary in configured.summaries(seed).items():
        step = configured.steps_for(seed)[key]
        for name, test in tests_in(step, summary).items():
            lines = range(len(test["sentences"]["output"]))
            test["sentences"][PLACE] = [(step.folder, name, line) for line in lines]
        summaries[key] = WatchedSummary(summary, step.folder, reads)
    earlier = 0
    for keys, values in configured.target.rows(configured.settings, dict(summaries)):
        scores = (each.sentences for each in values.values() if isinstance(each, Estimate))
        of_the_row = [place for each in scores if each for place in each.columns.get(PLACE, ())]
        read: list = [(folder, None, 0) for folder in dict.fromkeys(reads[earlier:] or reads)]
        earlier = len(reads)
        for metric, value in values.items():
            own = value.sentences[PLACE] if isinstance(value, Estimate) and value.sentences else None
            yield keys | {"seed": seed, "metric": metric, "value": value}, own or of_the_row or read


def is_equal(value: Any, wanted: str) -> bool:
    try:
        return float(value) == float(wanted)
    except (TypeError, ValueError):
        return str(value) == wanted


def check_keys(wanted: Mapping[str, str], rows: list[Json]) -> None:
    """Refuse a key that the CSV does not have, and a value that the key never has."""
    for key, value in wanted.items():
        if key not in (keys := [each for each in rows[0] if each != "value"]):
            raise UserError(f"its CSV has no key `{key}`, only {', '.join(keys)}. {nearest(key, keys)}")
        if not any(is_equal(row[key], value) for row in rows):
            values = ", ".join(dict.fromkeys(str(row[key]) for row in rows))
            raise UserError(f"no row has {key}={value}. The values of `{key}` are {values:.300}.")


def traces(configured: ConfiguredTarget, wanted: Mapping[str, str]) -> list[Trace]:
    """Return the steps behind the rows of the product's CSV that have the `wanted` values."""
    members = configured.shown_members if isinstance(configured, SweptTarget) else [({}, configured)]
    rows = [
        (point | row, places)
        for point, member in members
        for seed in member.seeds
        for row, places in traced_rows(member, seed)
    ]
    check_keys(wanted, [row for row, _ in rows])
    found: dict[str, Trace] = {}
    for row, places in rows:
        if all(is_equal(row[key], value) for key, value in wanted.items()):
            for folder in dict.fromkeys(folder for folder, _, _ in places):
                found.setdefault(folder, Trace(configured.steps[folder])).cells.append(row)
            for folder, test, line in (each for each in places if each[1]):
                assert test
                found[folder].lines[test].add(line)
    if not found:
        raise UserError("no row has all of these values together")
    return list(found.values())
