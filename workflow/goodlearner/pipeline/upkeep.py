"""What a run does to its results folder before the first job."""

import os
import shutil
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from goodlearner.descriptions.base import Step, lineage
from goodlearner.errors import UserError
from goodlearner.files import write_json
from goodlearner.lifecycle import AFRESH, FOLLOWERS
from goodlearner.locks import try_lock
from goodlearner.pipeline.recorded import recorded_steps
from goodlearner.pipeline.schedule import Task
from goodlearner.records import RECORD, Records
from goodlearner.workspace import BUNDLE, LOG, RUNNING, Workspace, folder_record

FIRST_WITH_RECORDS = 3  # format


def add_records(steps: Iterable[Step], workspace: Workspace) -> None:
    """The migration from formats 1 and 2. It changes no file that is there."""
    records, results = Records(workspace), Path(workspace.results)
    older = recorded_steps(results) if folder_record(results)["format"] < FIRST_WITH_RECORDS else []
    for step in lineage([*steps, *older]).values():
        if not (workspace.folder(step) / RECORD).exists() and not records.fault(step):
            records.write(step)


def mark_as_running(results: Path) -> None:
    """Until this process ends."""
    results.mkdir(parents=True, exist_ok=True)
    if try_lock(results / RUNNING, shared=True) is None:
        raise UserError(f"`goodlearner clean` is at work in {results}. Run this again when it has ended.")


def keep_log(folder: Path) -> None:
    """Snakemake removes a job's log before it starts the job."""
    numbered = (folder / f"log.{number}.txt" for number in count(1))
    kept = next(path for path in numbered if not path.exists() or path.samefile(folder / LOG))
    if not kept.exists():
        try:
            os.link(folder / LOG, kept)
        except OSError:
            shutil.copyfile(folder / LOG, kept)


def prepare_folder(task: Task, followers: list[str], workspace: Workspace) -> None:
    """Leaves for the job what a compute node cannot work out again."""
    folder = workspace.folder(task.step)
    if (folder / LOG).exists():
        keep_log(folder)
    for name, content in {AFRESH: task.kind == "force", FOLLOWERS: followers}.items():
        if content:
            folder.mkdir(parents=True, exist_ok=True)
            write_json(folder / name, content)
        else:
            (folder / name).unlink(missing_ok=True)


def prepare_bundle(folder: Path, jobs: dict[str, str], threads: int) -> None:
    """`jobs` are by their steps' folders, and each takes so many `threads`."""
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / BUNDLE, {"jobs": jobs, "threads": threads})
