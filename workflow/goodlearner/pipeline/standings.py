"""The leaderboard of a sweep: a line for each setting, which says whether it beats the first."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import Estimate, Sample, average
from goodlearner.metrics.standings import MOST_SEEDS, Standing
from goodlearner.report.pivot import Grid
from goodlearner.report.presentation import Presentation

JUDGED = ("bleu", "chrf", "accuracy", "copy_accuracy")  # in which more is better
Cells = dict[tuple, Estimate]  # by their keys, which end with the seed


@dataclass(frozen=True)
class SweptSetting:
    name: str
    rows: list[Json]

    def cells(self, metric: str) -> Cells:
        return {
            tuple(row.values())[:-2]: row["value"]
            for row in self.rows
            if row["metric"] == metric and isinstance(row["value"], Estimate)
        }


def judged_metric(control: SweptSetting, shown: Sequence[str]) -> str | None:
    return next((each for each in (*shown, *JUDGED) if each in JUDGED and control.cells(each)), None)


def advice(standing: Standing) -> str:
    if standing.verdict != "undecided":
        return standing.verdict
    if not standing.interval:
        return "undecided: give 3 seeds or more"
    needed = standing.seeds_needed
    return f"undecided: {needed} seeds would do" if needed else f"undecided, even with {MOST_SEEDS} seeds"


@dataclass(frozen=True)
class Standings:
    settings: list[SweptSetting]  # the control first
    metric: str

    @cached_property
    def scores(self) -> list[dict[int, Sample]]:
        """For each setting and seed, the mean over the cells that all settings have."""
        cells = [each.cells(self.metric) for each in self.settings]
        places = defaultdict(list)
        for place in (place for place in cells[0] if all(place in each for each in cells)):
            places[place[-1]].append(place)
        return [
            {seed: average(own[place].sample() for place in shared) for seed, shared in places.items()}
            for own in cells
        ]

    @cached_property
    def against_the_control(self) -> list[Standing]:
        control, *others = self.scores
        return [Standing([own[seed] - control[seed] for seed in control], len(others)) for own in others]

    def caption(self, look: Presentation) -> str:
        seeds, rivals = len(self.scores[0]), len(self.settings) - 1
        allowance = f", widened for {rivals} comparisons" if rivals > 1 else ""
        over = f"{seeds} seeds" if seeds > 1 else "one seed"
        return (
            f"Mean {look.name(self.metric)} of each setting over {over}, and its "
            f"paired difference from the first with a 95% interval{allowance}."
        )

    def grid(self, look: Presentation) -> Grid:
        means = [f"{average(each.values())[0]:.1f}" for each in self.scores]
        grid = [["SweptSetting", look.name(self.metric), "Difference", "Interval", "Verdict"]]
        grid.append([self.settings[0].name, means[0], "–", "–", "control"])
        for setting, mean, standing in zip(
            self.settings[1:], means[1:], self.against_the_control, strict=True
        ):
            interval = "[{:.1f}, {:.1f}]".format(*standing.interval) if standing.interval else "–"
            grid.append([setting.name, mean, f"{standing.mean[0]:.1f}", interval, advice(standing)])
        return grid
