"""Fills in every key that a config leaves out, so that later defaults cannot change a saved
config's meaning.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from typing import Any, get_type_hints

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from goodlearner.core.descriptions.revisions import UNSTATED
from goodlearner.core.descriptions.steps import Description
from goodlearner.core.files import Json

# The sections that every release has saved.
FIRST_STUDIES = (
    *("strings", "length", "similarity", "entities", "pretraining", "consolidation", "multilingual"),
    *("modular_strings", "modular_translation", "judgements", "heads"),
)
# What a saved config means by leaving a key out. `UNSTATED` has the same for recipes and their like.
UNSTATED_KEYS: Json = {
    "caveat": "",
    "seeds": [1],
    "style": "default",
    "precision": "auto",
    "text_edition": 1,
    "group_near_duplicates": False,
    "strings.joint": True,
    "entities.split": "test",
    "entities.held_out": 0,
    "entities.controls": False,
    "entities.made_up_share": 0,
    "multilingual.validate_new": False,
    "second_opinion.multilingual.validate_new": False,
    "modular_translation.updates": {},
    "heads.stacks": ["encoder", "decoder", "both"],
    "judgements.seeds": [1],
    "modular_strings.controllers": ["tok", "seq"],
    "modular_strings.soft_test": False,
    "pretraining.lm_weights": [1.0],
    "pretraining.pretrained": ["source", "target", "both"],
    "positions.schemes": ["sinusoidal", "learned", "rotary", "alibi", "none", "offset"],
}
Filler = Callable[[str, type, Any], Any]  # from a key's path, its owner and its present default


@cache
def keys_of(kind: Any) -> dict[str, tuple[Any, Any]]:
    """Return each key of a pydantic model or a dataclass, with its type and its default or `MISSING`."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return {
            name: (field.annotation, MISSING if field.is_required() else field.default)
            for name, field in kind.model_fields.items()
        }
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return {field.name: (hints[field.name], field.default) for field in fields(kind)}
    return {}


def filled(kind: Any, values: Any, filler: Filler, path: str = "") -> Any:
    if not isinstance(values, dict):
        return values
    result = dict(values)
    for name, (inner, default) in keys_of(kind).items():
        if name in values:
            result[name] = filled(inner, values[name], filler, f"{path}{name}.")
        elif default is not MISSING:
            result[name] = json.loads(json.dumps(to_jsonable_python(filler(path + name, kind, default))))
    return result


def present_default(path: str, owner: type, default: Any) -> Any:
    return default


def released_default(path: str, owner: type, default: Any) -> Any:
    unstated = UNSTATED.get(owner.kind, {}) if issubclass(owner, Description) else {}
    return unstated.get(path.rpartition(".")[2], UNSTATED_KEYS.get(path, default))


def lacking(kind: Any, values: Any) -> Iterator[str]:
    """Yield the keys that have no default and that `values` leaves out."""
    for name, (inner, default) in keys_of(kind).items() if isinstance(values, dict) else ():
        if name in values:
            yield from lacking(inner, values[name])
        elif default is MISSING:
            yield name
