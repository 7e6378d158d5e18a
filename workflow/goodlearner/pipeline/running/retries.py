"""Lets a job be tried again for as long as it gets further, and no longer."""

from collections import Counter
from pathlib import Path

from goodlearner.core.errors import ERROR, ExitStatus
from goodlearner.core.store.records import RECORD
from goodlearner.core.workspace import CHECKPOINTS

MOST_IDLE_ATTEMPTS = 4  # each with more time and memory than the last
STATUS_ENDING = ".status"  # of the file beside a failed job's log
FINAL = (ExitStatus.USER_ERROR, ExitStatus.OUT_OF_GPU_MEMORY)


def exit_status_of(log: Path) -> int | None:
    """Return how the job's latest attempt ended, or None if it was killed with its shell or never began."""
    try:
        path = Path(f"{log}{STATUS_ENDING}")
        return int(path.read_text()) if path.stat().st_mtime_ns >= log.stat().st_mtime_ns else None
    except (OSError, ValueError):
        return None


def record_failure(log: Path, message: str) -> None:
    """Leave the log and the status of a final failure, for a job that could not even be started."""
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(f"{ERROR}{message}\n")
    Path(f"{log}{STATUS_ENDING}").write_text(f"{ExitStatus.USER_ERROR:d}\n")


def finished_parts(folder: Path) -> set[Path]:
    """Return a job's checkpoints, the blocks of text that it has done, and its record."""
    patterns = (f"{CHECKPOINTS}/[0-9]*.pt", "[!.]*.counts", "[!.]*.npz", RECORD)
    return {path for pattern in patterns for path in folder.glob(pattern)}


class Retries:
    def __init__(self) -> None:
        self.seen: dict[frozenset[Path], set[Path]] = {}
        self.idle: Counter[frozenset[Path]] = Counter()

    def is_hopeless(self, logs: frozenset[Path]) -> bool:
        """Judge a failed attempt of the jobs with these `logs`, which share one allocation.

        A fault that only the user can mend would come again.
        """
        parts = {part for log in logs for part in finished_parts(log.parent)}
        self.idle[logs] = 0 if parts - self.seen.get(logs, set()) else self.idle[logs] + 1
        self.seen[logs] = parts
        statuses = [status for status in map(exit_status_of, logs) if status]
        is_final = bool(statuses) and all(status in FINAL for status in statuses)
        return is_final or self.idle[logs] >= MOST_IDLE_ATTEMPTS
