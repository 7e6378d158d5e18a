"""How a stack learns where each token stands. `places` count from 0."""

import math

import torch
from torch import Tensor, nn

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.length_model import LengthModel
from goodlearner.symbols import MOST_SUBWORDS

FIRST_POSITION = 2  # fairseq counts from just after its padding id
LEARNED_POSITIONS = MOST_SUBWORDS + 2  # with a tag and the end token
BASE = 10_000


def sinusoids(places: Tensor, width: int) -> Tensor:
    half = width // 2
    frequencies = torch.exp(torch.arange(half, device=places.device) * -(math.log(BASE) / (half - 1)))
    angles = (places[..., None] + FIRST_POSITION) * frequencies
    return torch.cat([angles.sin(), angles.cos()], dim=-1)


class NoPositions(nn.Module):
    """A scheme overrides some of these. Without any, only the decoder's causal mask tells of order."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe

    def embedded(self, states: Tensor, places: Tensor) -> Tensor:
        """The stack's input, from its token embeddings."""
        return states

    def rotated(self, vectors: Tensor, places: Tensor) -> Tensor:
        """The queries or keys of self-attention, [batch, head, time, width]."""
        return vectors

    def biased(self, bias: Tensor | None, places: Tensor, keys: int) -> Tensor | None:
        """What self-attention adds to its scores."""
        return bias

    def narrowed(self, hidden: Tensor | None, places: Tensor, keys: int) -> Tensor | None:
        """The keys that a decoder's self-attention does not see, from those that come later."""
        return hidden

    def calibrate(self, lengths: LengthModel) -> None:
        """Before training. What a scheme keeps in its buffers is saved with the weights."""

    def with_source(self, states: Tensor, places: Tensor, source_lengths: Tensor) -> Tensor:
        """A decoder's input, after `embedded`. The lengths count end tokens, and are one for each row."""
        return states

    def biased_to_source(self, bias: Tensor, places: Tensor, source_lengths: Tensor) -> Tensor:
        """What cross-attention adds to its scores, from the bias [sentence, 1, 1, key] that hides padding."""
        return bias


class Sinusoidal(NoPositions):
    def embedded(self, states: Tensor, places: Tensor) -> Tensor:
        return states + sinusoids(places, self.recipe.width)


class Offset(Sinusoidal):
    """In training, each sentence starts at a random position (Kiyono et al., 2021)."""

    def embedded(self, states: Tensor, places: Tensor) -> Tensor:
        if self.training:
            places = places + torch.randint(
                self.recipe.max_offset + 1, (len(states), 1), device=places.device
            )
        return super().embedded(states, places)


class Learned(NoPositions):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.table = nn.Embedding(LEARNED_POSITIONS, recipe.width)
        nn.init.normal_(self.table.weight, std=recipe.width**-0.5)

    def embedded(self, states: Tensor, places: Tensor) -> Tensor:
        return states + self.table(places.clamp(max=LEARNED_POSITIONS - 1).expand(len(states), -1))


class Rotary(NoPositions):
    """Turns each pair of coordinates by an angle proportional to the position (Su et al., 2021)."""

    def rotated(self, vectors: Tensor, places: Tensor) -> Tensor:
        pairs, odd = divmod(vectors.size(-1), 2)
        first, second, rest = vectors.split([pairs, pairs, odd], dim=-1)
        angles = places[:, None] * BASE ** (-torch.arange(pairs, device=places.device) / pairs)
        cos, sin = angles.cos(), angles.sin()
        return torch.cat([first * cos - second * sin, first * sin + second * cos, rest], dim=-1).to(
            vectors.dtype
        )


class Alibi(NoPositions):
    """Each head's scores fall with distance, in an encoder to both sides (Press et al., 2022)."""

    def biased(self, bias: Tensor | None, places: Tensor, keys: int) -> Tensor:
        heads = self.recipe.heads
        slopes = 2 ** (-8 * torch.arange(1, heads + 1, device=places.device) / heads)
        distances = (places[:, None] - torch.arange(keys, device=places.device)).abs()
        penalty = -slopes[None, :, None, None] * distances
        return penalty if bias is None else bias + penalty
