"""Every CUDA environment solves, without a GPU and without being installed. It needs conda-forge and PyPI."""

import asyncio
import json
import subprocess
import sys

import pytest

from goodlearner.core.locations import ROOT
from goodlearner.environments import pip_packages, solved, specified

TRAINING = ("fairseq-cuda", "torch-cuda")


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("envs/*-cuda.yaml")))
def test_it_solves_to_a_new_pytorch_with_cuda(name):
    specification, _ = specified(name)
    found = {each.name.normalized: each for each in asyncio.run(solved(specification))}
    assert name not in TRAINING or "gcc" in found
    if "pytorch" in found:
        assert "cuda" in str(found["pytorch"].build) and found["pytorch"].version.as_major_minor() >= (2, 4)
        assert name not in TRAINING or "triton" in found
        return
    (torch,) = (each for each in pip_packages(specification) if each.startswith("torch=="))
    python = "{}.{}".format(*found["python"].version.as_major_minor())
    options = f"--dry-run --no-deps -q --report - --only-binary :all: --target . --python-version {python}"
    command = [sys.executable, "-m", "pip", "install", *options.split(), torch]
    (wheel,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["install"]
    needs = " ".join(wheel["metadata"]["requires_dist"])
    assert "triton" in needs and "nvidia-cublas" in needs
