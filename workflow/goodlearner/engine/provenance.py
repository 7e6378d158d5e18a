"""What a model records about how it was made, beside its settings and seed."""

import platform
from contextlib import suppress
from datetime import datetime, timezone
from importlib.metadata import PackageNotFoundError, version

import torch

from goodlearner import __version__
from goodlearner.core.descriptions.corpora import Cleaned
from goodlearner.core.descriptions.models import Model
from goodlearner.core.files import Json
from goodlearner.core.processor import processor_name
from goodlearner.core.workspace import Workspace

PACKAGES = ["torch", "numpy", "sacrebleu", "sacremoses", "subword-nmt", "sentencepiece"]


def hardware(device: str) -> str:
    return torch.cuda.get_device_name() if device == "cuda" else processor_name()


def installed_versions(engine: str) -> dict[str, str]:
    found = {}
    for package in ["fairseq", *PACKAGES] if engine == "fairseq" else PACKAGES:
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
