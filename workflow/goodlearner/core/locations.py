"""Where the workflow's own files and the per-user cache are."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
JOB = PACKAGE / "job.py"
# A wheel carries the Snakefile and its companions inside the package.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]


def cache(section: str) -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "goodlearner")
    root = Path(os.environ.get("GOODLEARNER_CACHE") or default)
    folder = root.expanduser().absolute() / section
    folder.mkdir(parents=True, exist_ok=True)
    return folder
