"""What a study is made of."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from goodlearner.config.section import Section
from goodlearner.descriptions.base import Step
from goodlearner.files import Json
from goodlearner.report.views import View

Steps = Mapping[Any, Step]
Summaries = dict[Any, Json]  # of the steps, under the same keys
Rows = Iterable[tuple[Json, Json]]  # key columns, and a value for each metric


@dataclass(frozen=True)
class Target:
    """A table or a figure."""

    name: str
    title: str
    steps: Callable[[Any, int], Steps]  # from the study's settings and a seed
    rows: Callable[[Any, Summaries], Rows]
    view: View | Callable[[Any], View]  # which may depend on the settings
    in_groups: bool = True  # such as `all`

    def view_for(self, settings: Section) -> View:
        return self.view if isinstance(self.view, View) else self.view(settings)


@dataclass(frozen=True)
class Study:
    settings: type[Section]
    targets: list[Target]
    builds_on: str | tuple[str, ...] = ()  # studies whose settings appear in this one's, under their names

    @property
    def foundations(self) -> tuple[str, ...]:
        return (self.builds_on,) if isinstance(self.builds_on, str) else self.builds_on
