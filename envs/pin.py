"""Writes constraints.txt and envs/*.yaml: the newest packages that pyproject.toml and requirements/ allow.

Run it on x86-64 Linux, with the names of some environments or without any for all. It installs nothing.
A new version of PyTorch, NumPy or MKL may change the numbers, so run `./check` afterwards.
"""

import asyncio
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import tomllib
import yaml

from goodlearner.core.files import Json
from goodlearner.core.locations import ROOT
from goodlearner.environments import has_pypi_torch, pip_packages, requirements, solved

HEADER = "# Written by envs/pin.py from {}. Edit that, and run the script again.\n"
WORKFLOW = "workflow"  # the environment of the rules that need no PyTorch; it has the package's own needs
OLDEST_PYTHON = "3.11"
NAMES_ON_PYPI = {"pytorch": "torch"}


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")


def resolved(wanted: list[str], python: str, constraints: list[str], excluded: list[str]) -> list[str]:
    """Return exact versions of the `wanted` PyPI packages, and of all that they need."""
    with tempfile.TemporaryDirectory() as scratch:
        files = {"wanted": wanted, "constraints": constraints, "excluded": excluded}
        for name, lines in files.items():
            Path(scratch, name).write_text("\n".join(lines))
        command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--no-header", "--no-annotate"]
        command += [
            "wanted",
            "--constraints",
            "constraints",
            "--excludes",
            "excluded",
            "--python-version",
            python,
        ]
        done = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.split()


def own_needs(*extras: str) -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return [
        *project["dependencies"],
        *(each for extra in extras for each in project["optional-dependencies"][extra]),
    ]


def python_packages(records: list[Any]) -> dict[str, str]:
    """Return the versions of conda's Python packages, by their names on PyPI."""
    for_python = (each for each in records if any(name_of(needed) == "python" for needed in each.depends))
    return {
        NAMES_ON_PYPI.get(each.name.normalized, name_of(each.name.normalized)): str(each.version)
        for each in for_python
    }


def pinned(name: str) -> Json:
    specification = requirements(name)
    records = asyncio.run(solved(specification))
    dependencies: list[Any] = sorted(
        f"{each.name.normalized}={each.version}={each.build}" for each in records
    )
    wanted, constraints = pip_packages(specification), []
    if name == WORKFLOW:
        wanted = [each for each in own_needs() if not each.startswith("snakemake")]
        constraints = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if "==" in line]
    if wanted:
        (python,) = (str(each.version) for each in records if each.name.normalized == "python")
        from_conda = {
            key: each for key, each in python_packages(records).items() if key not in map(name_of, wanted)
        }
        constraints = [each for each in constraints if name_of(each) not in from_conda]
        constraints += [f"{key}=={version}" for key, version in from_conda.items()]
        # PyPI's PyTorch would bring CUDA's libraries with it.
        found = resolved(wanted, python, constraints, [] if has_pypi_torch(specification) else ["torch"])
        dependencies.append({"pip": [each for each in found if name_of(each) not in from_conda]})
    return {"channels": specification["channels"], "dependencies": dependencies}


def main(names: list[str]) -> None:
    if not names or WORKFLOW in names:
        lines = resolved(own_needs("dev"), OLDEST_PYTHON, [], [])
        (ROOT / "constraints.txt").write_text(HEADER.format("pyproject.toml") + "\n".join(lines) + "\n")
    for name in names or sorted(path.stem for path in ROOT.glob("envs/requirements/*.yaml")):
        text = HEADER.format(f"requirements/{name}.yaml") + yaml.safe_dump(pinned(name))
        (ROOT / "envs" / f"{name}.yaml").write_text(text)
        print(f"pinned {name}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
