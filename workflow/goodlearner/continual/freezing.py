"""Keeps chosen entries of the weights exactly as they are."""

import torch
from torch import nn

from goodlearner.continual.base import Method, ParameterCopies, Weights, old_part, parameters_named


class Freeze(Method):
    """Puts the entries back where `masks` are true, after each update. That also undoes weight decay."""

    def __init__(self, model: nn.Module, masks: Weights) -> None:
        super().__init__()
        self.old, self.masks = ParameterCopies(parameters_named(model, masks)), ParameterCopies(masks)

    @torch.no_grad()
    def after_update(self, model: nn.Module) -> None:
        for name, parameter in parameters_named(model, self.old).items():
            old, mask = self.old.beside(name, parameter), self.masks.beside(name, parameter).bool()
            held = old_part(name, parameter, old)
            held.copy_(torch.where(mask, old, held))
