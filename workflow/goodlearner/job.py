"""Runs one step: `job.py DESCRIPTION --threads N`, moving first into the environment that the step needs."""

import argparse
import gc
import importlib
import importlib.util
import json
import os
import sys
from pathlib import Path
from types import ModuleType

if __name__ == "__main__":
    # Other environments lack the package, and PYTHONPATH would also show them its neighbours.
    spec = importlib.util.spec_from_file_location("goodlearner", Path(__file__).with_name("__init__.py"))
    assert spec and spec.loader
    sys.modules["goodlearner"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["goodlearner"])

from goodlearner import FORMAT
from goodlearner.descriptions.base import Step, unpack
from goodlearner.errors import without_traceback
from goodlearner.files import PARTIAL, write_json
from goodlearner.locks import holding
from goodlearner.workspace import HELPER, Workspace


def worker_of(step: Step) -> ModuleType:
    # PyTorch's modules are a million objects, which every collection would search for garbage again.
    gc.disable()
    worker = importlib.import_module(f"goodlearner.{step.worker}")
    gc.freeze()
    gc.enable()
    return worker


def perform(step: Step, workspace: Workspace) -> None:
    folder = workspace.folder(step)
    folder.mkdir(parents=True, exist_ok=True)
    # A job that outlived its pipeline may still be at work here.
    with holding(workspace.lock(step)) as waited:
        if waited and workspace.summary_path(step).exists():
            return
        for leftover in folder.glob(f"{PARTIAL}*"):
            leftover.unlink()
        summary = worker_of(step).run(step, workspace)
        settings = step.settings(lambda needed: needed.folder)
        write_json(workspace.summary_path(step), summary | {"format": FORMAT, "settings": settings})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("description", type=json.loads)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--shard", type=int, nargs=2, metavar=("INDEX", "COUNT"), help="do only a part")
    parser.add_argument("--call", help="another function of the step's worker, which leaves no summary")
    parser.add_argument("--inside", action="store_true", help="this is the step's environment")
    arguments = parser.parse_args()
    step = unpack(arguments.description["steps"])
    workspace = Workspace(**arguments.description["workspace"], threads=arguments.threads)
    if step.environment and not arguments.inside:
        from goodlearner.pipeline.launch import prepare

        python, variables = prepare(step, workspace)
        os.execve(python, [python, "-I", "-X", "utf8", __file__, *sys.argv[1:], "--inside"], variables)
    if arguments.shard:
        worker_of(step).run_shard(step, workspace, slice(arguments.shard[0], None, arguments.shard[1]))
    elif arguments.call or HELPER in os.environ:
        getattr(worker_of(step), arguments.call or "run")(step, workspace)
    else:
        perform(step, workspace)


if __name__ == "__main__":
    with without_traceback():
        main()
    sys.stdout.flush()
    os._exit(0)  # taking those modules apart would cost a second
