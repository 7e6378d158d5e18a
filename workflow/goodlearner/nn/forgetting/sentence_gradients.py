"""Computes each sentence's own gradient, from one backward pass over a batch.

A layer's gradient is a sum over positions, of terms made from its input and its output's gradient. Here the
terms are summed within each sentence alone.
"""

from collections.abc import Iterator
from contextlib import ExitStack

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from goodlearner.nn.loss import cross_entropy
from goodlearner.nn.transformer import Transformer

LAYERS = (nn.Linear, nn.LayerNorm, nn.Embedding)


def sentence_gradients(
    model: Transformer, source: Tensor | None, target: Tensor, smoothing: float
) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield each parameter once, with its gradient for every sentence as a tensor [sentence, ...]."""
    calls: list[tuple[nn.Module, Tensor, Tensor]] = []

    def record(layer: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        calls.append((layer, inputs[0].detach(), output))

    with ExitStack() as hooks:
        for module in model.modules():
            if isinstance(module, LAYERS):
                hooks.enter_context(module.register_forward_hook(record))
        states = model.states(model.encode(source), target)
    logits = model.decoder.logits(states)
    outputs = [logits, *(output for _, _, output in calls)]
    for_logits, *upstreams = torch.autograd.grad(cross_entropy(logits, target, smoothing), outputs)

    # A tied table gathers from the output layer and from each lookup.
    tables: dict[Tensor, Tensor] = {model.decoder.embed_tokens.weight: for_logits.mT @ states.detach()}
    for (layer, inputs, _), upstream in zip(calls, upstreams, strict=True):
        if isinstance(layer, nn.Embedding):
            if layer.weight not in tables:
                tables[layer.weight] = upstream.new_zeros(len(target), *layer.weight.shape)
            tables[layer.weight].scatter_add_(1, inputs[..., None].expand_as(upstream), upstream)
        elif isinstance(layer, nn.LayerNorm):
            yield (
                layer.weight,
                (upstream * F.layer_norm(inputs, layer.normalized_shape, eps=layer.eps)).sum(1),
            )
            yield layer.bias, upstream.sum(1)
        elif isinstance(layer, nn.Linear):
            yield layer.weight, upstream.mT @ inputs
            yield layer.bias, upstream.sum(1)
    yield from tables.items()
