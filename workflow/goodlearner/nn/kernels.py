"""Quicker ways to the same numbers, mostly for a CPU. The model reads as in the paper without them."""

import math
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

VECTOR = 8  # floats that a CPU instruction takes at once
ROWS_AT_ONCE = 128
FOLDED_WIDTH = 128
MATRIX_UNIT = 64  # a GPU multiplies matrices fastest if their sizes are multiples of this


def on_cpu(tensor: Tensor) -> bool:
    """Whether training takes a CPU's kernels."""
    return tensor.is_cpu


def dropout(states: Tensor, rate: float) -> Tensor:
    if not on_cpu(states):
        return F.dropout(states, rate)
    # The CPU's generator is slow, so each 64-bit draw serves four elements.
    draws = torch.empty(-(-states.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
    uniform = draws.view(torch.int16)[: states.numel()].view(states.shape)
    dropped = round(rate * 2**16)
    kept = uniform.to(states.dtype).ge_(dropped - 2**15)
    return states * kept.mul_(2**16 / (2**16 - dropped))


def projected(states: Tensor, *layers: nn.Linear) -> Sequence[Tensor]:
    """Each layer's output. A GPU trains faster with one wide product. Fisher values need each one's hook."""
    if on_cpu(states) or not layers[0].training:
        return [layer(states) for layer in layers]
    weight, bias = torch.cat([each.weight for each in layers]), torch.cat([each.bias for each in layers])
    return F.linear(states, weight, bias).chunk(len(layers), -1)


def fused_attention(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
    return F.scaled_dot_product_attention(queries, keys, values, attn_mask=bias)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
    """softmax(Q·Kᵀ / √d + bias)·V. `bias` broadcasts to [batch, head, query, key]; −∞ hides a key."""
    if not on_cpu(queries):  # at the length of a sentence, the fused kernel pays only on a GPU
        return fused_attention(queries, keys, values, bias)
    if queries.size(-2) == 1:  # in a search; thousands of tiny matrix products are slower than this
        scores = (queries * keys).sum(-1)[:, :, None] * queries.size(-1) ** -0.5
        weights = (scores if bias is None else scores + bias).mT.softmax(-2)
        return (weights * values).sum(-2, keepdim=True)
    scores, scale, length = queries @ keys.mT, queries.size(-1) ** -0.5, keys.size(-2)
    scores = scale * scores if bias is None else torch.add(bias, scores, alpha=scale)
    # The softmax of a row's last, partial vector would take most of the time.
    weights = F.pad(scores, (0, -length % VECTOR), value=-math.inf).softmax(-1)
    return weights[..., :length] @ values


def aligned_linear(states: Tensor, weight: Tensor) -> Tensor:
    """`F.linear`, with rows added to `weight` for the product alone."""
    return F.linear(states, F.pad(weight, (0, 0, 0, -len(weight) % MATRIX_UNIT)))[..., : len(weight)]


class OutputLoss(torch.autograd.Function):
    """The output layer and its smoothed loss, for so few rows at once that the logits stay in cache."""

    @staticmethod
    def forward(context: Any, states: Tensor, weight: Tensor, target: Tensor, smoothing: float) -> Tensor:
        # The smoothed target is `each` on every symbol, and `extra` more on the right one.
        each = smoothing / (len(weight) - 1)
        extra = 1 - smoothing - each
        expected_weight = extra * weight[target] + each * weight.sum(0)
        for_weight = (
            (-each * states.sum(0)).repeat(len(weight), 1).index_add_(0, target, states, alpha=-extra)
        )
        for_states, loss = -expected_weight, -(states * expected_weight).sum(1)
        for rows in (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(states), ROWS_AT_ONCE)):
            logits = F.linear(states[rows], weight)
            probabilities = logits.softmax(-1)
            loss[rows] += logits.amax(-1) - probabilities.amax(-1).log()  # the log of the normaliser
            for_states[rows].addmm_(probabilities, weight)
            for_weight.addmm_(probabilities.T, states[rows])
        context.save_for_backward(for_states, for_weight)
        return loss.sum()

    @staticmethod
    def backward(context: Any, *upstream: Tensor) -> tuple[Tensor, Tensor, None, None]:
        for_states, for_weight = context.saved_tensors
        return upstream[0] * for_states, upstream[0] * for_weight, None, None


def top_places(values: Tensor, count: int) -> Tensor:
    """Of each row's largest values. They lie in the columns of a folded row that have the largest maxima."""
    length = values.size(1)
    if not values.is_cpu or length < 4 * FOLDED_WIDTH or count > FOLDED_WIDTH:
        return values.topk(count).indices
    folded = F.pad(values, (0, -length % FOLDED_WIDTH), value=-math.inf).unflatten(1, (-1, FOLDED_WIDTH))
    columns = folded.amax(1).topk(count, sorted=False).indices
    places = (columns[:, :, None] + torch.arange(0, length, FOLDED_WIDTH)).flatten(1)
    return places.gather(1, folded.flatten(1).gather(1, places).topk(count).indices).clamp(max=length - 1)


def add_squares(total: Tensor, gradients: Tensor) -> None:
    if gradients.is_cpu and gradients.dim() > 2:  # one pass over a matrix in place of three
        for gradient in gradients:
            total.addcmul_(gradient, gradient)
    else:
        total += gradients.square().sum(0)
