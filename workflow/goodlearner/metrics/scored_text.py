"""A translated test set, with its outputs, lengths and metric statistics for each sentence."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np

from goodlearner.core.descriptions.data import Bin, Side
from goodlearner.core.files import Json
from goodlearner.metrics.scores import score

MORE_REFERENCES = "more_references"


def taken(column: list | np.ndarray, rows: list[int]) -> list | np.ndarray:
    return column[rows] if isinstance(column, np.ndarray) else [column[row] for row in rows]


def concatenated(columns: list) -> list | np.ndarray:
    return np.concatenate(columns) if isinstance(columns[0], np.ndarray) else list(chain(*columns))


@dataclass(frozen=True)
class Scored:
    """Some translated sentences, as columns. A column is a list, or an array if it was read from one."""

    columns: Json

    @classmethod
    def of(cls, evaluation: Json, test: str = "test", checkpoint: str = "chosen") -> "Scored":
        return cls(evaluation["checkpoints"][checkpoint][test]["sentences"])

    @classmethod
    def joined(
        cls, evaluation: Json, tests: Iterable[str] | None = None, checkpoint: str = "chosen"
    ) -> "Scored":
        """Join several test sets of an evaluation into one. By default it takes them all."""
        parts = [
            cls.of(evaluation, test, checkpoint) for test in tests or evaluation["checkpoints"]["chosen"]
        ]
        names = [name for name in parts[0].columns if all(name in part.columns for part in parts)]
        return cls({name: concatenated([part[name] for part in parts]) for name in names})

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, column: str) -> list:
        values: list = self.columns[column]
        return values

    def derived(self, column: str, from_text: Callable[[], Iterable]) -> list:
        """Return a column that is computed from the sentences' text, and keep it with the others.

        Published statistics hold no text whose licence forbids that, so they carry such columns instead.
        """
        if column not in self.columns:
            self.columns[column] = list(from_text())
        return self[column]

    def where(self, column: str, holds: Callable[[int], bool]) -> "Scored":
        rows = [row for row, value in enumerate(np.asarray(self[column]).tolist()) if holds(value)]
        return Scored({name: taken(values, rows) for name, values in self.columns.items()})

    def in_bin(self, side: Side, bin: Bin) -> "Scored":
        return self.where(f"{side}_length", lambda length: length in bin)

    def score(self, metric: str) -> float:
        return score(metric, self["bleu" if metric == "length_ratio" else metric])

    def scores(self, metrics: Iterable[str], suffix: str = "") -> dict[str, float]:
        return {metric + suffix: self.score(metric) for metric in metrics}
