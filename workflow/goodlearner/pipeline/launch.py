"""What happens just before a step moves into its own environment."""

from pathlib import Path

from goodlearner.corpora.download import fetch
from goodlearner.descriptions.base import Step
from goodlearner.descriptions.sources import File
from goodlearner.environments import activated, environment
from goodlearner.hub import offline_variables
from goodlearner.locations import cache
from goodlearner.pipeline.gpus import claim_gpus
from goodlearner.workspace import Workspace

BUILDS = {
    ("fairseq", "cpu"): "fairseq-cpu",
    ("fairseq", "cuda"): "fairseq-cuda",
    ("comet", "cuda"): "comet-cuda",
}
# Keeps freed tensors in the process: handing them back to the kernel costs page faults at every update.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**30)}


def prefix_of(name: str, workspace: Workspace) -> Path:
    if name in workspace.environments:
        return Path(workspace.environments[name])
    return environment(BUILDS.get((name, workspace.device), name))


def prepare(step: Step, workspace: Workspace, fetches: bool = False) -> tuple[str, dict[str, str]]:
    """The Python and the process variables for `step`, or for the job that `fetches` its models."""
    assert step.environment
    for file in step.parts(File):
        fetch(file)
    prefix = prefix_of(step.environment, workspace)
    variables = activated(prefix) | ALLOCATOR
    variables |= dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(workspace.threads))
    variables["GOODLEARNER_CACHE"] = str(cache(""))
    if workspace.scheduled and not fetches:
        variables |= offline_variables(step)
    if workspace.device == "cpu" or not step.takes_gpu:
        variables["CUDA_VISIBLE_DEVICES"] = ""
    elif not workspace.scheduled:
        variables["CUDA_VISIBLE_DEVICES"] = ",".join(claim_gpus(workspace.gpus, workspace.gpu_share))
    return str(prefix / "bin/python"), variables
