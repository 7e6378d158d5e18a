"""Lets a job be tried again for as long as it gets further, and no longer."""

from collections import Counter
from pathlib import Path
from typing import Any

from goodlearner.core.errors import log_text, named_fault
from goodlearner.core.files import read_json
from goodlearner.core.workspace import BUNDLE, CHECKPOINTS
from goodlearner.pipeline.running.internals import give_up_early

MOST_IDLE_ATTEMPTS = 4  # each with more time and memory than the last


def finished_parts(folder: Path) -> set[Path]:
    """A job's checkpoints, or the blocks of text or the tests that it has done."""
    if (folder / BUNDLE).exists():
        return {part for each in read_json(folder / BUNDLE)["jobs"] for part in finished_parts(Path(each))}
    return {
        *folder.glob(f"{CHECKPOINTS}/[0-9]*.pt"),
        *folder.glob("[!.]*.counts"),
        *folder.glob("[!.]*.npz"),
        *folder.glob("*/record.json"),
    }


class Retries:
    def __init__(self) -> None:
        self.seen: dict[Path, set[Path]] = {}
        self.idle: Counter[Path] = Counter()

    def is_hopeless(self, log: Path) -> bool:
        """After a failed attempt. A job that named its own fault would only name it again."""
        parts = finished_parts(log.parent)
        self.idle[log] = 0 if parts - self.seen.get(log, set()) else self.idle[log] + 1
        self.seen[log] = parts
        return bool(named_fault(log_text(log))) or self.idle[log] >= MOST_IDLE_ATTEMPTS

    def watch(self, scheduler: Any) -> None:
        give_up_early(scheduler, self.is_hopeless)
