"""Turns the methods that a model's description names into the objects that take part in its training."""

import json
from functools import partial
from pathlib import Path

from goodlearner.core.descriptions.data import SIDES
from goodlearner.core.descriptions.models import Model, Recipe
from goodlearner.core.descriptions.routing import HeadSubsets, Routing
from goodlearner.core.workspace import Workspace
from goodlearner.engine.lengths import label_tokens
from goodlearner.engine.methods.builtin import stored_registry
from goodlearner.engine.methods.transforms import Transforms
from goodlearner.engine.methods.vetting import require_hooks
from goodlearner.engine.spelling import Speller
from goodlearner.nn.regularizers import Regularizer
from goodlearner.nn.routing.head_subsets import Assignments, SubsetTransformer
from goodlearner.nn.schemes import SCHEMES
from goodlearner.nn.transformer import Transformer

ASSIGNMENTS = "assignments"


def install_scheme(recipe: Recipe, workspace: Workspace) -> None:
    """Make a plug-in's position scheme known. A recipe names one as NAME@HASH or NAME@HASH@OPTIONS."""
    name, _, rest = recipe.positions.partition("@")
    code, _, options = rest.partition("@")
    if code:
        make = stored_registry(Path(workspace.results), code).schemes[name].make
        SCHEMES[recipe.positions] = partial(make, **json.loads(options or "{}"))


def transforms_of(model: Model, workspace: Workspace) -> Transforms | None:
    if not model.recipe.transforms:
        return None
    text, results = model.train[0], Path(workspace.results)
    each = [
        partial(stored_registry(results, method.code).transforms[method.name].make, **dict(method.options))
        for method in model.recipe.transforms
    ]
    sides = SIDES if text.source else ("target", "target")
    source, target = (
        Speller(workspace.folder(each), each.subwords.method) for each in map(text.vocabulary, sides)
    )
    return Transforms(list(each), [*source.symbols], [*target.symbols], label_tokens(text), (source, target))


def regularizers_of(
    recipe: Recipe, routing: Routing | None, network: Transformer, pairs: int, workspace: Workspace
) -> dict[str, Regularizer]:
    """Build a recipe's regularisers, by their keys in a checkpoint.

    The network must hold its parent's weights.
    """
    found: dict[str, Regularizer] = {}
    if isinstance(network, SubsetTransformer) and isinstance(routing, HeadSubsets):
        found[ASSIGNMENTS] = Assignments(pairs, len(network.subsets), routing, recipe.warmup)
    for method in recipe.regularizers:
        make = stored_registry(Path(workspace.results), method.code).regularizers[method.name].make
        found[f"regularizer {method.name}"] = own = make(network, **dict(method.options))
        require_hooks(own, Regularizer, f"the regulariser `{method.name}`")
    return {name: each.to(workspace.device) for name, each in found.items()}
