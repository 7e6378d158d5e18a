"""Prepares the environment, the GPUs and the process variables with which a step's job starts."""

import os
from pathlib import Path

from goodlearner.core.descriptions.models import Export
from goodlearner.core.descriptions.sources import File
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.locations import cache, writable_cache
from goodlearner.core.workspace import ACTIVATED, OVERLAYS, Workspace
from goodlearner.environments import activated, environment
from goodlearner.runtime.cards import require_supported_cards
from goodlearner.runtime.gpus import claim_gpus
from goodlearner.runtime.hub import offline_variables
from goodlearner.runtime.overlays import FOR_CTRANSLATE2, NEEDED, for_scoring, overlay_for, python_in

BUILDS = {
    ("fairseq", "cpu"): "fairseq-cpu",
    ("fairseq", "cuda"): "fairseq-cuda",
    ("torch", "cpu"): "torch-cpu",
    ("torch", "cuda"): "torch-cuda",
    ("transformers", "cpu"): "transformers-cpu",
    ("transformers", "cuda"): "transformers-cuda",
    ("comet", "cuda"): "comet-cuda",
}
# Keeps freed tensors in the process: handing them back to the kernel costs page faults at every update.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**30)}
# oneDNN and PyTorch each keep only 1,024 kernels by default, and real batches need more.
KERNEL_CACHES = dict.fromkeys(["ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"], "8192")


def build_for(name: str, device: str) -> str:
    return BUILDS.get((name, device), name)


def own_build(name: str, workspace: Workspace) -> str | None:
    """Return the name in envs/ of a step's environment, or None if the user has a ready one."""
    key = workspace.environment_key(name)
    return None if key in workspace.environments else build_for(key, workspace.device)


def prefix_of(name: str, workspace: Workspace) -> Path:
    """Return the folder of a step's environment, ready for use."""
    if not (build := own_build(name, workspace)):
        ready = workspace.environments[workspace.environment_key(name)]
        return Path(os.environ["CONDA_PREFIX"] if ready == ACTIVATED else ready)
    if not workspace.scheduled or "SLURM_JOB_ID" in os.environ:  # a login node's cards are not the jobs'
        require_supported_cards(build)
    return environment(build)


def overlay_variables(step: Step, workspace: Workspace) -> dict[str, str]:
    if step.environment != "fairseq":
        return {}
    is_users = workspace.engine in workspace.environments
    wanted = filter(
        None,
        [
            NEEDED if is_users else {},
            for_scoring(step),
            FOR_CTRANSLATE2 if isinstance(step, Export) and step.toolkit == "ctranslate2" else {},
        ],
    )
    overlays = filter(None, (overlay_for(prefix_of("fairseq", workspace), needed) for needed in wanted))
    return {OVERLAYS: os.pathsep.join(map(str, overlays))}


def prepare(step: Step, workspace: Workspace, fetches: bool = False) -> tuple[str, dict[str, str]]:
    """Return the Python and the process variables for `step`, or for the job that `fetches` its models."""
    assert step.environment
    for file in step.parts(File):
        from goodlearner.core.download import fetch  # slow to import for every job

        fetch(file)
    prefix = prefix_of(step.environment, workspace)
    variables = activated(prefix) | ALLOCATOR | KERNEL_CACHES | overlay_variables(step, workspace)
    variables |= dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(workspace.threads))
    variables["GOODLEARNER_CACHE"] = str(cache(""))
    if workspace.scheduled and not fetches:
        variables |= offline_variables(step)
    if workspace.device == "cpu" or not step.takes_gpu:
        variables["CUDA_VISIBLE_DEVICES"] = ""
        return str(python_in(prefix)), variables
    if not workspace.scheduled:
        variables["CUDA_VISIBLE_DEVICES"] = ",".join(claim_gpus(workspace.gpus, workspace.gpu_share))
    # Asking for a GPU must not start CUDA, which would not survive a warm worker's fork.
    variables["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"
    variables.setdefault("TORCHINDUCTOR_CACHE_DIR", str(writable_cache("compiled")))
    return str(python_in(prefix)), variables
