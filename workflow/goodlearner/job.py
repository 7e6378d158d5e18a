"""Runs one step: `job.py DESCRIPTION --threads N`, moving first into the environment that the step needs."""

import argparse
import gc
import importlib
import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType

if __name__ == "__main__":
    # Other environments lack the package, and PYTHONPATH would also show them its neighbours.
    spec = importlib.util.spec_from_file_location("goodlearner", Path(__file__).with_name("__init__.py"))
    assert spec and spec.loader
    sys.modules["goodlearner"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["goodlearner"])

from goodlearner import warm
from goodlearner.descriptions.base import Step, unpack
from goodlearner.errors import UserError, exit_status, log_text, named_fault, warned
from goodlearner.files import read_json
from goodlearner.lifecycle import AFRESH, FOLLOWERS, Lifecycle
from goodlearner.locks import holding
from goodlearner.records import RECORD, Records
from goodlearner.workspace import HELPER, OVERLAYS, Workspace

# What a warm worker imports, beside each engine's updater.
PRELOADED = ["torch._dynamo", "goodlearner.engine.train", "goodlearner.engine.evaluate", "sacremoses"]


def imported(name: str) -> ModuleType:
    # Last, so that the environment's own packages win.
    sys.path += [
        path for path in os.environ.get(OVERLAYS, "").split(os.pathsep) if path and path not in sys.path
    ]
    # PyTorch's modules are a million objects, which every collection would search for garbage again.
    gc.disable()
    module = importlib.import_module(name)
    gc.freeze()
    gc.enable()
    return module


def has_its_device() -> bool:
    """Whether this forked copy can use its GPU. It cannot if one of the imports has started CUDA."""
    try:
        if os.environ.get("CUDA_VISIBLE_DEVICES") != "":
            imported("torch").zeros(1, device="cuda")
    except (RuntimeError, AssertionError):
        return False
    return True


def worker_of(step: Step) -> ModuleType:
    return imported(f"goodlearner.{step.worker}")


@contextmanager
def work_on(step: Step, workspace: Workspace) -> Iterator[Lifecycle | None]:
    """Holds the step's lock. It gives none if nothing is left to do."""
    folder = workspace.folder(step)
    folder.mkdir(parents=True, exist_ok=True)
    # A job that outlived its pipeline may still be at work here, perhaps one of a release without records.
    with holding(workspace.lock(step)) as waited:
        lifecycle = Lifecycle(step, workspace)
        is_done = waited and lifecycle.records.is_finished(step) and not (folder / RECORD).exists()
        yield None if is_done or lifecycle.spares_work() else lifecycle


def perform(step: Step, workspace: Workspace) -> None:
    with work_on(step, workspace) as lifecycle:
        if lifecycle:
            lifecycle.begin()
            lifecycle.remove_leftovers()
            warned.clear()
            summary = worker_of(step).run(step, workspace)
            lifecycle.finish(summary | {"warnings": list(warned)} if warned else summary)


def perform_shard(step: Step, workspace: Workspace, index: int, count: int) -> None:
    with work_on(step, workspace) as lifecycle:
        if not lifecycle:
            return
        lifecycle.begin()
    worker_of(step).run_shard(step, workspace, slice(index, None, count))


def is_spared(step: Step, workspace: Workspace) -> bool:
    """Asked before an environment is built or a GPU is claimed."""
    with work_on(step, workspace) as lifecycle:
        return lifecycle is None


def move_into_environment(step: Step, workspace: Workspace, call: str | None) -> int:
    from goodlearner.pipeline.launch import prepare

    python, variables = prepare(step, workspace, fetches=call == "prefetch")
    command, arguments = [python, "-I", "-X", "utf8", __file__], [*sys.argv[1:], "--inside"]
    # The processes of a model on several GPUs start each other with this same command.
    if step.environment == "fairseq" and workspace.gpus == 1 and not call:
        status = warm.run_warm([*command, "--engine", workspace.engine], arguments, variables)
        if status is not None:
            return status
    if followers_of(step, workspace):
        return subprocess.call([*command, *arguments], env=variables, close_fds=False)
    return os.execve(python, [*command, *arguments], variables)


def followers_of(step: Step, workspace: Workspace) -> list[str]:
    """The jobs that a cluster's job does after its own step, so that they need not wait in the queue."""
    path = workspace.folder(step) / FOLLOWERS
    return read_json(path) if workspace.scheduled and path.exists() else []


def launch(step: Step, workspace: Workspace) -> int:
    followers = followers_of(step, workspace)
    with warm.workers() if followers else nullcontext():
        status = 0 if is_spared(step, workspace) else move_into_environment(step, workspace, None)
        for job in followers:
            command = [sys.executable, "-P", __file__, job, "--threads", str(workspace.threads)]
            status = status or subprocess.call(command)
    return status


def confirm(step: Step, workspace: Workspace, log: Path) -> int:
    """For a step that another job was to make. Its work must never fall to a cluster's login node."""
    if Records(workspace).fault(step) or (workspace.folder(step) / AFRESH).exists():
        raise UserError(named_fault(log_text(log)) or f"it failed in a job that it shared. See {log}.")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("description", type=json.loads)
    parser.add_argument("--threads", type=int, default=1, help="for all of its processes")
    parser.add_argument("--shard", type=int, nargs=2, metavar=("INDEX", "COUNT"), help="do only a part")
    parser.add_argument("--call", help="another function of the step's worker, which leaves no summary")
    parser.add_argument("--inside", action="store_true", help="this is the step's environment")
    parser.add_argument("--made-in", type=Path, metavar="LOG", help="only confirm what another job made")
    arguments = parser.parse_args()
    step = unpack(arguments.description["steps"])
    workspace = Workspace(**arguments.description["workspace"])
    workspace = replace(workspace, threads=max(1, arguments.threads // workspace.gpus))
    if step.environment and not arguments.inside:
        if arguments.made_in:
            return confirm(step, workspace, arguments.made_in)
        if arguments.call:
            return move_into_environment(step, workspace, arguments.call)
        return launch(step, workspace)
    if arguments.shard:
        perform_shard(step, workspace, *arguments.shard)
    elif arguments.call or HELPER in os.environ:
        getattr(worker_of(step), arguments.call or "run")(step, workspace)
    else:
        perform(step, workspace)
    return 0


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--engine", engine, "--serve", descriptor]:
            modules = PRELOADED + ["goodlearner.engine.trainer"] * (engine == "fairseq")
            preload = [partial(imported, name) for name in modules]
            warm.serve(int(descriptor), partial(exit_status, main), preload, has_its_device)
    os._exit(exit_status(main))  # taking those modules apart would cost a second
