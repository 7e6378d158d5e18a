"""Checks and times the engine on made-up batches. It needs no corpus, and nothing but PyTorch and NumPy."""

import io
import json
import math
import platform
from collections.abc import Iterator
from dataclasses import replace

import torch

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.workloads import LEAST_SYMBOLS, Checkup, Workload
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.engine.provenance import hardware, installed_versions
from goodlearner.engine.speed.acceleration import takes_bf16, update_by
from goodlearner.engine.speed.choosing import fastest_mode
from goodlearner.engine.speed.synthetic import LENGTHS, made_up_sample, made_up_update, new_updater, timed
from goodlearner.engine.speed.trial import distance, joined
from goodlearner.engine.updaters import as_batch
from goodlearner.nn.devices import has_bf16, require_gpu
from goodlearner.nn.kernels import attend, fused_attention

SMALL = Recipe(
    width=32, ffn_width=32, heads=4, layers=1, dropout=0.1, label_smoothing=0.1,
    learning_rate=0.01, warmup=2, batch_tokens=256, updates=100,
)  # fmt: skip
TOLERANCES = {"attention": 1e-3, "bf16": 3e-2, "resume": 1e-4}  # relative
FIRST_UPDATES = 2
TOKENS_ON_A_CPU = 40  # in the batches of those updates


def attention_error(workspace: Workspace) -> float:
    """Return the larger relative error of our two attention kernels, against the formula in 64 bits."""
    queries, keys, values = torch.randn(3, 4, 8, 21, 16, generator=torch.Generator().manual_seed(0))
    bias = torch.full((21, 21), -math.inf).triu(1)
    expected = (queries.double() @ keys.double().mT / 4 + bias).softmax(-1) @ values.double()
    given = [each.to(workspace.device) for each in (queries, keys, values, bias)]
    return max(distance(kernel(*given).cpu(), expected) for kernel in (attend, fused_attention))


def bf16_error(small: Workload, workspace: Workspace) -> float:
    """Return the relative error of the gradient in bf16, against 32 bits."""
    updater, gradients = new_updater(small, workspace), []
    for updater.objective.bf16 in (False, True):
        batch = as_batch(made_up_sample(small, 0), 0, workspace.device)
        loss, _ = updater.objective(updater.network.eval(), batch)
        gradients.append(joined(torch.autograd.grad(loss, list(updater.network.parameters()))))
    return distance(gradients[1], gradients[0])


def resume_error(small: Workload, workspace: Workspace) -> float:
    """Return the relative error of the losses of a run that was saved and loaded half way."""
    first, second = (new_updater(small, replace(workspace, precision="fp32")) for _ in range(2))
    samples = [made_up_update(small, number) for number in range(8)]
    for each in samples[:4]:
        first.step(each)
    torch.save({"model": first.network.state_dict()} | first.state_dict(), file := io.BytesIO())
    state = torch.load(io.BytesIO(file.getvalue()), map_location="cpu", weights_only=True)
    second.network.load_state_dict(state["model"])
    second.load_state_dict(state)
    losses = [torch.stack([updater.step(each)[0] for each in samples[4:]]) for updater in (first, second)]
    return distance(losses[1], losses[0])


def speed(workload: Workload, workspace: Workspace, seconds: float) -> Json:
    """Time a workload in the execution mode that a long training would choose."""
    mode = fastest_mode(workload, math.inf, workspace)
    step = update_by(mode, new_updater(workload, workspace), workload.recipe)
    updates = [made_up_update(workload, number) for number in range(len(LENGTHS))]
    return timed(step, updates, seconds) | {"way": mode}


def fault_in_first_updates(workload: Workload, workspace: Workspace) -> str:
    if workspace.device == "cpu":
        workload = replace(workload, recipe=replace(workload.recipe, batch_tokens=TOKENS_ON_A_CPU))
    try:
        updater = new_updater(workload, workspace)
        losses = [float(updater.step(made_up_update(workload, each))[0]) for each in range(FIRST_UPDATES)]
    except torch.cuda.OutOfMemoryError:
        return "a batch does not fit. Lower `batch_tokens` and raise `accumulate`."
    return "" if math.isfinite(sum(losses)) else "its loss is not finite"


def findings(step: Checkup, workspace: Workspace) -> Iterator[tuple[str, object]]:
    if workspace.device == "cuda":
        require_gpu()
    small = Workload(replace(SMALL, optimizer=step.timed.recipe.optimizer), LEAST_SYMBOLS)
    yield "hardware", hardware(workspace.device)
    yield "versions", {"python": platform.python_version()} | installed_versions(workspace.engine)
    yield "precision", "bf16" if takes_bf16(workspace) else "fp32"
    errors = {"attention": attention_error(workspace), "resume": resume_error(small, workspace)}
    if workspace.device == "cpu" or has_bf16(workspace.device):
        errors["bf16"] = bf16_error(small, workspace)
    yield "errors", {name: [error, TOLERANCES[name]] for name, error in errors.items()}
    yield "small", speed(small, replace(workspace, compiles=False), min(1, step.seconds))
    yield "large", speed(step.timed, workspace, step.seconds)
    yield "faults", {folder: fault_in_first_updates(each, workspace) for folder, each in step.others}


def check(step: Checkup, workspace: Workspace) -> None:
    print(json.dumps(dict(findings(step, workspace))))
