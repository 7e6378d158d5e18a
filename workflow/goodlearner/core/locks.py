"""File locks that end with the process that holds them, however it dies."""

import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def try_lock(path: Path, shared: bool = False) -> int | None:
    """Return a file descriptor that holds the lock, or None if another process has it."""
    descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def is_held(path: Path) -> bool:
    if not path.exists():
        return False
    if (descriptor := try_lock(path, shared=True)) is not None:
        os.close(descriptor)
    return descriptor is None


@contextmanager
def holding(path: Path) -> Iterator[bool]:
    """Hold a lock, waiting for it if need be. Yield whether there was a wait."""
    waits = is_held(path)
    if waits:
        print(f"waiting for the process that holds {path}", file=sys.stderr, flush=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield waits
