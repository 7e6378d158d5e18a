"""CUDA graphs. A GPU runs the kernels of a pass faster than Python can launch them, so they are replayed."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from goodlearner.nn.objective import Objective
from goodlearner.nn.regularizers import Batch
from goodlearner.nn.transformer import Transformer
from goodlearner.symbols import PAD

MOST_GRAPHS = 512  # each shape of a batch needs its own
LENGTH_STEP = 8


def with_common_shape(batch: Batch) -> Batch:
    """Pads the shorter side, so that fewer shapes occur, but never past the longer one."""
    if batch.source is None:
        return batch
    longest = max(batch.source.size(1), batch.target.size(1))
    source, target = (
        F.pad(side, (0, min(-side.size(1) % LENGTH_STEP, longest - side.size(1))), value=PAD)
        for side in (batch.source, batch.target)
    )
    return replace(batch, source=source, target=target)


class Pass(nn.Module):
    def __init__(self, objective: Objective, network: Transformer) -> None:
        super().__init__()
        self.losses, self.network = objective.losses, network

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        return self.losses(self.network, batch)


class KnownGradients(torch.autograd.Function):
    """Hands the gradients that a graph has already found to the engine's own backward pass."""

    @staticmethod
    def forward(context: Any, total: Tensor, gradients: list[Tensor], *parameters: Tensor) -> Tensor:
        context.gradients = gradients
        return total.clone()

    @staticmethod
    def backward(context: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *torch._foreach_mul(context.gradients, upstream[0])


@dataclass(frozen=True)
class Recording:
    graph: "torch.cuda.CUDAGraph"
    inputs: Batch
    used: list[Tensor]  # the parameters that get a gradient


class Graphs:
    """Stands in for `Objective.losses`. Each result must be differentiated before the next call."""

    def __init__(self, objective: Objective, network: Transformer) -> None:
        self.objective, self.whole_pass = objective, Pass(objective, network)
        self.recordings: dict[Hashable, Recording | None] = {}  # none for a shape that was met only once
        self.settings: list[Hashable] = []
        # All graphs share these, and their working memory.
        self.gradients: dict[Tensor, Tensor] = {each: torch.empty_like(each) for each in network.parameters()}
        weight = next(network.parameters())
        self.outputs, self.tokens = weight.new_zeros(2), weight.new_zeros(())
        self.pool = torch.cuda.graph_pool_handle()

    def record(self, batch: Batch) -> Recording:
        source = None if batch.source is None else batch.source.clone()
        inputs = Batch(source, batch.target.clone(), self.tokens, update=batch.update)  # type: ignore[arg-type]
        # The parameters themselves may still be tied to an earlier pass, on a stream that cannot be recorded.
        named = {name: each for name, each in self.whole_pass.named_parameters() if each.requires_grad}
        leaves = {name: each.detach().requires_grad_() for name, each in named.items()}
        # NCCL's watchdog thread uses CUDA too.
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), self.pool, capture_error_mode="thread_local"):
            total, loss = torch.func.functional_call(self.whole_pass, leaves, (replace(inputs),))
            gradients = torch.autograd.grad(total, list(leaves.values()), allow_unused=True)
            found = {
                key: each for key, each in zip(named.values(), gradients, strict=True) if each is not None
            }
            torch._foreach_copy_([self.gradients[each] for each in found], list(found.values()))
            self.outputs.copy_(torch.stack([total, loss]).detach())
        return Recording(graph, inputs, list(found))

    def replay(self, recording: Recording, batch: Batch) -> tuple[Tensor, Tensor]:
        if recording.inputs.source is not None and batch.source is not None:
            recording.inputs.source.copy_(batch.source)
        recording.inputs.target.copy_(batch.target)
        recording.graph.replay()
        total, loss = self.outputs.clone()
        gradients = [self.gradients[each] for each in recording.used]
        return KnownGradients.apply(total, gradients, *recording.used), loss

    def __call__(self, network: Transformer, batch: Batch) -> tuple[Tensor, Tensor]:
        settings = [each.graph_key(network, batch) for each in self.objective]
        if None in settings or not network.training:
            return self.objective.losses(network, batch)
        if settings != self.settings:
            self.settings, self.recordings, self.pool = settings, {}, torch.cuda.graph_pool_handle()
        batch = with_common_shape(batch)
        self.tokens.fill_(batch.tokens)
        shape = None if batch.source is None else batch.source.shape, batch.target.shape
        has_room = sum(map(bool, self.recordings.values())) < MOST_GRAPHS
        if shape in self.recordings and not self.recordings[shape] and has_room:
            self.recordings[shape] = self.record(batch)
        recording = self.recordings.setdefault(shape, None)
        return self.replay(recording, batch) if recording else self.objective.losses(network, batch)
