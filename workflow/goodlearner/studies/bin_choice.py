"""Reads a config's request for length bins that follow from the corpus."""

from dataclasses import dataclass
from typing import Any

from goodlearner.config.section import MOST_VALUES
from goodlearner.core.files import Json
from goodlearner.data.select.length_bins import USUAL_BINS, equal_bins, round_bins

AUTO = "auto"


@dataclass(frozen=True)
class BinChoice:
    """A request for bins that follow from the corpus: round ones, or a number of `quantiles`."""

    quantiles: int | None = None

    @classmethod
    def of(cls, bins: Any) -> "BinChoice | None":
        """Read the config's `bins`. A list of bounds leaves no choice."""
        if not isinstance(bins, dict | str):
            return None
        if bins == AUTO:
            return cls()
        count = str(bins.get("quantiles")) if isinstance(bins, dict) and len(bins) == 1 else ""
        if not (count.isdecimal() and 0 < int(count) <= MOST_VALUES):
            raise ValueError(
                f"`bins` needs a list, `auto`, or `{{quantiles: N}}` with N from 1 to {MOST_VALUES}"
            )
        return cls(int(count))

    @property
    def placeholders(self) -> list[int]:
        return [10 * number for number in range(1, (self.quantiles or USUAL_BINS) + 1)]

    def bounds(self, surveys: list[Json]) -> list[int]:
        return equal_bins(surveys[0], self.quantiles) if self.quantiles else round_bins(surveys)
