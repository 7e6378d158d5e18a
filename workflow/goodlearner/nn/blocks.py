"""The parts of a Transformer layer. Parameters are named and initialised as in fairseq."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

KeysValues = tuple[Tensor, Tensor]  # each [batch, head, time, width]
VECTOR = 8  # floats that a CPU instruction takes at once


class Dropout(nn.Module):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, states: Tensor) -> Tensor:
        if not self.training or self.rate == 0:
            return states
        if not states.is_cpu:
            return F.dropout(states, self.rate)
        # The CPU's generator is slow, so each 64-bit draw serves four elements.
        draws = torch.empty(-(-states.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        uniform = draws.view(torch.int16)[: states.numel()].view(states.shape)
        dropped = round(self.rate * 2**16)
        kept = uniform.to(states.dtype).ge_(dropped - 2**15)
        return states * kept.mul_(2**16 / (2**16 - dropped))


def masked(outputs: Tensor, masks: Tensor | None) -> Tensor:
    """Eq. 6.1. The last axis holds the modules' outputs side by side, and the next projection sums them."""
    if masks is None:
        return outputs
    return (outputs.unflatten(-1, (masks.size(-1), -1)) * masks[..., None]).flatten(-2)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
    """Scaled dot-product attention. `bias` broadcasts to [batch, head, query, key]; −∞ hides a key."""
    if not queries.is_cpu:  # at the length of a sentence, the fused kernel pays only on a GPU
        return F.scaled_dot_product_attention(queries, keys, values, attn_mask=bias)
    scores, scale, length = queries @ keys.mT, queries.size(-1) ** -0.5, keys.size(-2)
    scores = scale * scores if bias is None else torch.add(bias, scores, alpha=scale)
    # The softmax of a row's last, partial vector would take most of the time.
    weights = F.pad(scores, (0, -length % VECTOR), value=-math.inf).softmax(-1)
    return weights[..., :length] @ values


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.k_proj, self.v_proj, self.q_proj, self.out_proj = (nn.Linear(width, width) for _ in range(4))
        for projection in (self.k_proj, self.v_proj, self.q_proj):
            nn.init.xavier_uniform_(projection.weight, gain=1 / math.sqrt(2))
        nn.init.xavier_uniform_(self.out_proj.weight)
        nn.init.zeros_(self.out_proj.bias)

    def by_head(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def keys_values(self, states: Tensor) -> KeysValues:
        return self.by_head(self.k_proj(states)), self.by_head(self.v_proj(states))

    def queries(self, states: Tensor, sentences: int) -> Tensor:
        """The hypotheses of one beam share their sentence's keys, by posing as its queries."""
        return self.by_head(self.q_proj(states).view(sentences, -1, states.size(-1)))

    def output(self, read: Tensor, shape: torch.Size, masks: Tensor | None) -> Tensor:
        return self.out_proj(masked(read.transpose(1, 2).reshape(shape), masks))  # eq. 6.11
