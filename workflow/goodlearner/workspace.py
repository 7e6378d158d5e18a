"""The circumstances of a job: nothing here enters a hash."""

from dataclasses import dataclass, field
from pathlib import Path

from goodlearner.descriptions.base import Step
from goodlearner.files import Json, read_json


@dataclass(frozen=True)
class Workspace:
    results: str
    device: str = "cpu"
    threads: int = 1
    environments: dict[str, str] = field(default_factory=dict)  # ready ones, in place of the cache's

    def folder(self, step: Step) -> Path:
        return Path(self.results, step.folder)

    def summary_path(self, step: Step) -> Path:
        return self.folder(step) / step.summary

    def summary(self, step: Step) -> Json:
        summary: Json = read_json(self.summary_path(step))
        return summary
