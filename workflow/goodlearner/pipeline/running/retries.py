"""Lets a job be tried again for as long as it gets further, and no longer."""

from collections import Counter
from pathlib import Path
from typing import Any

from goodlearner.core.errors import ERROR, ExitStatus
from goodlearner.core.files import read_json
from goodlearner.core.workspace import BUNDLE, CHECKPOINTS
from goodlearner.pipeline.running.internals import give_up_early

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
    """For a job that cannot be started: leave what one would that had failed for good."""
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(f"{ERROR}{message}\n")
    Path(f"{log}{STATUS_ENDING}").write_text(f"{ExitStatus.USER_ERROR:d}\n")


def finished_parts(folder: Path) -> set[Path]:
    """A job's checkpoints, or the blocks of text or the tests that it has done."""
    if (folder / BUNDLE).exists():
        return {part for each in read_json(folder / BUNDLE)["jobs"] for part in finished_parts(Path(each))}
    return {
        *folder.glob(f"{CHECKPOINTS}/[0-9]*.pt"),
        *folder.glob("[!.]*.counts"),
        *folder.glob("[!.]*.npz"),
        *folder.glob("*/record.json"),
    }


class Retries:
    def __init__(self) -> None:
        self.seen: dict[Path, set[Path]] = {}
        self.idle: Counter[Path] = Counter()

    def is_hopeless(self, log: Path) -> bool:
        """After a failed attempt. A fault that only the user can mend would come again."""
        parts = finished_parts(log.parent)
        self.idle[log] = 0 if parts - self.seen.get(log, set()) else self.idle[log] + 1
        self.seen[log] = parts
        return exit_status_of(log) in FINAL or self.idle[log] >= MOST_IDLE_ATTEMPTS

    def watch(self, scheduler: Any) -> None:
        give_up_early(scheduler, self.is_hopeless)
