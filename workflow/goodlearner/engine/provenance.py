"""What a model records about how it was made, beside its settings and seed."""

import platform
import re
from contextlib import suppress
from datetime import datetime, timezone
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import torch

from goodlearner import __version__
from goodlearner.core.descriptions.corpora import Cleaned
from goodlearner.core.descriptions.models import Model
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace

PACKAGES = ["fairseq", "torch", "numpy", "sacrebleu", "sacremoses", "subword-nmt", "sentencepiece"]


def processor_description() -> str:
    path = Path("/proc/cpuinfo")
    return path.read_text() if path.exists() else ""


def hardware(device: str) -> str:
    if device == "cuda":
        return torch.cuda.get_device_name()
    found = re.search(r"model name\s*: (.*)", processor_description())
    return found[1] if found else platform.machine()


def installed_versions(engine: str) -> dict[str, str]:
    found = {}
    for package in PACKAGES[engine != "fairseq" :]:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def provenance(model: Model, workspace: Workspace) -> Json:
    corpora = (step for step in model.ancestors.values() if isinstance(step, Cleaned))
    versions = {"goodlearner": __version__, "python": platform.python_version()}
    return {
        "data": {corpus.folder: workspace.summary(corpus)["files"] for corpus in corpora},
        "engine": workspace.engine,
        "device": workspace.device,
        "hardware": hardware(workspace.device),
        "processes": workspace.gpus,
        "threads": workspace.threads,
        "versions": versions | installed_versions(workspace.engine),
        "finished": datetime.now(timezone.utc).isoformat(timespec="seconds"),
    }
