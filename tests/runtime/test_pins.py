"""Every environment names exact versions and builds, which meet its short list of requirements."""

import re

import pytest
import tomllib
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from goodlearner.core.locations import ROOT
from goodlearner.environments import environment_file, pip_packages, requirements

NAMES = sorted(path.stem for path in ROOT.glob("envs/requirements/*.yaml"))


def unmet(wanted, pins):
    versions = {
        canonicalize_name(name): version for name, _, version in (each.partition("==") for each in pins)
    }
    needs = map(Requirement, wanted)
    return [
        each for each in needs if not each.specifier.contains(versions.get(canonicalize_name(each.name), "0"))
    ]


@pytest.mark.parametrize("name", NAMES)
def test_an_environment_is_pinned(name):
    text = (ROOT / f"envs/{name}.yaml").read_text()
    pinned, wanted = yaml.safe_load(text), requirements(name)
    conda = [each for each in pinned["dependencies"] if isinstance(each, str)]
    assert all(re.fullmatch(r"[\w.-]+=[\w.!+]+=\w[\w.]*", each) for each in conda) and "://" not in text
    assert all("==" in each for each in pip_packages(pinned))
    assert {each.split()[0] for each in wanted["dependencies"] if isinstance(each, str)} <= {
        each.partition("=")[0] for each in conda
    }
    assert not unmet(pip_packages(wanted), pip_packages(pinned)), "run envs/pin.py"


def test_the_constraints_meet_the_packages_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = (ROOT / "constraints.txt").read_text().splitlines()[1:]
    assert not unmet(project["dependencies"] + project["optional-dependencies"]["dev"], pins), (
        "run envs/pin.py"
    )


def test_another_platform_solves_the_requirements(monkeypatch):
    assert environment_file("torch-cpu") == ROOT / "envs/torch-cpu.yaml"
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    assert environment_file("torch-cpu") == ROOT / "envs/requirements/torch-cpu.yaml"


def test_the_workflow_meets_the_catalogues_rules():
    usage = yaml.safe_load((ROOT / ".snakemake-workflow-catalog.yml").read_text())["usage"]
    assert usage["software-stack-deployment"]["conda"] and usage["report"]
    assert (ROOT / "workflow/Snakefile").exists() and (ROOT / "config/README.md").exists()
    assert all(word in (ROOT / "README.md").read_text().lower() for word in ("snakemake", "workflow"))
