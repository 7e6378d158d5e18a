"""`goodlearner clean`: lists and removes the steps that no saved config needs."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from goodlearner.core.errors import UserError
from goodlearner.core.locks import try_lock
from goodlearner.core.store.records import Records
from goodlearner.core.workspace import RUNNING
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.planning.prices import size
from goodlearner.pipeline.remembered import remembered_targets
from goodlearner.pipeline.saved import saved_runs
from goodlearner.pipeline.targets import configured_targets

STEP = re.compile(r".+-[0-9a-f]{10}")


def is_finished(configured: ConfiguredTarget) -> bool:
    records = Records(configured.config.workspace)
    return all(map(records.is_finished, configured.steps.values()))


def kept_targets(results: Path, keeps_unfinished: bool) -> Iterator[ConfiguredTarget]:
    """Yield every target of the latest config, and the targets that the earlier ones are still saved for.

    A finished target gives way once a later run has finished it too. An unfinished one never does.
    """
    finished_later: set[str] = set()
    for age, run in enumerate(saved_runs(results)):
        for name, configured in configured_targets(run.loaded(results)).items():
            # A run without targets asked for steps by their paths.
            is_asked_for = run.asked_for(name) or not run.targets
            if age == 0:
                yield configured
            if is_asked_for and is_finished(configured):
                if name not in finished_later:
                    yield configured
                finished_later.add(name)
            elif is_asked_for and keeps_unfinished:
                yield configured


def needed_in(results: Path, keeps_unfinished: bool) -> set[str]:
    """Return the folders of the steps that the saved configs need."""
    latest = saved_runs(results)[0].loaded(results)
    wanted = [*kept_targets(results, keeps_unfinished), *remembered_targets(results, None, None).values()]
    corpora = [
        latest.library.corpus(name) for name in latest.general.corpora if name in latest.library.described
    ]
    return {folder for each in wanted for folder in each.lineage} | {
        folder for each in corpora for folder in [each.folder, *each.ancestors]
    }


def unneeded(folder: Path, results: Path, needed: set[str]) -> Iterator[Path]:
    """Yield the unneeded steps under `folder`.

    Only real folders with a step's name count, never a user's own.
    """
    for path in sorted(folder.iterdir()) if folder.is_dir() and not folder.is_symlink() else ():
        if path.is_dir() and not path.is_symlink() and STEP.fullmatch(path.name):
            yield from unneeded(path, results, needed) if str(path.relative_to(results)) in needed else [path]


def freed_by(folders: list[Path]) -> int:
    """Return the bytes that removing some folders would free.

    A file that another name links to frees nothing.
    """
    files = [path.lstat() for folder in folders for path in folder.rglob("*") if path.is_file()]
    links = Counter((each.st_dev, each.st_ino) for each in files)
    return sum(
        {
            each.st_ino: each.st_size for each in files if links[each.st_dev, each.st_ino] >= each.st_nlink
        }.values()
    )


def hold(path: Path, stack: ExitStack) -> bool:
    if (descriptor := try_lock(path)) is not None:
        stack.callback(os.close, descriptor)
    return descriptor is not None


def remove(folder: Path) -> bool:
    """Remove a step's folder unless a job is still at work in it, and return whether it was removed."""
    with ExitStack() as locks:
        if not all(hold(lock, locks) for lock in {folder / ".lock", *folder.rglob(".lock")}):
            return False
        # Renamed first, so that a kill leaves no step that looks whole and is not.
        shutil.rmtree(folder.rename(folder.with_name(f".removed-{folder.name}")), ignore_errors=True)
    return True


def clean(folders: list[Path], removes: bool, keeps_unfinished: bool = True) -> None:
    with ExitStack() as locks:
        found: list[Path] = []
        for results in (results for results in folders if saved_runs(results)):
            if hold(results / RUNNING, locks):
                needed = needed_in(results, keeps_unfinished)
                found += [
                    each for home in ("data", "models") for each in unneeded(results / home, results, needed)
                ]
            else:
                print(f"{results} is left alone, because a run is at work in it.")
        for folder in found:
            print(f"{size(freed_by([folder])):>10}  {folder}")
        if not found:
            print("Nothing to remove: the saved configs need every step.")
        elif not removes:
            print(f"No saved config needs these {len(found)} folders.")
            print(f"With --yes, this command would free {size(freed_by(found))}.")
        else:
            freed, busy = freed_by(found), [folder for folder in found if not remove(folder)]
            print(f"Removed {len(found) - len(busy)} folders, and freed {size(freed - freed_by(busy))}.")
            if busy:
                raise UserError(
                    f"a job is still at work in {', '.join(map(str, busy))}, so that was left alone"
                )
