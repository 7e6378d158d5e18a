"""The modular Transformer (thesis section 6.1.2)."""

from collections.abc import Iterator

import torch
from torch import Tensor

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.routing import Controllers
from goodlearner.nn.context import ForwardContext
from goodlearner.nn.regularizers import Batch, Regularizer
from goodlearner.nn.routing.controller import Controller, temperature
from goodlearner.nn.transformer import Transformer, VocabularySizes

# The thesis's name for each block of each stack.
BLOCK_TYPES = {
    "encoder_attn": ("encoder", "self_attn"),
    "encoder_ffn": ("encoder", "ffn"),
    "decoder_attn": ("decoder", "self_attn"),
    "enc_dec_attn": ("decoder", "encoder_attn"),
    "decoder_ffn": ("decoder", "ffn"),
}


class ModularTransformer(Transformer):
    def __init__(self, recipe: Recipe, symbols: VocabularySizes, settings: Controllers) -> None:
        super().__init__(recipe, symbols)
        self.settings = settings
        self.sites: dict[Controller, tuple[str, int]] = {}  # block type, and layer from 1
        for block_type, (stack, block) in BLOCK_TYPES.items():
            if settings.blocks == "full" or block_type.endswith(settings.blocks):
                modules = settings.gating.ffn_modules if block == "ffn" else recipe.heads
                for number, layer in enumerate(getattr(self, stack).layers, 1):
                    layer.gates[block] = controller = Controller(recipe, settings, modules)
                    self.sites[controller] = block_type, number

    def anneal(self, updates: int | Tensor) -> None:
        now = temperature(self.settings.gating, updates)
        for controller in self.sites:
            controller.temperature = now

    def soften(self, updates: int) -> None:
        """Use soft masks for testing from now on, at the temperature that training had after `updates`."""
        self.anneal(updates)
        for controller in self.sites:
            controller.is_tested_soft = True

    def counts(self, context: ForwardContext) -> Iterator[tuple[tuple[str, int], Tensor, Tensor]]:
        """Yield each block with how often each module was on [sentence, module], and its decisions
        [sentence].
        """
        for controller, site in self.sites.items():
            masks, real = context.decisions[controller]
            yield site, (masks * real[..., None]).sum(1), real.sum(1)

    def budget_loss(self, context: ForwardContext) -> Tensor:
        """Return the budget term of eq. 6.10, summed over sentences."""
        counts = list(self.counts(context))
        active = sum(on.sum(1) for _, on, _ in counts)
        possible = sum(on.size(1) * decisions for _, on, decisions in counts)
        distance = torch.as_tensor(active / possible - self.settings.budget).abs()
        has_target = context.real[:, 0]  # a row that only fills the batch has none
        return self.settings.gating.budget_weight * (distance * has_target).sum()


class BudgetRegularizer(Regularizer):
    """Anneals the controllers' temperature, and adds the loss that holds them to their budget."""

    def graph_key(self, network: ModularTransformer, batch: Batch) -> bool:
        return True

    def before_batch(self, network: ModularTransformer, batch: Batch) -> None:
        network.anneal(batch.update)

    def summed_penalty(self, network: ModularTransformer, batch: Batch) -> Tensor:
        assert batch.context is not None
        return network.budget_loss(batch.context)
