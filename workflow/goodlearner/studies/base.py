"""The classes that a study is made of: the study itself, and its targets."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from goodlearner.config.section import Section
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.files import Json
from goodlearner.report.views import View

Steps = Mapping[Any, Step]
Summaries = dict[Any, Json]  # of the steps, under the same keys
Rows = Iterable[tuple[Json, Json]]  # key columns, and a value for each metric


def training_seconds(model: Json) -> float:
    """Return a model's training time: processor time, which other jobs hardly change, or on a GPU
    wall time.
    """
    is_on_cpu = model.get("device") != "cuda" and "processor_seconds" in model
    return float(model["processor_seconds" if is_on_cpu else "seconds"])


@dataclass(frozen=True)
class Target:
    """A table or a figure: the steps that it needs, the rows of its CSV, and the view that draws them."""

    name: str
    title: str
    steps: Callable[[Any, int], Steps]  # from the study's settings and a seed
    rows: Callable[[Any, Summaries], Rows]
    view: View | Callable[[Any], View]  # which may depend on the settings
    in_groups: bool = True  # such as `all`
    picture: "Target | None" = None  # of the same steps, drawn beside a table
    intervals: tuple[str, ...] = ()  # the metrics that get one; `rows` gives their values as `Estimate`s
    group: str = ""  # a further one
    part: str = ""  # the key of the study's section that holds its settings, if not the whole section
    nested_in: str = ""  # the study whose section holds its copies of `length`, `multilingual` and so on
    shows_unstable: bool = False  # whether `rows` copes with a model that was given up
    label: str = ""  # in place of the heading that follows from its name

    def view_for(self, settings: Section) -> View:
        return self.view if isinstance(self.view, View) else self.view(settings)

    @property
    def number(self) -> list[int]:
        """Its chapter and its number there, or an empty list if it is not from the thesis."""
        found = re.fullmatch(r"(?:table|figure)_(\d+)_(\d+)", self.name)
        return [int(part) for part in found.groups()] if found else []

    @property
    def kind(self) -> str:
        return self.name.partition("_")[0]

    @property
    def heading(self) -> str:
        if self.label:
            return self.label
        if self.number:
            return f"{self.kind.capitalize()} {self.number[0]}.{self.number[1]}"
        return "From the talk" if self.kind == "slides" else "Beyond the thesis"

    @property
    def groups(self) -> list[str]:
        groups = [self.group] if self.group else []
        if not self.in_groups:
            return groups
        if self.number:
            return ["all", f"chapter_{self.number[0]}", *groups]
        return ["all", "slides", *groups] if self.kind == "slides" else ["all", *groups]

    @property
    def reading_order(self) -> tuple[bool, bool, list[int], bool, list[int]]:
        """The key that sorts targets by chapter, with tables first, then those of the talk, and then the
        rest.
        """
        return (
            bool(self.part),
            not self.number,
            self.number[:1],
            self.kind not in ("table", "slides"),
            self.number,
        )


@dataclass(frozen=True)
class Study:
    settings: type[Section]
    targets: list[Target]
    builds_on: str | tuple[str, ...] = ()  # studies whose settings appear in this one's, under their names
    # Its section where neither the preset nor the user has one; a function of the preset's name may give it.
    defaults: Json | Callable[[str], Json] = field(default_factory=dict)

    def defaults_under(self, preset: str) -> Json:
        return self.defaults(preset) if callable(self.defaults) else self.defaults

    def target(self, name: str) -> Target:
        return next(each for each in self.targets if each.name == name)

    @property
    def foundations(self) -> tuple[str, ...]:
        return (self.builds_on,) if isinstance(self.builds_on, str) else self.builds_on
