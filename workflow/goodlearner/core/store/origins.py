"""What every step records of the code, the environment and the machine that made it."""

import platform
import subprocess
import sys
from functools import cache
from pathlib import Path

from goodlearner import __version__
from goodlearner.core.files import Json, short_hash, write_lines
from goodlearner.core.locations import ROOT
from goodlearner.core.processor import processor_name
from goodlearner.core.workspace import Workspace

MADE_BY = "made_by"  # the key in a summary
ENVIRONMENTS = (
    "environments"  # in a results folder; it lists the packages of each environment that worked there
)


@cache
def current_commit() -> str:
    """Name the clone's commit, with `-dirty` if it has changes. An installed package has only its version."""
    if (ROOT / ".git").exists():
        try:
            describe = ["git", "-C", str(ROOT), "describe", "--always", "--dirty"]
            return subprocess.run(describe, capture_output=True, text=True, check=True).stdout.strip()
        except (OSError, subprocess.CalledProcessError):
            pass
    return f"version {__version__}"


def installed_packages() -> list[str]:
    """List this Python's packages with their versions, and conda's with their builds too."""
    conda = [path.stem for path in Path(sys.prefix).glob("conda-meta/*.json")]
    python = [path.stem for folder in sys.path if folder for path in Path(folder).glob("*.dist-info")]
    return [f"python-{platform.python_version()}", *sorted({*conda, *python})]


def origin(workspace: Workspace) -> Json:
    """Return what made a step in this process. The environment is the file that lists its packages."""
    packages = installed_packages()
    listing = Path(workspace.results, ENVIRONMENTS, f"{short_hash(packages)}.txt")
    if not listing.exists():
        listing.parent.mkdir(exist_ok=True)
        write_lines(listing, packages)
    return {
        "commit": workspace.commit,
        "environment": f"{ENVIRONMENTS}/{listing.name}",
        "processor": processor_name(),
    }
