"""How a job begins and ends in a step's folder, so that nothing old can pass for something new."""

import shutil
from enum import Enum, auto

from goodlearner import FORMAT
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.errors import OUTCOME, DamagedFile
from goodlearner.core.files import PARTIAL, Json, read_json, write_json, write_lines
from goodlearner.core.store.contents import own_files
from goodlearner.core.store.records import RECORD, STARTED, Records
from goodlearner.core.store.reuse import Twins, link_files
from goodlearner.core.workspace import Workspace

AFRESH = ".afresh"  # left by a run that forces the step
FOLLOWERS = ".followers"  # left by a run on a cluster: more jobs for the same allocation


class Start(Enum):
    FRESH = auto()  # whatever the folder holds is deleted
    RESUMED = auto()  # from an earlier job's unfinished work
    ADOPTED = auto()  # the folder is new, or holds unfinished work of formats 1 and 2, which left no mark


class Lifecycle:
    """For the holder of the step's lock."""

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
        """Checkpoints and blocks stay only if they were made from the same things, and never finished."""
        if (self.folder / AFRESH).exists():
            return Start.FRESH
        if (earlier := self.under_way()) is not None:
            return Start.RESUMED if earlier.get("key", "") == key else Start.FRESH
        has_finished = any((self.folder / name).exists() for name in (RECORD, self.step.summary))
        return Start.FRESH if has_finished else Start.ADOPTED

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
        (self.folder / AFRESH).unlink(missing_ok=True)

    def finish(self, summary: Json) -> None:
        settings = self.step.settings(lambda needed: needed.folder)
        write_json(self.folder / self.step.summary, summary | {"format": FORMAT, "settings": settings})
        self.records.write(self.step)
        (self.folder / STARTED).unlink()

    def spares_work(self) -> bool:
        """Keeps the step if it is whole, or else takes over one that equals it."""
        if (self.folder / AFRESH).exists() or (self.under_way() or {}).get("forced"):
            return False
        if lost := self.records.lost_summary(self.step):
            write_lines(self.folder / self.step.summary, [lost.removesuffix("\n")])
        if lost or not (fault := self.records.fault(self.step)):
            print(f"{OUTCOME}Keeping {self.step.folder}: it would come out the same", flush=True)
            return True
        twin = Twins(self.workspace).of(self.step, self.records.key(self.step))
        if twin and not twin.folder.samefile(self.folder):
            print(f"{OUTCOME}Reusing {twin.folder} as {self.step.folder}", flush=True)
            write_json(self.folder / STARTED, {})
            self.clear()
            self.finish(link_files(twin, self.step, self.folder))
            return True
        if fault.reason:
            print(f"{OUTCOME}{self.step.verb} {self.step.folder} again: {fault.reason}", flush=True)
        return False

    def remove_leftovers(self) -> None:
        for leftover in self.folder.glob(f"{PARTIAL}*"):
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
