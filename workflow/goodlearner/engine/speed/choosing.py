"""Chooses the fastest execution mode that agrees with the plain one, by trials whose outcomes are cached."""

import json
import os
import shutil
import site
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import torch

from goodlearner import __version__
from goodlearner.core.descriptions.workloads import ExecutionMode, ExecutionTrial, Workload
from goodlearner.core.errors import ExitStatus, warn
from goodlearner.core.files import Json, read_json, short_hash, write_json
from goodlearner.core.locations import JOB
from goodlearner.core.locks import holding
from goodlearner.core.workspace import Workspace
from goodlearner.engine.provenance import hardware
from goodlearner.engine.speed.trial import tried
from goodlearner.runtime.cards import queried
from goodlearner.runtime.speeds import trials_of

WORTH_RECORDING = 100  # updates; each shape takes two plain ones first
WORTH_COMPILING = 900  # seconds of updates; compiling takes minutes
LONGEST_TRIAL = 1200  # seconds
# The card's other jobs, or a failing disk, say nothing about the way.
PASSING = (ExitStatus.OUT_OF_GPU_MEMORY, ExitStatus.SYSTEM_ERROR, ExitStatus.INTERRUPTED)


def in_own_process(trial: ExecutionTrial, workspace: Workspace) -> Json:
    """Run a trial in a child process, because a failed CUDA graph may leave its process unusable."""
    job = replace(workspace, gpus=1).job(trial)
    command = [sys.executable, "-I", "-X", "utf8", str(JOB), job, "--inside", "--call", "report"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=LONGEST_TRIAL)
    except subprocess.TimeoutExpired:
        return {"fault": f"its trial did not end within {LONGEST_TRIAL // 60} minutes"}
    if answer.returncode == 0:
        outcome: Json = json.loads(answer.stdout.splitlines()[-1])
        return outcome
    # The card takes one process at a time, and this one has it.
    if answer.returncode == ExitStatus.DEVICE_BUSY:
        return tried(trial, replace(workspace, gpus=1))
    errors = [line for line in answer.stderr.splitlines() if "Error" in line] or ["it was killed"]
    is_passing = answer.returncode < 0 or answer.returncode in PASSING
    return {"fault": f"its trial failed: {errors[-1][:300]}", "is_passing": is_passing}


def environment_fingerprint() -> list[object]:
    """Return what changes when the environment is rebuilt or repaired, which may end a failure."""
    folders = [Path(sys.prefix, "lib"), *map(Path, site.getsitepackages())]
    return [
        {str(folder): folder.stat().st_mtime_ns for folder in folders if folder.exists()},
        [os.environ.get(name) for name in ("LD_LIBRARY_PATH", "LD_PRELOAD")],
        shutil.which(os.environ.get("CC", "gcc")),
        queried("driver_version")[:1],
        [__version__, torch.__version__],
    ]


def record_path(trial: ExecutionTrial, workspace: Workspace) -> Path:
    machine = [hardware(workspace.device), workspace.engine, workspace.precision, *environment_fingerprint()]
    return trials_of(trial.workload) / f"{trial.mode}-{short_hash(machine)}.json"


def remembered(trial: ExecutionTrial, workspace: Workspace) -> Json:
    """Return a trial's outcome.

    It runs once for each GPU, environment and workload, and other jobs wait for it.
    """
    path = record_path(trial, workspace)
    path.parent.mkdir(exist_ok=True)
    with holding(path.with_suffix(".lock")):
        if path.exists():
            outcome: Json = read_json(path)
            return outcome
        print(f"trying the {trial.mode} way for this kind of model", flush=True)
        outcome = in_own_process(trial, workspace) | {"hardware": hardware(workspace.device)}
        if not outcome.get("is_passing"):
            write_json(path, outcome)
        return outcome


def fastest_mode(workload: Workload, updates: float, workspace: Workspace) -> ExecutionMode:
    """Return the fastest execution mode that the config allows and that agrees with the plain one."""
    seconds: dict[ExecutionMode, float] = {}

    def consider(mode: ExecutionMode) -> None:
        trial = ExecutionTrial(workload, mode)
        outcome = remembered(trial, workspace)
        if "fault" in outcome:
            again = f"To try it again, delete {record_path(trial, workspace)}."
            warn(f"updates are not {mode}, and so slower, because {outcome['fault']}. {again}", lasting=False)
        seconds.update(outcome.get("seconds", {}))

    if workspace.graphs and updates >= WORTH_RECORDING:
        consider("replayed")
    if seconds and workspace.compiles and updates * min(seconds.values()) > WORTH_COMPILING:
        consider("compiled")
    return min(seconds, key=lambda mode: seconds[mode], default="plain")
