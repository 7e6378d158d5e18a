"""The job that translates with a Hugging Face model."""

import sys
from importlib.metadata import version

from goodlearner.core.descriptions.systems import HuggingFaceInference
from goodlearner.core.translator import serve
from goodlearner.core.workspace import Workspace
from goodlearner.probes.systems.in_transformers.pretrained import base_of, version_of


def answer(step: HuggingFaceInference, workspace: Workspace) -> None:
    from goodlearner.probes.systems.in_transformers.generator import Generator

    serve(lambda: Generator(step.model, workspace.device))


def identify(step: HuggingFaceInference, workspace: Workspace) -> None:
    """Print the versions that the model's name stands for now, without the slow import of transformers."""
    sys.stdin.read()
    print(version_of(step.model.name), version_of(base_of(step.model.name)), version("transformers"))


def prefetch(step: HuggingFaceInference, workspace: Workspace) -> None:
    from goodlearner.probes.systems.in_transformers.generator import Generator

    Generator(step.model, "cpu")
