"""Works around two faults of snakemake-executor-plugin-slurm 2.8."""

import os
import shlex
import shutil
from pathlib import Path

from goodlearner.files import write_lines
from goodlearner.pipeline.internals import correct_slurm_states

WRAPPERS = Path(".snakemake/goodlearner/bin")


def keep_configuration(path: str) -> None:
    """The plug-in drops SLURM_CONF before `srun`, so jobs find an `srun` that sets it again."""
    os.environ["SLURM_CONF"] = path
    if not (real := shutil.which("srun")):
        return
    WRAPPERS.mkdir(parents=True, exist_ok=True)
    write_lines(
        WRAPPERS / "srun", ["#!/bin/sh", f'SLURM_CONF={shlex.quote(path)} exec {shlex.quote(real)} "$@"']
    )
    (WRAPPERS / "srun").chmod(0o755)
    os.environ["PATH"] = f"{WRAPPERS.absolute()}:{os.environ['PATH']}"


class Preemptions:
    """The plug-in waits for a preempted job to be requeued, which PreemptMode=CANCEL never does."""

    def __init__(self) -> None:
        self.seen: set[str] = set()

    def settled(self, states: dict[str, str]) -> dict[str, str]:
        """A requeued job is pending by the next query. One that is still preempted has ended."""
        ended, self.seen = self.seen, {job for job, state in states.items() if state == "PREEMPTED"}
        return states | dict.fromkeys(ended & self.seen, "CANCELLED")


def mend_slurm_plugin(configuration: str | None) -> None:
    correct_slurm_states(Preemptions().settled)
    if configuration:
        keep_configuration(configuration)
