"""Reads the descriptions of steps back from a results folder, without any config."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from goodlearner.core.descriptions.steps import KINDS, Step, from_json, unpack
from goodlearner.core.errors import UserError
from goodlearner.core.files import read_json
from goodlearner.core.store.records import read_record

FOLDER = re.compile(r"(data|models)/\S+-[0-9a-f]{10}")
SUMMARIES = {kind.summary for kind in KINDS.values() if issubclass(kind, Step) and hasattr(kind, "summary")}


class StoredSteps:
    def __init__(self, results: Path) -> None:
        self.results = results
        self.steps: dict[str, Step] = {}

    def step(self, name: str) -> Step:
        if name not in self.steps:
            self.steps[name] = self.read(self.results / name)
        return self.steps[name]

    def read(self, folder: Path) -> Step:
        if (record := read_record(folder)) and record.steps:
            return unpack(record.steps)
        for path in (folder / summary for summary in SUMMARIES):
            if path.exists():
                step: Step = from_json(read_json(path)["settings"], self.step_at)
                return step
        raise UserError(f"the model needs {folder}. Keep it inside its results folder.")

    def step_at(self, value: Any) -> Step | None:
        return self.step(value) if isinstance(value, str) and FOLDER.fullmatch(value) else None


def recorded_steps(results: Path) -> list[Step]:
    """Return every step of a results folder whose description can be read."""
    recorded = StoredSteps(results)
    for path in (path for home in ("data", "models") for path in results.glob(f"{home}/**/*.json")):
        if path.name in SUMMARIES:
            with suppress(UserError):
                recorded.step(str(path.parent.relative_to(results)))
    return list(recorded.steps.values())
