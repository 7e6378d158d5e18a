"""Faster implementations of standard operations, mostly for a CPU. They give the same numbers."""

import math
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

VECTOR = 8  # floats that a CPU instruction takes at once
ROWS_AT_ONCE, ROW_MULTIPLE = 128, 16  # of the output layer in training
BLOCK = 32  # values of a row, whose maximum is much cheaper than `topk`
LOG2_E = math.log2(math.e)
MATRIX_UNIT = 64  # a GPU multiplies matrices fastest if their sizes are multiples of this


def on_cpu(tensor: Tensor) -> bool:
    """Tell whether the CPU's kernels are to be used for a tensor. Tests patch this to run the GPU's code."""
    return tensor.is_cpu


def in_fp32(tensor: Tensor) -> Tensor:
    """Widen a bf16 tensor, and leave any other as it is."""
    return tensor.float() if tensor.dtype == torch.bfloat16 else tensor


def linear(states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    if not on_cpu(states):  # where autocast chooses the precision
        return F.linear(states, weight, bias)
    return F.linear(states, weight.to(states.dtype), bias.to(states.dtype))


def dropout(states: Tensor, rate: float) -> Tensor:
    if not on_cpu(states):
        return F.dropout(states, rate)
    # The CPU's generator is slow, so each 64-bit draw serves four elements.
    draws = torch.empty(-(-states.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
    uniform = draws.view(torch.int16)[: states.numel()].view(states.shape)
    dropped = round(rate * 2**16)
    kept = uniform.ge_(dropped - 2**15).to(states.dtype)
    return (states * kept).mul_(2**16 / (2**16 - dropped))  # in bf16, a scaled mask would round the scale


def projected(states: Tensor, *layers: nn.Linear) -> Sequence[Tensor]:
    """Apply several linear layers to the same states.

    On a GPU, training fuses them into one wide product. Elsewhere they run apart, since the Fisher estimate
    hooks each of them.
    """
    if on_cpu(states) or not layers[0].training:
        return [layer(states) for layer in layers]
    weight, bias = torch.cat([each.weight for each in layers]), torch.cat([each.bias for each in layers])
    return linear(states, weight, bias).chunk(len(layers), -1)


def for_attention(heads: Tensor) -> Tensor:
    """Widen bf16 heads to fp32 on a CPU, where oneDNN would build a bf16 kernel for each pair of lengths."""
    if on_cpu(heads) and heads.dtype == torch.bfloat16:
        return heads.to(torch.float32, memory_format=torch.contiguous_format)
    return heads


def fused_attention(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
    return F.scaled_dot_product_attention(queries, keys, values, attn_mask=bias)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
    """Return softmax(Q·Kᵀ / √d + bias)·V.

    `bias` broadcasts to [batch, head, query, key], and −∞ hides a key.
    """
    if not on_cpu(queries):  # at the length of a sentence, the fused kernel pays only on a GPU
        return fused_attention(queries, keys, values, bias)
    scores, scale, length = queries @ keys.mT, queries.size(-1) ** -0.5, keys.size(-2)
    scores = scale * scores if bias is None else torch.add(bias, scores, alpha=scale)
    if length % VECTOR == 0:
        return scores.softmax(-1) @ values
    # The softmax of a row's last, partial vector would take most of the time.
    weights = F.pad(scores, (0, -length % VECTOR), value=-math.inf).softmax(-1)
    return weights[..., :length] @ values


def aligned_linear(states: Tensor, weight: Tensor) -> Tensor:
    """Compute `F.linear` with `weight` padded to a size that a GPU multiplies quickly."""
    return F.linear(states, F.pad(weight, (0, 0, 0, -len(weight) % MATRIX_UNIT)))[..., : len(weight)]


class OutputLoss(torch.autograd.Function):
    """The output layer and its smoothed loss, for so few rows at once that the logits stay in cache.

    The matrix products have the precision of `states`. The softmax and all sums have that of `weight`.
    """

    @staticmethod
    def forward(context: Any, states: Tensor, weight: Tensor, target: Tensor, smoothing: float) -> Tensor:
        # The smoothed target is `each` on every symbol, and `extra` more on the right one.
        each = smoothing / (len(weight) - 1)
        extra = 1 - smoothing - each
        tokens, summed_states, summed_weight = len(states), states.sum(0, dtype=weight.dtype), weight.sum(0)
        # Rows of zeros, which add nothing to the weights' gradient, leave the products few shapes.
        states, target = (
            F.pad(states, (0, 0, 0, -tokens % ROW_MULTIPLE)),
            F.pad(target, (0, -tokens % ROW_MULTIPLE)),
        )
        table, losses = weight.to(states.dtype), weight.new_empty(len(states), 1)
        for_states, for_weight = torch.empty_like(states), (-each * summed_states).repeat(len(weight), 1)
        for rows in (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(states), ROWS_AT_ONCE)):
            logits, right = F.linear(states[rows], table).to(weight.dtype), target[rows, None]
            highest = logits.amax(1, keepdim=True)
            losses[rows] = highest - extra * logits.gather(1, right)
            # exp2 is twice as fast as exp.
            odds = torch.add(-LOG2_E * highest, logits, alpha=LOG2_E, out=logits).exp2_()
            normalizer = odds.sum(1, keepdim=True)
            losses[rows] += normalizer.log()
            errors = odds.scatter_add_(1, right, -extra * normalizer).to(states.dtype)
            for_states[rows] = (errors @ table) / normalizer - each * summed_weight
            scaled = (states[rows] / normalizer).to(states.dtype)
            if states.dtype == weight.dtype:
                for_weight.addmm_(errors.T, scaled)
            else:
                for_weight += errors.T @ scaled
        context.save_for_backward(for_states[:tokens], for_weight)
        return losses[:tokens].sum() - each * summed_states @ summed_weight

    @staticmethod
    def backward(context: Any, *upstream: Tensor) -> tuple[Tensor, Tensor, None, None]:
        for_states, for_weight = context.saved_tensors
        return upstream[0] * for_states, upstream[0] * for_weight, None, None


def top_indices(values: Tensor, count: int) -> Tensor:
    """Return the indices of each row's `count` largest values, searching only the blocks with the largest
    maxima.
    """
    length = values.size(1)
    if not values.is_cpu or length < 4 * count * BLOCK:
        return values.topk(count).indices
    whole = length - length % BLOCK
    blocks = values[:, :whole].unflatten(1, (-1, BLOCK)).amax(2).topk(count, sorted=False).indices
    indices = (BLOCK * blocks[:, :, None] + torch.arange(BLOCK)).flatten(1)
    indices = torch.cat([indices, torch.arange(whole, length).expand(len(values), -1)], dim=1)
    return indices.gather(1, values.gather(1, indices).topk(count).indices)


def add_squares(total: Tensor, gradients: Tensor) -> None:
    if gradients.is_cpu and gradients.dim() > 2:  # one pass over a matrix in place of three
        for gradient in gradients:
            total.addcmul_(gradient, gradient)
    else:
        total += gradients.square().sum(0)
