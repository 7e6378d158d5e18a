"""What the commands that test translations share: where their reports go, and how they end."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import typer

from goodlearner.cli.bars import shown
from goodlearner.core.errors import UserError
from goodlearner.probes.catalogue import with_added_probes
from goodlearner.probes.meaning.encoder import encoder_named
from goodlearner.probes.progress import Progress
from goodlearner.probes.report import Status
from goodlearner.probes.report_files import ReportFolder
from goodlearner.probes.suite import Suite, demanded_probes
from goodlearner.probes.systems.cache import FOLDER
from goodlearner.probes.test_set import TestSet

LINES = "lines.csv"


def cleared_folder(
    directory: Path, name: str, files: Sequence[str], junit: Path | None = None
) -> ReportFolder:
    """Return results/NAME without the last run's reports. This comes first, since all else may fail."""
    if not re.fullmatch(r"\w[\w.+-]{0,59}", name):
        raise UserError("`--name` needs a short name without spaces or slashes")
    folder = ReportFolder(directory / "results" / name, files, junit)
    folder.clear()
    return folder


def progress_of(subject: str) -> Progress:
    return partial(shown, subject)


def suite_in(
    folder: ReportFolder,
    test_set: TestSet,
    only: Sequence[str],
    plugins: Sequence[Path],
    encoder: str | None,
    fresh: bool = False,
    max_words: int | None = None,
) -> Suite:
    """Return a command's suite, which shows its progress and keeps translations beside `folder`."""
    kinds = with_added_probes(plugins)
    demanded, cache = demanded_probes(only, test_set, kinds), folder.path.parent / FOLDER
    return Suite(test_set, demanded, kinds, encoder_named(encoder), cache, fresh, max_words, progress_of)


def ending(status: Status, is_gate: bool) -> typer.Exit:
    """Return a command's exit. Without a flag that asks for a gate, only a failure counts."""
    return typer.Exit(status if is_gate or status is Status.FAILED else Status.PASSED)
