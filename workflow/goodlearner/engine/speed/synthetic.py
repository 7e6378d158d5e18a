"""Builds a workload's model with synthetic batches and penalties, so that it can be timed without
a corpus.
"""

import time
from collections.abc import Callable, Sequence

import torch

from goodlearner.continual import Ewc
from goodlearner.core.descriptions.routing import HeadSubsets
from goodlearner.core.descriptions.workloads import PenaltySpec, Workload
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.engine.engines import updater_of
from goodlearner.engine.methods.named import install_scheme, regularizers_of
from goodlearner.engine.speed.acceleration import Update, set_precision
from goodlearner.engine.updaters import Updater
from goodlearner.nn.forgetting.language_models import LanguageModelLoss
from goodlearner.nn.forgetting.penalties import ContinualPenalty
from goodlearner.nn.regularizers import Regularizer
from goodlearner.nn.transformer import VocabularySizes
from goodlearner.symbols import END, PAD, SPECIAL_SYMBOLS

LENGTHS = (11, 19, 27, 37)


def made_up_sample(workload: Workload, number: int) -> Json:
    length, generator = LENGTHS[number % len(LENGTHS)], torch.Generator().manual_seed(number)
    rows = max(1, workload.recipe.batch_tokens // length)
    sides = torch.randint(len(SPECIAL_SYMBOLS), workload.symbols, (2, rows, length), generator=generator)
    ends = length - 1 - torch.randint(length // 4, (2, rows, 1), generator=generator)
    sides[torch.arange(length) == ends] = END
    sides[torch.arange(length) > ends] = PAD
    return {
        "source": None if workload.source == "none" else sides[0],
        "target": sides[1],
        "tokens": int((sides[1] != PAD).sum()),
        "rows": torch.arange(rows),
    }


def made_up_update(workload: Workload, number: int) -> list[Json]:
    """Return the batches of one update.

    Numbers that differ by a multiple of `len(LENGTHS)` give the same shapes.
    """
    batches = workload.recipe.accumulate
    return [made_up_sample(workload, number + 1000 * len(LENGTHS) * each) for each in range(batches)]


def made_up_penalty(penalty: PenaltySpec, updater: Updater) -> Regularizer:
    if penalty.method == "lm":
        return LanguageModelLoss(penalty.into, penalty.layers, 1.0, updater.objective.smoothing)
    stack = "" if penalty.into == "all" else penalty.into
    parts = (f"{stack}.embed", *(f"{stack}.layers.{number}." for number in range(penalty.layers)))
    held = {
        name: each for name, each in updater.network.named_parameters() if not stack or name.startswith(parts)
    }
    # Once the weights have drifted, its gradient is about as long as that of the loss.
    strength = 100 * sum(each.numel() for each in held.values()) ** -0.5
    method = Ewc(updater.network, {name: torch.rand_like(each) for name, each in held.items()}, strength)
    for old in method.old.buffers():
        old.add_(torch.randn_like(old), alpha=0.02)
    return ContinualPenalty(method)


def new_updater(workload: Workload, workspace: Workspace) -> Updater:
    recipe, size, routing = workload.recipe, workload.symbols, workload.routing
    install_scheme(recipe, workspace)
    symbols = VocabularySizes(None if workload.source == "none" else size, size, workload.source == "shared")
    updater = updater_of(workspace.engine)(recipe, symbols, 1, workspace.device, routing, 1)
    set_precision(updater, workspace)
    own = regularizers_of(recipe, routing, updater.network, recipe.batch_tokens, workspace)
    updater.objective.regularizers.extend(
        [*(made_up_penalty(each, updater) for each in workload.penalties), *own.values()]
    )
    # The first update has a rate of 0, and EM begins after the warm-up.
    updater.updates = recipe.warmup if isinstance(routing, HeadSubsets) else 1
    return updater


def timed(
    step: Update, updates: Sequence[list[Json]], seconds: float, when_warm: Callable[[], object] = tuple
) -> Json:
    for samples in [*updates, *updates]:  # a shape is slower when it is new, and when it is recorded
        loss, _ = step(samples)
    float(loss)  # waits for the device
    when_warm()
    started, tokens, done = time.perf_counter(), 0, 0
    while time.perf_counter() < started + seconds:
        for samples in updates:
            loss, own = step(samples)
            tokens, done = tokens + own, done + 1
    float(loss)
    elapsed = time.perf_counter() - started
    return {"seconds": elapsed / done, "tokens_a_second": tokens / elapsed}
