"""Registers our own methods, in the same way as a plug-in registers its own. This needs no PyTorch."""

from functools import cache, partial
from pathlib import Path
from typing import Any, get_args

from goodlearner.core.descriptions.models import Positions, Recipe
from goodlearner.engine.methods import protections
from goodlearner.engine.methods.augmentation import (
    joined_and_cut,
    made_up_names,
    short_names,
    subword_dropout,
)
from goodlearner.registry import Registry
from goodlearner.runtime.plugins import Plugin, with_plugins


def scheme(name: str, recipe: Recipe) -> Any:
    from goodlearner.nn.schemes import SCHEMES

    return SCHEMES[name](recipe)


def our_methods() -> Registry:
    registry = Registry()
    for name in (*get_args(Positions), "anchored"):
        registry.add_positions(name, partial(scheme, name))
    for transform in (joined_and_cut, subword_dropout, made_up_names, short_names):
        registry.add_transform(transform.__name__, transform)
    for regularizer in (protections.l2, protections.synaptic_intelligence, protections.distillation):
        registry.add_regularizer(regularizer.__name__, regularizer)
    return registry


@cache
def stored_registry(results: Path, code: str) -> Registry:
    """Return a registry with our methods and those of the stored plug-in whose hash is `code`."""
    return with_plugins(our_methods(), [Plugin.stored(results, code)] if code else [])
