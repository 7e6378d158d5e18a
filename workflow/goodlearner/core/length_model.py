"""Predicts the length of a translation from that of its source."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

EXACT = 0.99  # the share of the variance that a line must explain to count as a rule
USUAL = 0.9  # of the training sources


@dataclass(frozen=True)
class LengthModel:
    """A linear model of lengths: source = `offset` + `ratio` · target. Both count their end token."""

    ratio: float = 1.0
    offset: float = 1.0
    usual_source: int = 0  # few training sources are longer
    label: int = 0  # tokens at the start of each source that name its task or target language

    @classmethod
    def of(cls, texts: Sequence[tuple[np.ndarray, np.ndarray]], label: int = 0) -> "LengthModel":
        """Fit the model to the source and target lengths of each training text.

        Where they follow a rule, as in the string edits, this is that rule. Otherwise it is the ratio of the
        totals, since a line fitted inside one length bin would be far off outside it.
        """
        source, target = (np.concatenate(side) for side in zip(*texts, strict=True))
        x, y = (np.concatenate([each - each.mean() for each in side]) for side in zip(*texts, strict=True))
        if (x @ y) ** 2 > EXACT * (x @ x) * (y @ y):
            ratio = float(x @ y / (y @ y))
        else:
            ratio = float((source.mean() - 1 - label) / max(target.mean() - 1, 1))
        return cls(
            ratio, float(source.mean() - ratio * target.mean()), int(np.quantile(source, USUAL)), label
        )

    def expected(self, source_lengths: np.ndarray) -> np.ndarray:
        """Return the expected number of target tokens for each source, without the end token."""
        return np.maximum(1, (source_lengths - self.offset) / self.ratio - 1)
