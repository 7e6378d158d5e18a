"""The hidden folder in which a cure is made, so that the cured model's appears only when it is whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from goodlearner.core.errors import UserError
from goodlearner.core.files import Json, read_json
from goodlearner.core.locks import holding, try_lock

STAGES = 100  # the training reports each with a line


@dataclass(frozen=True)
class WorkDirectory:
    folder: Path

    @property
    def plan(self) -> Path:
        """The settings of the training. It is written once the examples are."""
        return self.folder / "plan.json"

    @property
    def examples(self) -> Path:
        return self.folder / "examples.json"

    @property
    def schedule(self) -> Path:
        """The number of updates. It is written before the first of them."""
        return self.folder / "schedule.json"

    @property
    def outcome(self) -> Path:
        """What the training did. It is written last."""
        return self.folder / "outcome.json"

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def training_lock(self) -> Path:
        """The lock that the training holds, since it may outlive a killed command by a moment."""
        return self.folder / ".training.lock"

    def resumed_plan(self, key: str) -> Json | None:
        """Return the plan of an interrupted cure with the same settings, or else clear the folder."""
        with holding(self.training_lock):
            if self.plan.exists() and (plan := read_json(self.plan))["key"] == key:
                return dict(plan)
            for path in self.folder.iterdir():
                if path.is_dir():
                    shutil.rmtree(path)
                elif not path.name.endswith(".lock"):
                    path.unlink()
        return None


def refuse_taken(out: Path, parent: Path) -> None:
    """Refuse a folder for the new model that is in use, or that lies in its parent's."""
    if parent.is_dir() and out.is_relative_to(parent):
        raise UserError("`--out` lies in the model's own folder. Name a new one.")
    if out.exists() and (not out.is_dir() or any(out.iterdir()) or out == Path.cwd()):
        raise UserError(f"{out} is in use. Name a new or empty folder with `--out`.")


@contextmanager
def work_directory_for(out: Path, parent: Path) -> Iterator[WorkDirectory]:
    """Yield the locked work directory for `out`.

    It is kept afterwards only if a later run can resume from it.
    """
    refuse_taken(out, parent)
    work_directory = WorkDirectory(out.with_name(f".{out.name}.unfinished"))
    work_directory.folder.mkdir(parents=True, exist_ok=True)
    if (lock := try_lock(work_directory.folder / ".lock")) is None:
        raise UserError(f"another cure is making {out}. Wait for it, or name another `--out`.")
    try:
        yield work_directory
        refuse_taken(out, parent)
        if work_directory.model.exists():
            work_directory.model.replace(out)
        work_directory.plan.unlink(missing_ok=True)
    finally:
        if not work_directory.plan.exists():
            shutil.rmtree(work_directory.folder)
        os.close(lock)
