"""What happens just before a step moves into its own environment."""

import fcntl
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

from goodlearner.corpora.download import fetch
from goodlearner.descriptions.base import Step
from goodlearner.descriptions.sources import File
from goodlearner.environments import activated, environment
from goodlearner.errors import UserError
from goodlearner.locations import cache
from goodlearner.workspace import Workspace

# Keeps freed tensors in the process: handing them back to the kernel costs page faults at every update.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**30)}


def visible_gpus() -> list[str]:
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        return [gpu for gpu in os.environ["CUDA_VISIBLE_DEVICES"].split(",") if gpu not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    return answer.stdout.split() if answer.returncode == 0 else []


def require_visible_gpus() -> list[str]:
    if gpus := visible_gpus():
        return gpus
    raise UserError("the config says `device: cuda`, but no GPU is visible. Use `device: cpu` here.")


def claim_gpu() -> str:
    """Waits for a GPU that no other job holds. The claim ends with this process."""
    gpus = require_visible_gpus()
    while True:
        for gpu in gpus:
            lock = os.open(cache("gpus") / f"{socket.gethostname()}-{gpu}", os.O_CREAT | os.O_WRONLY)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                os.close(lock)
            else:
                os.set_inheritable(lock, True)
                return gpu
        time.sleep(1)


def prefix_of(name: str, workspace: Workspace) -> Path:
    if name in workspace.environments:
        return Path(workspace.environments[name])
    return environment(f"fairseq-{workspace.device}" if name == "fairseq" else name)


def prepare(step: Step, workspace: Workspace) -> tuple[str, dict[str, str]]:
    """The Python and the process variables for `step`."""
    assert step.environment
    for file in step.parts(File):
        fetch(file)
    gpu = claim_gpu() if workspace.device == "cuda" and step.environment == "fairseq" else ""
    prefix = prefix_of(step.environment, workspace)
    variables = activated(prefix) | ALLOCATOR
    variables |= dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(workspace.threads))
    variables |= {"CUDA_VISIBLE_DEVICES": gpu, "GOODLEARNER_CACHE": str(cache(""))}
    return str(prefix / "bin/python"), variables
