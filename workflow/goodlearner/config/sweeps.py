"""`sweep:` makes one config for each combination of some keys' values."""

import json
from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

from goodlearner.config.section import MOST_VALUES
from goodlearner.core.files import Json
from goodlearner.core.yaml_files import nested, overlaid

# These say where and how a run happens or is shown, or are a dimension of every CSV already.
FIXED = {"name", "preset", "seeds", "sweep", "plugins", "caveat", "style", "labels", "order"}
FIXED |= {"device", "engine", "threads", "gpu", "cluster", "environments"}


def checked_sweep(sweep: dict[str, list[Any]]) -> dict[str, list[Any]]:
    for key, values in sweep.items():
        if key.partition(".")[0] in FIXED:
            raise ValueError(f"`{key}` cannot be swept, since it names no other model. Give it one value.")
        if not values or len({cell_of(value) for value in values}) < len(values):
            raise ValueError(f"`{key}` needs a list of different values")
        if other := next((other for other in sweep if other.startswith(f"{key}.")), None):
            raise ValueError(f"`{other}` lies inside `{key}`. Sweep only one of them.")
    if (count := prod(map(len, sweep.values()))) > MOST_VALUES:
        raise ValueError(f"it has {count:,} combinations, and the limit is {MOST_VALUES}")
    return sweep


def cell_of(value: Any) -> str:
    """Return a swept value as it stands in a CSV."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False).replace('"', "")


def points_of(sweep: dict[str, list[Any]], values: Json) -> Iterator[tuple[dict[str, str], Json]]:
    """Yield each combination of a sweep: its key columns, and `values` with the swept keys set."""
    for combination in product(*sweep.values()) if sweep else ():
        changed: Json = values | {"sweep": {}}
        for key, value in zip(sweep, combination, strict=True):
            changed = overlaid(changed, nested(key, value))
        yield dict(zip(sweep, map(cell_of, combination), strict=True)), changed


def in_words(value: Any) -> str:
    """Return a swept value as it stands in a table, such as `l2 (strength 0.1)` for a method and
    its options.
    """
    if isinstance(value, dict):
        parts = [named(key, own) for key, own in value.items() if own is not None]
    elif isinstance(value, list):
        parts = list(map(in_words, value))
    else:
        return "none" if value is None else cell_of(value)
    return ", ".join(parts) or "none"


def named(key: str, value: Any) -> str:
    if not isinstance(value, dict):
        return f"{key} {in_words(value)}"
    return f"{key} ({in_words(value)})" if value else key
