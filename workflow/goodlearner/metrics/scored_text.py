"""The record of one translated test set: its scores, and a column of each fact about its sentences."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from goodlearner.descriptions.data import SIDES, Bin, Side, Text
from goodlearner.files import Json
from goodlearner.metrics.scores import score, sentence_statistics
from goodlearner.splits.selection import further_references, plain_text, selected_lines, sentences_of
from goodlearner.workspace import Workspace

MORE_REFERENCES = "more_references"


@dataclass(frozen=True)
class Scored:
    """Some translated sentences, as columns."""

    columns: Json

    @classmethod
    def of(cls, evaluation: Json, test: str = "test", checkpoint: str = "chosen") -> "Scored":
        return cls(evaluation["checkpoints"][checkpoint][test]["sentences"])

    @classmethod
    def joined(cls, evaluation: Json, tests: Iterable[str] | None = None) -> "Scored":
        """Several test sets as one; by default all."""
        parts = [cls.of(evaluation, test) for test in tests or evaluation["checkpoints"]["chosen"]]
        names = [name for name in parts[0].columns if all(name in part.columns for part in parts)]
        return cls({name: [value for part in parts for value in part[name]] for name in names})

    def __len__(self) -> int:
        return len(self.columns["output"])

    def __getitem__(self, column: str) -> list:
        values: list = self.columns[column]
        return values

    def where(self, column: str, holds: Callable[[int], bool]) -> "Scored":
        rows = [row for row, value in enumerate(self[column]) if holds(value)]
        return Scored({name: [values[row] for row in rows] for name, values in self.columns.items()})

    def in_bin(self, side: Side, bin: Bin) -> "Scored":
        return self.where(f"{side}_length", lambda length: length in bin)

    def score(self, metric: str) -> float:
        return score(metric, self["bleu" if metric == "length_ratio" else metric])

    def scores(self, metrics: Iterable[str], suffix: str = "") -> dict[str, float]:
        return {metric + suffix: self.score(metric) for metric in metrics}


def scored_text(outputs: list[str], text: Text, metrics: Sequence[str], workspace: Workspace) -> Json:
    lines = selected_lines(text, workspace)
    columns: Json = {"output": outputs}
    for side in SIDES:
        columns[side] = plain_text(text, side, workspace)
        columns[f"{side}_length"] = sentences_of(text, side, workspace).lengths[lines].tolist()
    if more := further_references(text, workspace):
        columns[MORE_REFERENCES] = more
    signatures = {}
    for metric in metrics:
        statistics = sentence_statistics(metric, outputs, columns["target"], text.spoken("target"), more)
        columns[metric], signatures[metric] = statistics
    scores = Scored(columns).scores([*metrics, "length_ratio"] if "bleu" in metrics else metrics)
    return {"scores": scores, "signatures": signatures, "sentences": columns}
