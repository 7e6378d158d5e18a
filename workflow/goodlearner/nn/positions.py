"""Position encodings: sinusoidal, learned, rotary, ALiBi and others. Positions count from 0."""

import math

import torch
from torch import Tensor, nn

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.length_model import LengthModel
from goodlearner.symbols import MOST_SUBWORDS

FIRST_POSITION = 2  # fairseq counts from just after its padding id
LEARNED_POSITIONS = MOST_SUBWORDS + 2  # with a tag and the end token
BASE = 10_000


def sinusoids(positions: Tensor, width: int) -> Tensor:
    half = width // 2
    frequencies = torch.exp(torch.arange(half, device=positions.device) * -(math.log(BASE) / (half - 1)))
    angles = (positions[..., None] + FIRST_POSITION) * frequencies
    return torch.cat([angles.sin(), angles.cos()], dim=-1)


class NoPositions(nn.Module):
    """The base of all position schemes, each of which overrides some of these hooks.

    Used alone, it leaves the decoder's causal mask as the only sign of word order.
    """

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe

    def embedded(self, states: Tensor, positions: Tensor) -> Tensor:
        """Return the stack's input, from its token embeddings [row, time, width]."""
        return states

    def rotated(self, vectors: Tensor, positions: Tensor) -> Tensor:
        """Return the queries or keys of self-attention [row, head, time, width], with any rotation
        applied.
        """
        return vectors

    def biased(self, bias: Tensor | None, positions: Tensor, keys: int) -> Tensor | None:
        """Return what self-attention adds to its scores. `bias` holds the attention mask, if there is one."""
        return bias

    def narrowed(self, attention_mask: Tensor | None, positions: Tensor, keys: int) -> Tensor | None:
        """Return the mask [time, keys] of a decoder's self-attention, given the causal one."""
        return attention_mask

    def calibrate(self, lengths: LengthModel) -> None:
        """Learn the ratio of source to target lengths before training. Buffers are saved with the weights."""

    def with_source(self, states: Tensor, positions: Tensor, source_lengths: Tensor) -> Tensor:
        """Return a decoder's input, after `embedded`. `source_lengths` [row] count the end token."""
        return states

    def biased_to_source(self, bias: Tensor, positions: Tensor, source_lengths: Tensor) -> Tensor:
        """Return what cross-attention adds to its scores. `bias` [sentence, 1, 1, key] hides the padding."""
        return bias


class Sinusoidal(NoPositions):
    def embedded(self, states: Tensor, positions: Tensor) -> Tensor:
        return states + sinusoids(positions, self.recipe.width)


class Offset(Sinusoidal):
    """Sinusoidal positions that start at a random offset in training (Kiyono et al., 2021)."""

    def embedded(self, states: Tensor, positions: Tensor) -> Tensor:
        if self.training:
            positions = positions + torch.randint(
                self.recipe.max_offset + 1, (len(states), 1), device=positions.device
            )
        return super().embedded(states, positions)


class Learned(NoPositions):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.table = nn.Embedding(LEARNED_POSITIONS, recipe.width)
        nn.init.normal_(self.table.weight, std=recipe.width**-0.5)

    def embedded(self, states: Tensor, positions: Tensor) -> Tensor:
        return states + self.table(positions.clamp(max=LEARNED_POSITIONS - 1).expand(len(states), -1))


class Rotary(NoPositions):
    """Rotary position embeddings (RoPE; Su et al., 2021), which turn pairs of coordinates by their
    position.
    """

    def rotated(self, vectors: Tensor, positions: Tensor) -> Tensor:
        pairs, odd = divmod(vectors.size(-1), 2)
        first, second, rest = vectors.split([pairs, pairs, odd], dim=-1)
        angles = positions[:, None] * BASE ** (-torch.arange(pairs, device=positions.device) / pairs)
        cos, sin = angles.cos(), angles.sin()
        return torch.cat([first * cos - second * sin, first * sin + second * cos, rest], dim=-1).to(
            vectors.dtype
        )


class Alibi(NoPositions):
    """ALiBi (Press et al., 2022): each head's scores fall with distance, in an encoder to both sides."""

    def biased(self, bias: Tensor | None, positions: Tensor, keys: int) -> Tensor:
        heads = self.recipe.heads
        slopes = 2 ** (-8 * torch.arange(1, heads + 1, device=positions.device) / heads)
        distances = (positions[:, None] - torch.arange(keys, device=positions.device)).abs()
        penalty = -slopes[None, :, None, None] * distances
        return penalty if bias is None else bias + penalty
