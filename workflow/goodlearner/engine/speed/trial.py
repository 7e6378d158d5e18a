"""Checks that a fast execution mode makes the same updates as the plain one.

It runs in a process of its own, which may crash.
"""

import json
import sys
from collections.abc import Iterable, Iterator

import torch
from torch import Tensor

from goodlearner.core.descriptions.workloads import ExecutionTrial, Workload
from goodlearner.core.errors import ExitStatus, OutOfGpuMemory
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.engine.speed.acceleration import Update, update_by
from goodlearner.engine.speed.shapes import with_common_shape
from goodlearner.engine.speed.synthetic import (
    LENGTHS,
    made_up_sample,
    made_up_update,
    new_updater,
    timed,
)
from goodlearner.engine.updaters import Updater, as_batch
from goodlearner.nn.devices import require_gpu

# Relative, in 32 bits and in bf16. Adam makes a whole step of a gradient that is only rounding.
TOLERANCES = {"loss": (1e-4, 1e-2), "gradient": (1e-3, 0.1), "step": (0.05, 0.35)}
MEETINGS = 3  # a shape is run, then recorded, and then replayed with other sentences
COMPARED_SHAPES = (0, 3)  # of `LENGTHS`; the second is padded to a multiple of 8, where attention differs
SECONDS = 1.5
Errors = Iterator[tuple[str, float]]


def distance(found: Tensor, expected: Tensor) -> float:
    return float((found - expected).norm() / expected.norm())


def joined(tensors: Iterable[Tensor | None]) -> Tensor:
    return torch.cat([each.detach().flatten() for each in tensors if each is not None])


def padding_errors(updater: Updater, workload: Workload, device: str) -> Errors:
    """Yield how much padding changes the loss and the gradient.

    Dropout is off, as its draws depend on the shape.
    """
    sample, outcomes = made_up_sample(workload, 0), []
    weights = [each for each in updater.network.parameters() if each.requires_grad]
    for each in (sample, with_common_shape(sample, 2 * workload.recipe.batch_tokens)):
        total, _ = updater.objective(updater.network.eval(), as_batch(each, updater.updates, device))
        outcomes.append((total.detach(), joined(torch.autograd.grad(total, weights, allow_unused=True))))
    (loss, gradient), (padded_loss, padded_gradient) = outcomes
    yield "loss", distance(padded_loss, loss)
    yield "gradient", distance(padded_gradient, gradient)


def outcome_of(step: Update, updater: Updater, samples: list[Json]) -> dict[str, Tensor]:
    before = joined(updater.network.parameters())
    loss, _ = step(samples)
    return {
        "loss": loss,
        "gradient": joined(each.grad for each in updater.network.parameters()),
        "step": joined(updater.network.parameters()) - before,
    }


def update_errors(plain: Updater, fast: Updater, step: Update, workload: Workload) -> Errors:
    """Yield how much a fast update differs from a plain one that starts from the same weights.

    Both get the padded batches, so that they draw the same dropout.
    """
    for number in (
        shape + meeting * len(LENGTHS) for meeting in range(MEETINGS) for shape in COMPARED_SHAPES
    ):
        samples = made_up_update(workload, number)
        fast.network.load_state_dict(plain.network.state_dict())
        found = outcome_of(step, fast, samples)
        padded = [with_common_shape(each, workload.recipe.batch_tokens) for each in samples]
        for name, expected in outcome_of(plain.step, plain, padded).items():
            yield name, distance(found[name], expected)


def tried(trial: ExecutionTrial, workspace: Workspace) -> Json:
    """Return a JSON object with either the `fault` of the mode, or the `seconds` of an update in
    both modes.
    """
    workload = trial.workload
    plain, fast = new_updater(workload, workspace), new_updater(workload, workspace)
    step = update_by(trial.mode, fast, workload.recipe)
    errors = [*padding_errors(plain, workload, workspace.device), *update_errors(plain, fast, step, workload)]
    for name, error in errors:
        if not error <= TOLERANCES[name][plain.objective.bf16]:
            return {"fault": f"its {name} differs from the plain way's by {error:.2g}"}
    updates = [made_up_update(workload, number) for number in range(len(LENGTHS))]
    modes = {"plain": plain.step, trial.mode: step}
    return {"seconds": {mode: timed(each, updates, SECONDS)["seconds"] for mode, each in modes.items()}}


def report(trial: ExecutionTrial, workspace: Workspace) -> None:
    if workspace.device == "cuda":
        require_gpu()
        try:
            torch.zeros(1, device="cuda")
        except RuntimeError:
            sys.exit(ExitStatus.DEVICE_BUSY)
    try:
        print(json.dumps(tried(trial, workspace)))
    except torch.cuda.OutOfMemoryError as error:
        raise OutOfGpuMemory("the card has too little free memory") from error
