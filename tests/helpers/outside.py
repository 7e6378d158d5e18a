"""Runs a script in the environment that `hf:` systems get."""

import os
import subprocess

from goodlearner.core.locations import PACKAGE
from goodlearner.environments import environment
from goodlearner.runtime.overlays import overlay_for


def beside_transformers(*arguments, version=5):
    """The tagger's environment has version 4."""
    prefix = environment("transformers-cpu" if version == 5 else "tagger")
    variables = os.environ | {"PYTHONPATH": f"{PACKAGE.parent}:{overlay_for(prefix)}", "OMP_NUM_THREADS": "1"}
    command = [prefix / "bin/python", *arguments]
    return subprocess.run(command, env=variables, stdout=subprocess.PIPE, text=True, check=True).stdout
