"""The parts of a Transformer layer. Parameters are named and initialised as in fairseq."""

import math

import torch
from torch import Tensor, nn

from goodlearner.nn.kernels import dropout, for_attention, linear, projected

KeysValues = tuple[Tensor, Tensor]  # each [batch, head, time, width]


class Linear(nn.Linear):
    """A linear layer that computes in the precision of its input, while its weights keep their own."""

    def forward(self, states: Tensor) -> Tensor:
        return linear(states, self.weight, self.bias)


class Dropout(nn.Module):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, states: Tensor) -> Tensor:
        return dropout(states, self.rate) if self.training and self.rate else states


def masked(outputs: Tensor, masks: Tensor | None) -> Tensor:
    """Multiply each module's output by its mask (eq. 6.1).

    The last axis holds the modules' outputs side by side, and the next projection sums them.
    """
    if masks is None:
        return outputs
    return (outputs.unflatten(-1, (masks.size(-1), -1)) * masks[..., None].to(outputs.dtype)).flatten(-2)


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.k_proj, self.v_proj, self.q_proj, self.out_proj = (Linear(width, width) for _ in range(4))
        for projection in (self.k_proj, self.v_proj, self.q_proj):
            nn.init.xavier_uniform_(projection.weight, gain=1 / math.sqrt(2))
        nn.init.xavier_uniform_(self.out_proj.weight)
        nn.init.zeros_(self.out_proj.bias)

    def by_head(self, states: Tensor) -> Tensor:
        return for_attention(states.unflatten(-1, (self.heads, -1)).transpose(1, 2))

    def keys_values(self, states: Tensor) -> KeysValues:
        keys, values = map(self.by_head, projected(states, self.k_proj, self.v_proj))
        return keys, values

    def keys_values_queries(self, states: Tensor) -> list[Tensor]:
        return [self.by_head(each) for each in projected(states, self.k_proj, self.v_proj, self.q_proj)]

    def queries(self, states: Tensor, sentences: int) -> Tensor:
        """Project the queries, and group those of one beam so that they share their sentence's keys."""
        return self.by_head(self.q_proj(states).view(sentences, -1, states.size(-1)))

    def output(self, read: Tensor, states: Tensor, masks: Tensor | None) -> Tensor:
        """Join what the heads have `read`, in the shape of the input `states` and no wider a precision."""
        joined = read.transpose(1, 2)
        if states.dtype == torch.bfloat16:
            joined = joined.to(states.dtype, memory_format=torch.contiguous_format)
        return self.out_proj(masked(joined.reshape(states.shape), masks))  # eq. 6.11
