"""Language models as the first layers of an encoder or a decoder (thesis section 5.2)."""

from torch import Tensor

from goodlearner.nn.context import Context
from goodlearner.nn.loss import training_loss
from goodlearner.nn.transformer import Stack, shifted


def transferred(weights: dict[str, Tensor], into: str) -> dict[str, Tensor]:
    """A parent's weights, or their Fisher values, under the names that they have in the child."""
    if into == "all":
        return weights
    return {name.replace("decoder.", f"{into}.", 1): weight for name, weight in weights.items()}


def language_model_loss(stack: Stack, tokens: Tensor, depth: int, smoothing: float) -> Tensor:
    """The pretraining loss, through the `depth` inherited layers and without cross-attention."""
    states = stack(shifted(tokens), Context(), causal=True, depth=depth)
    return training_loss(stack, states, tokens, smoothing)
