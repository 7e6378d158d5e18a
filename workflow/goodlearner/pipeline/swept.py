"""A target under a `sweep`: the same target for each combination, in one table or figure."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from goodlearner.config.section import Section
from goodlearner.config.sweeps import cell_of, in_words
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import Estimate, Sample
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.standings import Standings, SweptSetting, judged_metric
from goodlearner.report.intervals import with_intervals
from goodlearner.report.presentation import Presentation
from goodlearner.report.views import Examples, Page, Panels, Sheet, Table, View
from goodlearner.studies.base import Steps

Point = dict[str, str]
AGAINST = "against"


@dataclass(frozen=True)
class SweptTarget(ConfiguredTarget):
    @cached_property
    def members(self) -> list[tuple[Point, ConfiguredTarget]]:
        """Each combination of the sweep with its configured target.

        Combinations with equal settings share one.
        """
        found: list[tuple[Point, ConfiguredTarget]] = []
        for point, config in self.config.variants:
            own = ConfiguredTarget(self.target, self.study, config)
            found.append((point, next((other for _, other in found if other.settings == own.settings), own)))
        return found

    @cached_property
    def varied(self) -> tuple[str, ...]:
        """The swept keys that this target depends on."""

        def outcome(member: ConfiguredTarget) -> list[Any]:
            return [[step.folder for step in member.steps_for(member.seeds[0]).values()], member.view]

        return tuple(
            key
            for key in self.config.general.sweep
            if any(
                own is not other and outcome(own) != outcome(other) for _, own, _, other in self.compared(key)
            )
        )

    def compared(self, key: str) -> list[tuple[Point, ConfiguredTarget, Point, ConfiguredTarget]]:
        """Pair each combination with the one that has the first value of `key` in place of its own."""
        first = self.members[0][0][key]
        return [
            (point, own, *next(each for each in self.members if each[0] == point | {key: first}))
            for point, own in self.members
            if point[key] != first
        ]

    def is_shown(self, point: Point) -> bool:
        return all(value == self.members[0][0][key] for key, value in point.items() if key not in self.varied)

    def shown_keys(self, point: Point) -> Point:
        return {key: point[key] for key in self.varied}

    @property
    def shown_members(self) -> list[tuple[Point, ConfiguredTarget]]:
        """The combinations that have rows of their own, each with its key columns."""
        return [(self.shown_keys(point), own) for point, own in self.members if self.is_shown(point)]

    @property
    def settings_by_step(self) -> dict[str, str]:
        """The swept values in words, for the steps that only one combination needs."""
        found = defaultdict(list)
        for point, own in self.members:
            if self.varied and self.is_shown(point):
                name = self.name_of(point)
                for folder in own.lineage:
                    found[folder].append(name)
        return {folder: settings[0] for folder, settings in found.items() if len(settings) == 1}

    @property
    def settings(self) -> Section:
        return self.members[0][1].settings

    def steps_for(self, seed: int) -> Steps:
        if not self.varied:
            return self.members[0][1].steps_for(seed)
        return {
            (at, key): step
            for at, (_, own) in enumerate(self.members)
            for key, step in own.steps_for(seed).items()
        }

    @cached_property
    def view(self) -> View:
        view = self.members[0][1].view
        if isinstance(view, Table):
            return replace(view, rows=(*self.varied, *view.rows))
        return replace(view, facets=self.varied) if isinstance(view, Panels) else view

    def rows(self) -> list[Json]:
        if self.varied and isinstance(self.view, Sheet | Page):
            raise UserError(
                f"{self.target.name} cannot show a sweep. Run it for one value of `{self.varied[0]}`."
            )
        return [keys | row for keys, own in self.shown_members for row in own.rows()]

    def csv_rows(self, rows: list[Json]) -> list[Json]:
        """Return the rows with every swept key as a column, also one that changes nothing in this target."""
        return [
            point | row
            for point, _ in self.members
            for row in rows
            if all(row[key] == point[key] for key in self.varied)
        ]

    @property
    def presentation(self) -> Presentation:
        """The target's presentation, with words in place of the YAML of swept values."""
        look, sweep = super().presentation, self.config.general.sweep
        words = {
            f"{key}.{cell_of(value)}": in_words(value)
            for key in sweep
            for value in sweep[key]
            if isinstance(value, dict | list | None) and cell_of(value) not in look.labels
        }
        return replace(look, labels=words | dict(look.labels))

    def name_of(self, point: Point) -> str:
        look = self.presentation
        if (
            len(self.varied) == 1
            and not (name := look.value(*self.varied, point[self.varied[0]]))[:1].isdigit()
        ):
            return name
        return ", ".join(
            f"{look.labels.get(key, key.rpartition('.')[2].replace('_', ' '))} {look.value(key, point[key])}"
            for key in self.varied
        )

    def standings(self) -> Standings | None:
        settings = [
            SweptSetting(self.name_of(point), own.estimated_rows())
            for point, own in self.members
            if self.is_shown(point)
        ]
        metric = judged_metric(settings[0], getattr(self.members[0][1].view, "metrics", None) or ())
        standings = Standings(settings, metric) if metric and len(settings) > 1 else None
        return standings if standings and standings.scores[0] else None

    @property
    def companions(self) -> list[ConfiguredTarget]:
        if not self.varied or isinstance(self.view, Examples | Sheet | Page) or self.target.picture:
            return super().companions
        title = f"paired differences between the swept settings, with 95% intervals ({self.target.title})"
        target = replace(
            self.target, name=f"{self.target.name}_differences", title=title, label=self.target.heading
        )
        return [Differences(target, self.study, self.config)]


def difference(one: Estimate, other: Estimate) -> Sample:
    return np.asarray(one.sample() - other.sample())


def keyed(configured: ConfiguredTarget) -> dict[tuple, Json]:
    return {
        tuple(row.items())[:-1]: row
        for row in configured.estimated_rows()
        if not isinstance(row["value"], str)
    }


@dataclass(frozen=True)
class Differences(SweptTarget):
    """The paired differences of a sweep: each value of a key minus its first, on the same seeds and
    resamples.
    """

    @property
    def companions(self) -> list[ConfiguredTarget]:
        return []

    @cached_property
    def view(self) -> View:
        shown = getattr(self.members[0][1].view, "metrics", None)
        return Table((), ("metric",), shown, shows_intervals=True)

    def csv_rows(self, rows: list[Json]) -> list[Json]:
        return rows

    def rows(self) -> list[Json]:
        rows = []
        for key in self.varied:
            for point, own, base, other in (each for each in self.compared(key) if self.is_shown(each[0])):
                theirs, against = (
                    keyed(other),
                    {AGAINST: base[key] if len(self.varied) == 1 else f"{key} = {base[key]}"},
                )
                for place, row in ((place, row) for place, row in keyed(own).items() if place in theirs):
                    values = row["value"], theirs[place]["value"]
                    value = values[0] - values[1]
                    if all(isinstance(each, Estimate) for each in values):
                        value = Estimate(value, partial(difference, *values), values[0].is_per_seed)
                    rows.append(self.shown_keys(point) | against | row | {"value": value})
        return list(with_intervals(rows, {row["metric"] for row in rows}, are_scores=False))
