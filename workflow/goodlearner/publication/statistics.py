"""The per-sentence statistics behind the published results, which stand in for a results folder."""

import json
import lzma
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from goodlearner.core.descriptions.corpora import Cleaned, Ids, Vocabulary, edits_strings
from goodlearner.core.descriptions.data import CorpusStatistics, Substituted
from goodlearner.core.descriptions.models import Evaluation, Fisher, Model
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.metrics.scored_text import MORE_REFERENCES
from goodlearner.publication.packing import pack, unpack

ENDING, OUTPUTS_ENDING = ".npz.xz", ".outputs.json.xz"
# Of any other kind of step only the warnings are published, since its summary may hold a corpus's text.
KINDS_WITHOUT_TEXT = (Model, Evaluation, Fisher, CorpusStatistics, Cleaned, Vocabulary, Ids, Substituted)
PRIVATE_KEYS = {"settings", "files", "data", "examples"}  # they hold paths or sentences
TEXT_COLUMNS = {"source", "target", "output", MORE_REFERENCES}
PROBABILITY_DECIMALS = 4


def statistics_of_test(test: Json) -> Json:
    columns = {name: column for name, column in test["sentences"].items() if name not in TEXT_COLUMNS}
    if curves := columns.get("end_probabilities"):
        columns["end_probabilities"] = [
            [round(each, PROBABILITY_DECIMALS) for each in curve] for curve in curves
        ]
    return {key: value for key, value in test.items() if key != "scores"} | {"sentences": columns}


def publishable(step: Step, summary: Json) -> Json:
    """Return a step's summary without any text of its corpus, and without paths."""
    if not isinstance(step, KINDS_WITHOUT_TEXT):
        return {"warnings": summary.get("warnings", [])}
    kept = {key: value for key, value in summary.items() if key not in PRIVATE_KEYS}
    if isinstance(step, Evaluation):
        kept["checkpoints"] = {
            checkpoint: {name: statistics_of_test(test) for name, test in tests.items()}
            for checkpoint, tests in summary["checkpoints"].items()
        }
    return kept


def wrong_outputs(evaluation: Json) -> Json:
    """Return, for each checkpoint and test, the outputs in order, with None for one that is right."""
    return {
        checkpoint: {
            name: [
                None if output == target else output
                for output, target in zip(
                    test["sentences"]["output"], test["sentences"]["target"], strict=True
                )
            ]
            for name, test in tests.items()
        }
        for checkpoint, tests in evaluation["checkpoints"].items()
    }


@dataclass(frozen=True)
class PublishedStatistics(Workspace):
    """The summaries in the files of the folder `results`. Each file has the steps that one seed added."""

    @cached_property
    def files(self) -> dict[Path, Json]:
        return {path: unpack(path) for path in sorted(Path(self.results).glob(f"*{ENDING}"))}

    @cached_property
    def holders(self) -> dict[str, Json]:
        """For each step's folder, the content of the file that has it."""
        return {folder: content for content in self.files.values() for folder in content["steps"]}

    def has_summary(self, step: Step) -> bool:
        return step.folder in self.holders

    def summary(self, step: Step) -> Json:
        if not self.has_summary(step):
            raise UserError(f"{self.results} has no statistics of {step.folder}")
        summary: Json = self.holders[step.folder]["steps"][step.folder]
        return summary

    def commit_of(self, step: Step) -> str:
        return str(self.holders[step.folder]["commit"])

    def add(self, name: str, summaries: dict[Step, Json], commit: str) -> None:
        """Write a file with those of the summaries that no other has."""
        if not (new := {step: each for step, each in summaries.items() if not self.has_summary(step)}):
            return
        folder = Path(self.results)
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{name}-{commit}{ENDING}"
        steps = self.files.get(path, {"steps": {}})["steps"]
        steps = steps | {step.folder: publishable(step, summary) for step, summary in new.items()}
        pack(path, {"commit": commit, "steps": steps})
        self.files[path] = unpack(path)
        self.holders.update(dict.fromkeys(steps, self.files[path]))
        # Generated strings are the only text whose licence lets us publish the outputs.
        tested = (step for step in new if isinstance(step, Evaluation) and edits_strings(step))
        if outputs := {step.folder: wrong_outputs(new[step]) for step in tested}:
            outputs_beside(path).write_bytes(
                lzma.compress(json.dumps(outputs, separators=(",", ":")).encode())
            )

    def keep_only(self, folders: Collection[str]) -> None:
        """Delete the files that have none of the steps with these folders."""
        for path in [
            path for path, content in self.files.items() if content["steps"].keys().isdisjoint(folders)
        ]:
            for folder in self.files.pop(path)["steps"]:
                del self.holders[folder]
            path.unlink()
            outputs_beside(path).unlink(missing_ok=True)


def outputs_beside(path: Path) -> Path:
    return path.with_name(path.name.removesuffix(ENDING) + OUTPUTS_ENDING)


@dataclass(frozen=True, kw_only=True)
class ResultsAndStatistics(Workspace):
    """A results folder, with the published statistics standing in for the steps that it lacks.

    A summary is read once, so that it keeps the columns that a study derives.
    """

    statistics: PublishedStatistics
    read: dict[str, Json] = field(default_factory=dict)

    def has_summary(self, step: Step) -> bool:
        return super().has_summary(step) or self.statistics.has_summary(step)

    def summary(self, step: Step) -> Json:
        if step.folder not in self.read:
            is_here = super().has_summary(step)
            self.read[step.folder] = super().summary(step) if is_here else self.statistics.summary(step)
        return self.read[step.folder]
