"""Where the workflow's own files and the per-user cache are."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from goodlearner.core.errors import UserError

PACKAGE = Path(__file__).resolve().parents[1]
JOB = PACKAGE / "job.py"
# A wheel carries the Snakefile and its companions inside the package.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]


def cache(section: str) -> Path:
    """Return a folder of the user's cache. If the cache is read-only, the folder may not exist."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "goodlearner")
    root = Path(os.environ.get("GOODLEARNER_CACHE") or default)
    folder = root.expanduser().absolute() / section
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def is_writable(folder: Path) -> bool:
    """Tell whether files can be made in `folder`, which need not exist yet."""
    existing = next(each for each in [folder, *folder.absolute().parents] if os.access(each, os.F_OK))
    return os.access(existing, os.W_OK)


def require_writable(folder: Path) -> None:
    """Refuse a read-only cache folder to which a download or an environment must be added."""
    if not is_writable(folder):
        raise UserError(
            f"{folder} lacks what this run needs, and is read-only. Set GOODLEARNER_CACHE to another folder."
        )


def writable_cache(section: str) -> Path:
    """Return a cache folder for notes that only save time.

    If the cache is read-only, a temporary one stands in.
    """
    if is_writable(folder := cache(section)):
        return folder
    own = Path(tempfile.gettempdir(), f"goodlearner-cache-{os.getuid()}")
    own.mkdir(mode=0o700, exist_ok=True)
    if own.lstat().st_uid != os.getuid():  # its notes could be forged
        raise UserError(f"{folder} is read-only. Set GOODLEARNER_CACHE to a folder of yours.")
    (own / section).mkdir(exist_ok=True)
    return own / section
