"""Runs one step: `job.py DESCRIPTION --threads N`, moving first into the environment that the step needs."""

import argparse
import importlib
import importlib.util
import json
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    # Other environments lack the package, and PYTHONPATH would also show them its neighbours.
    spec = importlib.util.spec_from_file_location("goodlearner", Path(__file__).with_name("__init__.py"))
    assert spec and spec.loader
    sys.modules["goodlearner"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["goodlearner"])

from goodlearner import FORMAT
from goodlearner.descriptions.base import Step, unpack
from goodlearner.errors import without_traceback
from goodlearner.files import write_json
from goodlearner.workspace import Workspace


def perform(step: Step, workspace: Workspace) -> None:
    workspace.folder(step).mkdir(parents=True, exist_ok=True)
    summary = importlib.import_module(f"goodlearner.{step.worker}").run(step, workspace)
    settings = step.settings(lambda needed: needed.folder)
    write_json(workspace.summary_path(step), summary | {"format": FORMAT, "settings": settings})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("description", type=json.loads)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--inside", action="store_true", help="this is the step's environment")
    arguments = parser.parse_args()
    step = unpack(arguments.description["steps"])
    workspace = Workspace(**arguments.description["workspace"], threads=arguments.threads)
    if step.environment and not arguments.inside:
        from goodlearner.pipeline.launch import prepare

        python, variables = prepare(step, workspace)
        os.execve(python, [python, "-I", "-X", "utf8", __file__, *sys.argv[1:], "--inside"], variables)
    perform(step, workspace)


if __name__ == "__main__":
    with without_traceback():
        main()
