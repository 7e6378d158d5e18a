"""Our own methods enter a registry as those of a plug-in do. This needs no PyTorch."""

from functools import partial
from typing import Any, get_args

from goodlearner.core.descriptions.models import Positions, Recipe
from goodlearner.engine.methods import augmentation, protections
from goodlearner.registry import Registry


def scheme(name: str, recipe: Recipe) -> Any:
    from goodlearner.nn.schemes import SCHEMES

    return SCHEMES[name](recipe)


def our_methods() -> Registry:
    registry = Registry()
    for name in (*get_args(Positions), "anchored"):
        registry.add_positions(name, partial(scheme, name))
    for transform in (augmentation.joined_and_cut, augmentation.subword_dropout, augmentation.made_up_names):
        registry.add_transform(transform.__name__, transform)
    for regularizer in (protections.l2, protections.synaptic_intelligence, protections.distillation):
        registry.add_regularizer(regularizer.__name__, regularizer)
    return registry
