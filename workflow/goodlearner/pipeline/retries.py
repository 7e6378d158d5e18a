"""Lets a job be tried again for as long as it gets further, and no longer."""

from collections import Counter
from pathlib import Path
from typing import Any

from goodlearner.errors import ERROR, log_text

MOST_IDLE_ATTEMPTS = 4  # each with more time and memory than the last


def finished_parts(folder: Path) -> frozenset[Path]:
    """A job's checkpoints, or the blocks of text that it has done."""
    return frozenset(
        path
        for pattern in ("checkpoints/[0-9]*.pt", "*.counts", "*.npz")
        for path in folder.glob(pattern)
        if path.name[0] != "."
    )


class Retries:
    def __init__(self) -> None:
        self.seen: dict[Path, frozenset[Path]] = {}
        self.idle: Counter[Path] = Counter()

    def is_hopeless(self, log: Path) -> bool:
        """After a failed attempt. A job that named its own fault would only name it again."""
        parts = finished_parts(log.parent)
        self.idle[log] = 0 if parts - self.seen.get(log, frozenset()) else self.idle[log] + 1
        self.seen[log] = parts
        return f"\n{ERROR}" in f"\n{log_text(log)}" or self.idle[log] >= MOST_IDLE_ATTEMPTS

    def watch(self, scheduler: Any) -> None:
        """Snakemake has no hook between a failure and its retry."""
        handle_error = scheduler._handle_error

        def handle(job: Any, *arguments: Any, **options: Any) -> None:
            if job.restart_times and (not job.log or self.is_hopeless(Path(job.log[0]))):
                job.attempt = job.restart_times + 1
            handle_error(job, *arguments, **options)

        scheduler._handle_error = handle
