"""How a job begins and ends in a step's folder, so that nothing old can pass for something new."""

import shutil

from goodlearner import FORMAT
from goodlearner.contents import own_files
from goodlearner.descriptions.base import Step
from goodlearner.errors import OUTCOME, DamagedFile
from goodlearner.files import PARTIAL, Json, read_json, write_json, write_lines
from goodlearner.records import RECORD, STARTED, Records
from goodlearner.reuse import Twins, link_files
from goodlearner.workspace import Workspace

AFRESH = ".afresh"  # left by a run that forces the step
FOLLOWERS = ".followers"  # left by a run on a cluster: more jobs for the same allocation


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

    def begin(self) -> None:
        """Checkpoints and blocks stay only if they were made from the same things, and never finished."""
        key, earlier, is_forced = (
            self.records.key(self.step),
            self.under_way(),
            (self.folder / AFRESH).exists(),
        )
        if earlier is None:  # unfinished work of formats 1 and 2 has no mark
            goes_on = not any((self.folder / name).exists() for name in (RECORD, self.step.summary))
        else:
            goes_on = earlier.get("key", "") == key
        if is_forced or not goes_on:
            write_json(
                self.folder / STARTED, {}
            )  # so that a kill while clearing leaves nothing to go on from
            self.clear()
        if is_forced or not (goes_on and earlier):
            write_json(self.folder / STARTED, {"key": key, "forced": is_forced})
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
