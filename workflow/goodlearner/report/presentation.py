"""The user's choices of how results look: a style, names, and an order."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from goodlearner.core.files import Json
from goodlearner.report.labels import label, words_for


@dataclass(frozen=True)
class Presentation:
    style: str = "default"
    labels: Mapping[str, str] = field(default_factory=dict)  # for a key, a metric, a value or `key.value`
    order: Mapping[str, list[str]] = field(default_factory=dict)  # a key's values that come first

    @property
    def is_for_print(self) -> bool:
        return self.style != "default"

    def name(self, key: str, own: Mapping[str, str] | None = None) -> str:
        """Return the label of a key or a metric. A view may have its `own` labels."""
        return label(key, {**(own or {}), **self.labels})

    def value(self, key: str, value: Any) -> str:
        return self.labels.get(f"{key}.{value}") or self.labels.get(str(value)) or words_for(key, str(value))

    def ordered(self, rows: list[Json]) -> list[Json]:
        def places(row: Json) -> list[int]:
            return [
                first.index(str(row[key])) if str(row[key]) in first else len(first)
                for key, first in self.order.items()
                if key in row
            ]

        return sorted(rows, key=places)


PLAIN = Presentation()
