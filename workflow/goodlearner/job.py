"""Runs one step: `job.py DESCRIPTION --threads N`, moving first into the environment that the step needs."""

import argparse
import gc
import importlib
import importlib.util
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from types import ModuleType

if __name__ == "__main__":
    # Other environments lack the package, and PYTHONPATH would also show them its neighbours.
    spec = importlib.util.spec_from_file_location("goodlearner", Path(__file__).with_name("__init__.py"))
    assert spec and spec.loader
    sys.modules["goodlearner"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["goodlearner"])

from goodlearner.descriptions.base import Step, unpack
from goodlearner.errors import warned, without_traceback
from goodlearner.lifecycle import Lifecycle
from goodlearner.locks import holding
from goodlearner.records import RECORD
from goodlearner.workspace import HELPER, Workspace


def worker_of(step: Step) -> ModuleType:
    # PyTorch's modules are a million objects, which every collection would search for garbage again.
    gc.disable()
    worker = importlib.import_module(f"goodlearner.{step.worker}")
    gc.freeze()
    gc.enable()
    return worker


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("description", type=json.loads)
    parser.add_argument("--threads", type=int, default=1, help="for all of its processes")
    parser.add_argument("--shard", type=int, nargs=2, metavar=("INDEX", "COUNT"), help="do only a part")
    parser.add_argument("--call", help="another function of the step's worker, which leaves no summary")
    parser.add_argument("--inside", action="store_true", help="this is the step's environment")
    arguments = parser.parse_args()
    step = unpack(arguments.description["steps"])
    workspace = Workspace(**arguments.description["workspace"])
    workspace = replace(workspace, threads=max(1, arguments.threads // workspace.gpus))
    if step.environment and not arguments.inside:
        if not arguments.call and is_spared(step, workspace):
            return
        from goodlearner.pipeline.launch import prepare

        python, variables = prepare(step, workspace, fetches=arguments.call == "prefetch")
        os.execve(python, [python, "-I", "-X", "utf8", __file__, *sys.argv[1:], "--inside"], variables)
    if arguments.shard:
        perform_shard(step, workspace, *arguments.shard)
    elif arguments.call or HELPER in os.environ:
        getattr(worker_of(step), arguments.call or "run")(step, workspace)
    else:
        perform(step, workspace)


if __name__ == "__main__":
    status = 0
    try:
        with without_traceback():
            main()
    except SystemExit as ending:
        status = int(ending.code or 0)
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    os._exit(status)  # taking those modules apart would cost a second, and a thread may be waiting for input
