"""Picks the network that a model's description asks for."""

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.routing import Controllers, HeadSubsets, Routing
from goodlearner.core.errors import UserError
from goodlearner.nn.copying import CopyingTransformer
from goodlearner.nn.regularizers import Regularizer
from goodlearner.nn.routing.head_subsets import SubsetTransformer
from goodlearner.nn.routing.modular import BudgetRegularizer, ModularTransformer
from goodlearner.nn.transformer import Transformer, VocabularySizes


def new_network(recipe: Recipe, symbols: VocabularySizes, routing: Routing | None) -> Transformer:
    if recipe.copying and routing:
        raise UserError("a modular model cannot have `copying`")
    if isinstance(routing, Controllers):
        return ModularTransformer(recipe, symbols, routing)
    if isinstance(routing, HeadSubsets):
        return SubsetTransformer(recipe, symbols, routing)
    return (CopyingTransformer if recipe.copying else Transformer)(recipe, symbols)


def own_regularizers(network: Transformer) -> list[Regularizer]:
    """Return the regularisers without which this kind of network cannot be trained."""
    return [BudgetRegularizer()] if isinstance(network, ModularTransformer) else []
