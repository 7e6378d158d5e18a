"""Builds each of envs/*.yaml into the per-user cache, on first use."""

import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from goodlearner.core.errors import UserError
from goodlearner.core.files import Json, short_hash
from goodlearner.core.locations import ROOT, cache, require_writable
from goodlearner.core.locks import holding

CUDA_DRIVER = "12.9"  # its builds also run on any other driver for CUDA 12, and on newer ones
COMPLETE = ".complete"
PINNED_PLATFORM = ("Linux", "x86_64")
FAIRSEQ_MACHINES = ("x86_64", "AMD64")
# Python runs the imports in a .pth file whenever it starts.
LOAD_OWN_LIBSTDCXX = "import ctypes, sys; ctypes.CDLL(sys.base_prefix + '/lib/libstdc++.so.6')\n"


def built_once(folder: Path, build: Callable[[Path], None]) -> Path:
    """Return `folder`, filled by `build` unless that was done before.

    Kills and concurrent runs do no harm.
    """
    # Environments hold their own absolute path, so they are built in place and marked when whole.
    marker = folder / COMPLETE
    if not marker.exists():
        require_writable(folder.parent)
        with holding(Path(f"{folder}.lock")):
            if not marker.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                build(folder)
                marker.touch()
    return folder


def cuda_driver() -> str:
    """Return the CUDA version to solve environments for.

    It is fixed, since a login node has no driver to ask.
    """
    return os.environ.get("CONDA_OVERRIDE_CUDA") or CUDA_DRIVER


def environment_file(name: str) -> Path:
    """Return the file with exact versions and builds, or on another platform its list of requirements."""
    is_pinned_platform = (platform.system(), platform.machine()) == PINNED_PLATFORM
    has_other_driver = name.endswith("-cuda") and cuda_driver() != CUDA_DRIVER
    if is_pinned_platform and not (has_other_driver and not has_pypi_torch(requirements(name))):
        return ROOT / "envs" / f"{name}.yaml"
    return ROOT / "envs/requirements" / f"{name}.yaml"


def requirements(name: str) -> Json:
    specification: Json = yaml.safe_load((ROOT / "envs/requirements" / f"{name}.yaml").read_bytes())
    return specification


def specified(name: str) -> tuple[Json, Path]:
    specification = yaml.load(
        environment_file(name).read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    )
    depends_on_driver = name.endswith("-cuda") and not has_pypi_torch(specification)
    identity = [specification, cuda_driver()] if depends_on_driver else specification
    return specification, cache("envs") / f"{name}-{short_hash(identity)}"


def cached_prefix(name: str) -> Path | None:
    _, prefix = specified(name)
    return prefix if (prefix / COMPLETE).exists() else None


def environment(name: str) -> Path:
    if name.startswith("fairseq") and platform.machine() not in FAIRSEQ_MACHINES:
        raise UserError(
            f"conda-forge has no fairseq for this processor ({platform.machine()}). Use `engine: torch`."
        )
    specification, prefix = specified(name)
    return built_once(prefix, lambda folder: install(specification, folder))


def pip_packages(specification: Json) -> list[str]:
    entries = specification["dependencies"]
    return [package for entry in entries if isinstance(entry, dict) for package in entry["pip"]]


def has_pypi_torch(specification: Json) -> bool:
    """Tell whether an environment takes PyTorch from PyPI, whose build is the same for every driver."""
    return any(package.startswith("torch==") for package in pip_packages(specification))


def prefer_own_libstdcxx(prefix: Path) -> None:
    """Makes the environment's Python load conda's C++ library first.

    PyPI's PyTorch would load the system's, which can be too old for conda's other packages.
    """
    (packages,) = {path.resolve() for path in prefix.glob("lib/python3.*/site-packages")}
    (packages / "own-libstdcxx.pth").write_text(LOAD_OWN_LIBSTDCXX)


async def solved(specification: Json) -> list[Any]:
    """Return the conda packages that the specification needs."""
    import rattler  # too slow to import for every job

    # rattler does not take conda's `name=version=build`.
    entries = (entry for entry in specification["dependencies"] if isinstance(entry, str))
    conda = [re.sub(r"^([\w.-]+)=([^=]+)=([^=]+)$", r"\1 ==\2 \3", entry) for entry in entries]
    cuda = rattler.Override.string(cuda_driver()) if "cuda" in " ".join(conda) else None
    return await rattler.solve(
        specification["channels"],
        conda,
        gateway=rattler.Gateway(cache_dir=cache("repodata")),
        virtual_packages=rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides(cuda=cuda)),
    )


def install(specification: Json, prefix: Path) -> None:
    import asyncio

    import rattler

    print(f"Building the environment {prefix}", file=sys.stderr, flush=True)
    pip = pip_packages(specification)

    async def solve_and_link() -> None:
        replaced = ("pytorch", "libtorch") if has_pypi_torch(specification) else ()
        records = [each for each in await solved(specification) if each.name.normalized not in replaced]
        await rattler.install(records, prefix, cache_dir=cache("packages"), show_progress=False)

    try:
        asyncio.run(solve_and_link())
        if pip:
            # conda-forge's fairseq runs on newer packages than its own metadata names.
            install_quietly = ["-I", "-m", "pip", "install", "-qq", "--no-warn-conflicts"]
            subprocess.run([prefix / "bin/python", *install_quietly, *pip], check=True)
    except Exception as error:  # rattler's errors share no base class
        raise UserError(
            f"could not build the environment {prefix.name}: {error}\n"
            "It needs conda-forge and PyPI. Without them, name a ready one under `environments:`."
        ) from error
    if has_pypi_torch(specification):
        prefer_own_libstdcxx(prefix)


def activated(prefix: Path) -> dict[str, str]:
    """Return the process variables under which an environment's programs come first."""
    return {**os.environ, "CONDA_PREFIX": str(prefix), "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}


if __name__ == "__main__":
    print(environment(sys.argv[1]))
