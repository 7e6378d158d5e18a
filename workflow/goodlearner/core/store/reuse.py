"""Finds a finished step that equals another, under any name in `results/`, and links its files."""

import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from goodlearner.core.descriptions.steps import Step
from goodlearner.core.errors import DamagedFile
from goodlearner.core.files import Json, read_json
from goodlearner.core.store.contents import own_files
from goodlearner.core.store.records import KEYS, STARTED, Record, Records, file_fault, read_record
from goodlearner.core.workspace import Workspace


@dataclass(frozen=True)
class ReusableStep:
    folder: Path
    content: str


class ReusableSteps:
    def __init__(self, workspace: Workspace) -> None:
        names = sorted(Path(workspace.results).parent.iterdir()) if self.may_look(workspace) else []
        self.neighbours = {name: Records(replace(workspace, results=str(name))) for name in names}

    @staticmethod
    def may_look(workspace: Workspace) -> bool:
        return workspace.shares_steps and Path(workspace.results).parent.is_dir()

    def candidate(self, step: Step, key: str, results: Path) -> tuple[Path, Record | None]:
        if (pointer := results / KEYS / key).exists():
            folder = results / pointer.read_text().strip()
            return folder, read_record(folder)
        folder, records = results / step.folder, self.neighbours[results]
        is_unrecorded = records.is_finished(step) and not read_record(folder)
        return folder, records.seen(step) if is_unrecorded else None

    def of(self, step: Step, key: str | None) -> ReusableStep | None:
        for results in self.neighbours if key else ():
            try:
                folder, record = self.candidate(step, str(key), results)
                if (
                    record
                    and record.key == key
                    and not ((folder / STARTED).exists() or file_fault(folder, record))
                ):
                    return ReusableStep(folder, record.content)
            except (DamagedFile, PermissionError):
                continue
        return None


def link_files(equal_step: ReusableStep, step: Step, folder: Path) -> Json:
    """Link the files of an equal step into `folder`, and return its summary.

    No file is ever changed in place, so hard links are as good as copies.
    """
    for name in set(own_files(equal_step.folder)) - {step.summary}:
        (folder / name).parent.mkdir(exist_ok=True)
        try:
            os.link(equal_step.folder / name, folder / name)
        except OSError:  # another file system, or one without hard links
            shutil.copyfile(equal_step.folder / name, folder / name)
    summary: Json = read_json(equal_step.folder / step.summary)
    return summary
