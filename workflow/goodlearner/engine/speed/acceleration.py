"""How a model's updates are made: in which precision, and in which way."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from goodlearner import __version__
from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.workloads import Trial, Way, Workload
from goodlearner.core.errors import warn
from goodlearner.core.files import Json, read_json, short_hash, write_json
from goodlearner.core.locations import JOB
from goodlearner.core.locks import holding
from goodlearner.core.workspace import Workspace
from goodlearner.engine.provenance import hardware
from goodlearner.engine.speed import wide_vectors
from goodlearner.engine.speed.compiling import compile_parts
from goodlearner.engine.speed.replays import Replays
from goodlearner.engine.updaters import Updater
from goodlearner.nn.optimizers import Muon
from goodlearner.runtime.speeds import trials_of

BF16_CAPABILITY = (8, 0)  # older cards only emulate it
WORTH_RECORDING = 100  # updates; each shape takes two plain ones first
WORTH_COMPILING = 900  # seconds of updates; compiling takes minutes
LONGEST_TRIAL = 1200  # seconds


def has_bf16(device: str) -> bool:
    return device == "cuda" and torch.cuda.get_device_capability() >= BF16_CAPABILITY


def set_precision(updater: Updater, workspace: Workspace) -> None:
    updater.objective.bf16 = workspace.bf16 and has_bf16(workspace.device)
    if updater.objective.bf16 and isinstance(updater.optimizer, Muon):
        updater.optimizer.precision = torch.bfloat16


def update_by(
    way: Way, updater: Updater, recipe: Recipe, processes: int = 1
) -> Callable[[list[Json]], tuple[Tensor, int]]:
    if way == "compiled":
        compile_parts(updater)
    if way != "plain":
        return Replays(updater, recipe, processes).step
    if next(updater.network.parameters()).is_cpu and wide_vectors.is_worthwhile(recipe.width):
        return wide_vectors.through_onednn()(updater.step)
    return updater.step


def in_own_process(trial: Trial, workspace: Workspace) -> Json:
    """A recording that fails may leave CUDA unusable."""
    job = replace(workspace, gpus=1).job(trial)
    command = [sys.executable, "-I", "-X", "utf8", str(JOB), job, "--inside", "--call", "report"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=LONGEST_TRIAL)
    except subprocess.TimeoutExpired:
        return {"fault": f"its trial did not end within {LONGEST_TRIAL // 60} minutes"}
    if answer.returncode == 0:
        outcome: Json = json.loads(answer.stdout.splitlines()[-1])
        return outcome
    errors = [line for line in answer.stderr.splitlines() if "Error" in line] or ["it was killed"]
    # The card's other jobs, or the end of an allocation, say nothing about the way.
    is_passing = answer.returncode < 0 or "out of memory" in answer.stderr
    return {"fault": f"its trial failed: {errors[-1][:300]}", "is_passing": is_passing}


def record_path(trial: Trial, workspace: Workspace) -> Path:
    has_compiler = bool(shutil.which(os.environ.get("CC", "gcc")))
    machine = [hardware(workspace.device), torch.__version__, workspace.engine, workspace.bf16, has_compiler]
    return trials_of(trial.workload) / f"{trial.way}-{short_hash([__version__, *machine])}.json"


def remembered(trial: Trial, workspace: Workspace) -> Json:
    """A trial runs once for a card, a PyTorch and a workload. Jobs that need the same one wait for it."""
    path = record_path(trial, workspace)
    path.parent.mkdir(exist_ok=True)
    with holding(path.with_suffix(".lock")):
        if path.exists():
            outcome: Json = read_json(path)
            return outcome
        print(f"trying the {trial.way} way for this kind of model", flush=True)
        outcome = in_own_process(trial, workspace) | {"hardware": hardware(workspace.device)}
        if not outcome.get("is_passing"):
            write_json(path, outcome)
        return outcome


def fastest_way(workload: Workload, updates: float, workspace: Workspace) -> Way:
    """Of those that the config allows, and that agree with the plain one."""
    seconds: dict[Way, float] = {}

    def consider(way: Way) -> None:
        trial = Trial(workload, way)
        outcome = remembered(trial, workspace)
        if "fault" in outcome:
            again = f"To try it again, delete {record_path(trial, workspace)}."
            warn(f"updates are not {way}, and so slower, because {outcome['fault']}. {again}", lasting=False)
        seconds.update(outcome.get("seconds", {}))

    if workspace.graphs and updates >= WORTH_RECORDING:
        consider("replayed")
    if seconds and workspace.compiles and updates * min(seconds.values()) > WORTH_COMPILING:
        consider("compiled")
    return min(seconds, key=lambda way: seconds[way], default="plain")
