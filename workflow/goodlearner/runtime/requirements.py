"""Checks a user's own environment before any job is started or queued."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from goodlearner.core.errors import UserError, warn
from goodlearner.core.workspace import Workspace
from goodlearner.environments import activated
from goodlearner.runtime.overlays import python_in

OLDEST_PYTORCH = (2, 4)  # the first with a fused Adam for every device
ASK_VERSION = "import importlib.metadata as metadata; print(metadata.version('torch'))"


def check_engine(workspace: Workspace) -> None:
    """Refuse a user's environment whose PyTorch is missing or too old, and warn if it has no compiler."""
    if workspace.engine not in workspace.environments:
        return
    key, prefix = f"`environments.{workspace.engine}`", Path(workspace.environments[workspace.engine])
    try:
        command = [str(python_in(prefix)), "-I", "-c", ASK_VERSION]
        version = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        raise UserError(
            f"{key} must name a Python that has PyTorch, or a folder with bin/python: {prefix}"
        ) from None
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_PYTORCH:
        raise UserError(f"{key} has PyTorch {version}, but training needs 2.4 or newer.")
    if workspace.compiles and not shutil.which(os.environ.get("CC", "gcc"), path=activated(prefix)["PATH"]):
        warn("there is no C compiler, so long trainings will be slower; put gcc on the PATH, or set CC.")
