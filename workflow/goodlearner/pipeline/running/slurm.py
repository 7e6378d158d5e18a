"""Works around faults of snakemake-executor-plugin-slurm 2.8."""

import os
import shlex
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from goodlearner.core.files import write_lines
from goodlearner.pipeline.running.internals import (
    correct_slurm_states,
    report_failed_group_submissions,
    resubmit_refused_jobs,
)
from goodlearner.pipeline.running.submissions import Refusals

WRAPPERS = Path(".snakemake/goodlearner/bin")
UNDER_WAY = (
    *("PENDING", "CONFIGURING", "RUNNING", "COMPLETING", "SUSPENDED", "STOPPED", "SIGNALING", "RESIZING"),
    *("STAGE_OUT", "REQUEUED", "REQUEUE_FED", "REQUEUE_HOLD", "RESV_DEL_HOLD"),
)
ENDED = ("COMPLETED", "CANCELLED", "FAILED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "DEADLINE")
# The seconds after which a job in such a state has ended. A preempted one may still be requeued, and the
# accounting database may hear of a new one late.
PATIENCE = {"PREEMPTED": 10, "unlisted": 120, "unanswered": 3600}


def keep_configuration(path: str) -> None:
    """Put an `srun` on the path that sets SLURM_CONF, which the plug-in drops from a job's environment."""
    os.environ["SLURM_CONF"] = path
    if not (real := shutil.which("srun")):
        return
    WRAPPERS.mkdir(parents=True, exist_ok=True)
    write_lines(
        WRAPPERS / "srun", ["#!/bin/sh", f'SLURM_CONF={shlex.quote(path)} exec {shlex.quote(real)} "$@"']
    )
    (WRAPPERS / "srun").chmod(0o755)
    os.environ["PATH"] = f"{WRAPPERS.absolute()}:{os.environ['PATH']}"


class JobStates:
    """Maps SLURM's job states to the few that the plug-in handles well.

    It waits for ever for a job that SLURM no longer lists, or whose last state it does not know. When a query
    fails, it forgets all of its jobs.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.doubtful: dict[tuple[str, str], float] = {}  # since when each job has been in such a state

    def settled(self, jobs: list[str], answer: dict[str, str] | None) -> dict[str, str]:
        now, earlier, self.doubtful = self.clock(), self.doubtful, {}
        states = {}
        for job in jobs:
            state = state_of(job, answer)
            if state in PATIENCE:
                since = self.doubtful[job, state] = earlier.get((job, state), now)
                state = "RUNNING" if now - since < PATIENCE[state] else "CANCELLED"
            states[job] = state if state in (*UNDER_WAY, *ENDED) else "FAILED"
        return states


def state_of(job: str, answer: dict[str, str] | None) -> str:
    """Return a job's state without any addition, as in `CANCELLED by 1000`.

    An array may stand for its tasks.
    """
    if answer is None:
        return "unanswered"
    return (answer.get(job) or answer.get(job.partition("_")[0]) or "unlisted").split()[0].rstrip("+")


def mend_slurm_plugin(configuration: str | None) -> None:
    correct_slurm_states(JobStates().settled)
    report_failed_group_submissions()
    resubmit_refused_jobs(Refusals().pause_after)
    if configuration:
        keep_configuration(configuration)
