"""How a job begins and ends in a step's folder, so that nothing old can pass for something new."""

import os
import shutil
from contextlib import suppress
from enum import Enum, auto
from itertools import count
from pathlib import Path

from goodlearner import FORMAT
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.errors import OUTCOME, DamagedFile, UserError, log_text
from goodlearner.core.files import PARTIAL, Json, read_json, write_json, write_lines
from goodlearner.core.store.contents import own_files
from goodlearner.core.store.records import RECORD, STARTED, Records, read_record
from goodlearner.core.store.reuse import ReusableSteps, link_files
from goodlearner.core.workspace import LOG, Workspace

AFRESH = ".afresh"  # left by a run that forces the step
RESTORE = ".restore"  # left by a run that needs files which the step has lost
KEEPING = f"{OUTCOME}Keeping "


def keep_log(folder: Path) -> None:
    """Give the step's log a second name, because Snakemake removes it before it starts the job again."""
    if not (folder / LOG).exists() or log_text(folder / LOG).startswith(KEEPING):
        return
    numbered = (folder / f"log.{number}.txt" for number in count(1))
    kept = next(path for path in numbered if not path.exists() or path.samefile(folder / LOG))
    if not kept.exists():
        with suppress(OSError):  # a file system without hard links
            os.link(folder / LOG, kept)


class Start(Enum):
    FRESH = auto()  # whatever the folder holds is deleted
    RESUMED = auto()  # from an earlier job's unfinished work
    ADOPTED = auto()  # the folder is new, or holds unfinished work that bears no mark


class Lifecycle:
    """Begins and finishes a job in a step's folder. The caller must hold the step's lock."""

    def __init__(self, step: Step, workspace: Workspace) -> None:
        self.step, self.workspace, self.records = step, workspace, Records(workspace)
        self.folder = workspace.folder(step)

    def under_way(self) -> Json | None:
        try:
            return read_json(self.folder / STARTED) if (self.folder / STARTED).exists() else None
        except DamagedFile:
            return {}

    def clear(self) -> None:
        for name in [RECORD, *own_files(self.folder)]:
            (self.folder / name).unlink(missing_ok=True)

    def start(self, key: str | None) -> Start:
        """Decide whether to resume. Unfinished work is kept only if it was made from the same inputs."""
        if (self.folder / AFRESH).exists():
            return Start.FRESH
        if (earlier := self.under_way()) is not None:
            return Start.RESUMED if earlier.get("key", "") == key else Start.FRESH
        has_finished = any((self.folder / name).exists() for name in (RECORD, self.step.summary))
        return Start.FRESH if has_finished else Start.ADOPTED

    def require_files_of_ancestors(self) -> None:
        """Refuse to work on data that has lost some of its files, which may pass for a shorter text."""
        for ancestor in self.step.ancestors.values():
            folder = self.workspace.folder(ancestor)
            record = read_record(folder)
            if lost := next(
                (name for name in (record.files if record else ()) if not (folder / name).exists()), None
            ):
                raise UserError(f"{folder / lost} is missing. Delete {folder}, and run the target again.")

    def begin(self) -> None:
        key = self.records.key(self.step)
        mark = {"key": key, "forced": (self.folder / AFRESH).exists()}
        match self.start(key):
            case Start.FRESH:
                write_json(self.folder / STARTED, {})  # a kill while clearing leaves nothing to go on from
                self.clear()
                write_json(self.folder / STARTED, mark)
            case Start.ADOPTED:
                write_json(self.folder / STARTED, mark)
        for request in (AFRESH, RESTORE):
            (self.folder / request).unlink(missing_ok=True)
        keep_log(self.folder)

    def finish(self, summary: Json) -> None:
        settings = self.step.settings(lambda needed: needed.folder)
        write_json(self.folder / self.step.summary, summary | {"format": FORMAT, "settings": settings})
        self.records.write(self.step)
        (self.folder / STARTED).unlink()

    def spares_work(self) -> bool:
        """Keep the step if its record still holds, or else take over one that equals it.

        Snakemake starts a job for any newer input, as after a move or an upgrade. Such a job ends here.
        """
        if self.step.is_volatile or (self.folder / AFRESH).exists() or (self.under_way() or {}).get("forced"):
            return False
        if lost := self.records.lost_summary(self.step):
            write_lines(self.folder / self.step.summary, [lost.removesuffix("\n")])
        fault = None if lost else self.records.fault(self.step)
        # Large files may be deleted to save space, until something needs them.
        if not fault or (fault.kind == "incomplete" and not (self.folder / RESTORE).exists()):
            print(f"{KEEPING}{self.step.folder}: it would come out the same", flush=True)
            return True
        equal_step = ReusableSteps(self.workspace).of(self.step, self.records.key(self.step))
        if equal_step and not equal_step.folder.samefile(self.folder):
            print(f"{OUTCOME}Reusing {equal_step.folder} as {self.step.folder}", flush=True)
            write_json(self.folder / STARTED, {})
            self.clear()
            self.finish(link_files(equal_step, self.step, self.folder))
            (self.folder / RESTORE).unlink(missing_ok=True)
            return True
        if fault.reason:
            print(f"{OUTCOME}{self.step.verb} {self.step.folder} again: {fault.reason}", flush=True)
        return False

    def remove_leftovers(self) -> None:
        for leftover in self.folder.glob(f"{PARTIAL}*"):
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
