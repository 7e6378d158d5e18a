"""Language models as the first layers of an encoder or a decoder (thesis section 5.2)."""

from torch import Tensor

from goodlearner.nn.context import ForwardContext
from goodlearner.nn.loss import training_loss
from goodlearner.nn.regularizers import Batch, Regularizer
from goodlearner.nn.transformer import Stack, Transformer, shifted
from goodlearner.symbols import PAD


def transferred(weights: dict[str, Tensor], into: str) -> dict[str, Tensor]:
    """Rename a parent's weights, or their Fisher values, to the names that they have in the child."""
    if into == "all":
        return weights
    # A language model has seen no source, so it knows nothing of the ratio of lengths.
    return {
        name.replace("decoder.", f"{into}.", 1): each
        for name, each in weights.items()
        if not name.endswith(".line")
    }


def language_model_loss(stack: Stack, tokens: Tensor, depth: int, smoothing: float) -> Tensor:
    """Return the pretraining loss of a stack's first `depth` layers, without cross-attention."""
    states = stack(shifted(tokens), ForwardContext(), causal=True, depth=depth)
    return training_loss(states, stack.embed_tokens.weight, tokens, smoothing)


class LanguageModelLoss(Regularizer):
    """An auxiliary loss that keeps a pretrained stack a language model of its side of the parallel text."""

    def __init__(self, stack: str, depth: int, weight: float, smoothing: float) -> None:
        super().__init__()
        self.stack, self.depth, self.weight, self.smoothing = stack, depth, weight, smoothing

    def graph_key(self, network: Transformer, batch: Batch) -> float:
        return self.weight

    def penalty(self, network: Transformer, batch: Batch) -> Tensor:
        tokens = batch.source if self.stack == "encoder" else batch.target
        assert tokens is not None
        tokens = tokens.masked_fill(batch.target[:, :1] == PAD, PAD)  # in the rows that only fill the batch
        loss = language_model_loss(getattr(network, self.stack), tokens, self.depth, self.smoothing)
        return self.weight * loss / (tokens != PAD).sum()
