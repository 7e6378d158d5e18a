"""Whole updates as CUDA graphs. A GPU runs their kernels faster than Python can launch them.

A replay repeats whatever the host decided while it was recorded. So all that changes between updates is
written into tensors that stay in their place: the sentences, the counts, the rate and the gradients.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from math import ceil

import torch
from torch import Tensor

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.files import Json
from goodlearner.engine.speed.shapes import with_common_shape
from goodlearner.engine.updaters import Updater, as_batch, summed_over_processes, tokens_of
from goodlearner.nn.optimizers import scale_and_clip
from goodlearner.nn.regularizers import Batch

Work = Callable[[], None]


class CudaGraphRecorder:
    """Runs a piece of work once as usual, which loads its kernels, and from then on as a CUDA graph."""

    def __init__(self) -> None:
        self.stream = torch.cuda.Stream()  # the default one cannot be recorded
        self.forget()

    def forget(self) -> None:
        self.met: set[Hashable] = set()
        self.graphs: dict[Hashable, torch.cuda.CUDAGraph] = {}
        self.pool = torch.cuda.graph_pool_handle()  # the graphs share their working memory

    @contextmanager
    def on_own_stream(self) -> Iterator[None]:
        usual = torch.cuda.current_stream()
        self.stream.wait_stream(usual)
        with torch.cuda.stream(self.stream):
            yield
        usual.wait_stream(self.stream)

    def run(self, key: Hashable, work: Work) -> None:
        if key not in self.met:
            self.met.add(key)
            with self.on_own_stream():
                work()
            return
        if key not in self.graphs:
            self.graphs[key] = torch.cuda.CUDAGraph()
            # NCCL's watchdog thread uses CUDA too.
            with torch.cuda.graph(
                self.graphs[key], self.pool, self.stream, capture_error_mode="thread_local"
            ):
                work()
        self.graphs[key].replay()


def can_be_replayed(updater: Updater, sample: Json) -> bool:
    return None not in graph_keys(updater, sample)


def graph_keys(updater: Updater, sample: Json) -> list[Hashable]:
    batch = as_batch(sample, updater.updates)
    return [each.graph_key(updater.network, batch) for each in updater.objective]


class CudaGraphStep:
    """Replaces an engine's `step` by the replay of a CUDA graph, on that engine's own network and
    optimiser.
    """

    def __init__(self, updater: Updater, recipe: Recipe, processes: int = 1) -> None:
        self.updater, self.processes, self.clip_norm = updater, processes, recipe.clip_norm
        self.batch_tokens = ceil(recipe.batch_tokens / processes)
        self.parameters = list(updater.network.parameters())
        self.recorder = CudaGraphRecorder()
        self.keys: list[Hashable] | None = None
        self.sides: dict[Hashable, Tensor] = {}
        self.tokens, self.scale, self.rate, self.loss = (self.parameters[0].new_zeros(()) for _ in range(4))
        self.update = self.parameters[0].new_zeros((), dtype=torch.long)

    def placed(self, name: str, side: Tensor) -> Tensor:
        key = name, side.shape
        if key not in self.sides:
            self.sides[key] = torch.empty_like(side, device=self.loss.device)
        return self.sides[key].copy_(side.pin_memory() if self.loss.is_cuda else side, non_blocking=True)

    def add_gradients(self, source: Tensor | None, target: Tensor, is_first: bool) -> None:
        batch = Batch(source, target, self.tokens, update=self.update)
        total, loss = self.updater.objective.losses(self.updater.network, batch)
        has_part = self.tokens > 0  # a process may have none in this batch
        trained = [each for each in self.parameters if each.requires_grad]
        sums, gradients = [self.loss], [has_part * loss.detach()]
        for each, gradient in zip(
            trained, torch.autograd.grad(has_part * total, trained, allow_unused=True), strict=True
        ):
            if gradient is not None:
                if each.grad is None:
                    each.grad = torch.zeros_like(each)
                sums.append(each.grad)
                gradients.append(gradient.contiguous())
        (torch._foreach_copy_ if is_first else torch._foreach_add_)(sums, gradients)

    def move_weights(self) -> None:
        scale_and_clip(self.parameters, self.scale, self.clip_norm)
        self.updater.optimizer.step_on_device(self.rate)

    def work(self, source: Tensor | None, target: Tensor, is_first: bool, moves: bool) -> None:
        self.add_gradients(source, target, is_first)
        if moves:
            self.move_weights()

    def run(self, sample: Json, is_first: bool, moves: bool) -> None:
        sample = with_common_shape(sample, self.batch_tokens)
        source = None if sample.get("source") is None else self.placed("source", sample["source"])
        target = self.placed("target", sample["target"])
        self.tokens.fill_(sample["tokens"])
        self.recorder.run(
            (target.shape, is_first, moves), partial(self.work, source, target, is_first, moves)
        )

    def step(self, samples: list[Json]) -> tuple[Tensor, int]:
        updater, tokens, keys = self.updater, tokens_of(samples), graph_keys(self.updater, samples[0])
        if keys != self.keys:
            self.keys = keys
            self.recorder.forget()
            updater.optimizer.zero_grad()
        if None in keys:
            return updater.step(samples)
        torch.manual_seed(updater.seed + updater.updates)
        if not updater.network.training:
            updater.network.train()
        self.update.fill_(updater.updates)
        self.rate.fill_(updater.rate(updater.updates))
        self.scale.fill_(1 / tokens)
        for number, sample in enumerate(samples, 1):
            self.run(sample, is_first=number == 1, moves=number == len(samples) and self.processes == 1)
        loss = self.loss
        if self.processes > 1:
            loss = summed_over_processes(self.parameters, loss)
            self.move_weights()
        updater.optimizer.count_step()
        updater.updates += 1
        updater.objective.after_update(updater.network)
        return loss / tokens, tokens
