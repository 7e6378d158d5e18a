"""Checks and times the engine on made-up batches. It needs no corpus, and nothing but PyTorch and NumPy."""

import io
import json
import math
import platform
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import torch

from goodlearner.descriptions.models import Checkup, Recipe
from goodlearner.engine.acceleration import accelerate_updates, has_bf16
from goodlearner.engine.provenance import installed_versions, processor
from goodlearner.engine.updaters import Updater, as_batch, updater_of
from goodlearner.files import Json
from goodlearner.nn.devices import require_gpu
from goodlearner.nn.kernels import attend, fused_attention
from goodlearner.nn.transformer import Symbols
from goodlearner.symbols import END, PAD, SPECIAL_SYMBOLS
from goodlearner.workspace import Workspace

SMALL = Recipe(
    width=32, ffn_width=32, heads=4, layers=1, dropout=0.1, label_smoothing=0.1,
    learning_rate=0.01, warmup=2, batch_tokens=256, updates=100,
)  # fmt: skip
SMALL_SYMBOLS = 64
LENGTHS = (12, 20, 28, 36)
TOLERANCES = {"attention": 1e-3, "bf16": 3e-2, "resume": 1e-4}  # relative


def made_up_sample(recipe: Recipe, symbols: int, number: int) -> Json:
    length, generator = LENGTHS[number % len(LENGTHS)], torch.Generator().manual_seed(number)
    shape = (2, max(1, recipe.batch_tokens // length), length)
    sides = torch.randint(len(SPECIAL_SYMBOLS), symbols, shape, generator=generator)
    sides[:, :, -1] = END
    sides[:, 0, -2:] = torch.tensor([END, PAD])
    return {"source": sides[0], "target": sides[1], "tokens": int((sides[1] != PAD).sum())}


def new_updater(recipe: Recipe, symbols: int, workspace: Workspace) -> Updater:
    return updater_of(workspace.engine)(recipe, Symbols(symbols, symbols, True), 1, workspace.device, None, 1)


def distance(found: torch.Tensor, expected: torch.Tensor) -> float:
    return float((found.cpu().double() - expected.cpu().double()).norm() / expected.double().norm())


def attention_error(workspace: Workspace) -> float:
    """Of both kernels, against the formula in 64 bits."""
    queries, keys, values = torch.randn(3, 4, 8, 21, 16, generator=torch.Generator().manual_seed(0))
    bias = torch.full((21, 21), -math.inf).triu(1)
    expected = (queries.double() @ keys.double().mT / 4 + bias).softmax(-1) @ values.double()
    given = [each.to(workspace.device) for each in (queries, keys, values, bias)]
    return max(distance(kernel(*given), expected) for kernel in (attend, fused_attention))


def bf16_error(workspace: Workspace) -> float:
    """Of the gradient, against 32 bits."""
    updater, gradients = new_updater(SMALL, SMALL_SYMBOLS, workspace), []
    for updater.objective.bf16 in (False, True):
        batch = as_batch(made_up_sample(SMALL, SMALL_SYMBOLS, 0), 0, workspace.device)
        loss, _ = updater.objective(updater.network.eval(), batch)
        parts = torch.autograd.grad(loss, list(updater.network.parameters()))
        gradients.append(torch.cat([part.flatten() for part in parts]))
    return distance(gradients[1], gradients[0])


def resume_error(recipe: Recipe, workspace: Workspace) -> float:
    """Of a run that was saved and loaded half way, against an undisturbed one."""
    recipe = replace(SMALL, optimizer=recipe.optimizer)
    first, second = (new_updater(recipe, SMALL_SYMBOLS, workspace) for _ in range(2))
    samples = [[made_up_sample(recipe, SMALL_SYMBOLS, number)] for number in range(8)]
    for each in samples[:4]:
        first.step(each)
    torch.save({"model": first.network.state_dict()} | first.state_dict(), file := io.BytesIO())
    state = torch.load(io.BytesIO(file.getvalue()), map_location="cpu", weights_only=True)
    second.network.load_state_dict(state["model"])
    second.load_state_dict(state)
    losses = [torch.stack([updater.step(each)[0] for each in samples[4:]]) for updater in (first, second)]
    return distance(losses[1], losses[0])


def timed(recipe: Recipe, symbols: int, workspace: Workspace, seconds: float) -> Json:
    updater = new_updater(recipe, symbols, workspace)
    accelerate_updates(updater, recipe, workspace)
    samples = [made_up_sample(recipe, symbols, number) for number in range(len(LENGTHS))]
    wait: Callable[[], None] = torch.cuda.synchronize if workspace.device == "cuda" else lambda: None
    for sample in samples * (1 + workspace.graphs):  # a shape is slower when new, and when it is recorded
        updater.step([sample])
    wait()
    started, tokens, updates = time.perf_counter(), 0, 0
    while time.perf_counter() < started + seconds:
        tokens += sum(updater.step([sample])[1] for sample in samples)
        updates += len(samples)
    wait()
    elapsed = time.perf_counter() - started
    return {"seconds": elapsed / updates, "tokens_a_second": tokens / elapsed}


def findings(step: Checkup, workspace: Workspace) -> Iterator[tuple[str, object]]:
    if workspace.device == "cuda":
        require_gpu()
    yield "hardware", torch.cuda.get_device_name() if workspace.device == "cuda" else processor()
    yield "versions", {"python": platform.python_version()} | installed_versions(workspace.engine)
    errors = {"attention": attention_error(workspace), "resume": resume_error(step.recipe, workspace)}
    if workspace.device == "cpu" or has_bf16(workspace.device):
        errors["bf16"] = bf16_error(workspace)
    yield "errors", {name: [error, TOLERANCES[name]] for name, error in errors.items()}
    yield (
        "small",
        timed(
            replace(SMALL, optimizer=step.recipe.optimizer),
            SMALL_SYMBOLS,
            replace(workspace, compiles=False),
            1,
        ),
    )
    yield "large", timed(step.recipe, step.symbols, workspace, step.seconds)


def check(step: Checkup, workspace: Workspace) -> None:
    print(json.dumps(dict(findings(step, workspace))))
