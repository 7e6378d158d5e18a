"""Lets a training whose fast path has failed go on in the plain way.

A failed CUDA graph can leave its process unusable, and the compiler can crash it. So the training only marks
its folder while it uses a fast path, and the job's launcher starts it again.
"""

import signal
from collections.abc import Callable
from pathlib import Path

from goodlearner.core.errors import ExitStatus, warn

ON_FAST_PATH, PLAIN_ONLY = ".on-fast-path", ".plain-only"  # files in a model's folder
NOT_ITS_FAULT = (
    *(0, ExitStatus.USER_ERROR, ExitStatus.SYSTEM_ERROR, ExitStatus.INTERRUPTED),
    *(-signal.SIGINT, -signal.SIGTERM),
)


def may_take_fast_path(folder: Path) -> bool:
    return not (folder / PLAIN_ONLY).exists()


def mark_fast_path(folder: Path, is_taken: bool) -> None:
    if is_taken:
        (folder / ON_FAST_PATH).touch()
    else:
        (folder / ON_FAST_PATH).unlink(missing_ok=True)


def with_fallback(train: Callable[[], int], folder: Path) -> int:
    """Call `train`, which gives an exit status, and call it once more if it failed on a fast path."""
    status = train()
    if status not in NOT_ITS_FAULT and (folder / ON_FAST_PATH).exists():
        (folder / ON_FAST_PATH).replace(folder / PLAIN_ONLY)
        message = f"the fast path of {folder.name} failed with status {status}."
        warn(f"{message} Training goes on in the plain way, from its last checkpoint.", lasting=False)
        status = train()
    if status == 0:
        for mark in (ON_FAST_PATH, PLAIN_ONLY):
            (folder / mark).unlink(missing_ok=True)
    return status
