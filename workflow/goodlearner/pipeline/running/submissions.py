"""Waits and tries again when SLURM refuses a job, as it does at a limit on queued jobs or when it is busy."""

import subprocess
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from goodlearner.core.errors import warn
from goodlearner.pipeline.running.retries import record_failure

Queue = Literal["occupied", "empty", "unanswered"]  # by this user's jobs

FIRST_PAUSE, LONGEST_PAUSE = 5, 120  # seconds
# `sbatch` has one exit status for every refusal, so the queue must tell which can pass. While the user has
# jobs there, their end may make room. These are the seconds after which a refusal is final otherwise.
PATIENCE = {"empty": 150, "unanswered": 3600}


def own_queue() -> Queue:
    try:
        command = ["squeue", "--me", "--noheader", "--format=%i"]
        jobs = subprocess.run(command, capture_output=True, check=True, timeout=60).stdout
    except (OSError, subprocess.SubprocessError):
        return "unanswered"
    return "occupied" if jobs.strip() else "empty"


class Refusals:
    def __init__(
        self, queue: Callable[[], Queue] = own_queue, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.queue, self.clock = queue, clock
        self.counts: Counter[Path] = Counter()
        self.latest: dict[Path, float] = {}  # when each job was last refused
        self.states: dict[Path, tuple[Queue, float]] = {}  # and since when the queue has been as it was then
        self.shown: set[str] = set()

    def pause_after(self, log: Path, refusal: str) -> float | None:
        """Return the seconds until the job with this `log` is submitted again, or None if it is given up."""
        now, queue = self.clock(), self.queue()
        if now - self.latest.get(log, now) > 2 * LONGEST_PAUSE:  # it has been accepted in between
            del self.counts[log], self.states[log]
        self.latest[log] = now
        if log not in self.states or self.states[log][0] != queue:
            self.states[log] = queue, now
        if queue in PATIENCE and now - self.states[log][1] > PATIENCE[queue]:
            record_failure(log, f"SLURM refused the job {self.counts[log] + 1} times: {refusal}")
            return None
        if refusal not in self.shown:
            self.shown.add(refusal)
            warn(f"SLURM refused a job, which will wait and try again: {refusal}", lasting=False)
        self.counts[log] += 1
        return float(min(LONGEST_PAUSE, FIRST_PAUSE * 2 ** (self.counts[log] - 1)))
