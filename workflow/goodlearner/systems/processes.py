"""The systems that run as a process: a user's command, a Hugging Face model, and one of ours."""

import json
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from goodlearner.corpora.lines import tidy
from goodlearner.corpora.storage import checksum
from goodlearner.descriptions.base import Step
from goodlearner.descriptions.models import Translation
from goodlearner.descriptions.systems import Command, Hosting, HuggingFace, Ours
from goodlearner.locations import JOB
from goodlearner.pipeline.launch import prefix_of
from goodlearner.records import Records
from goodlearner.systems.base import Output, prompted
from goodlearner.systems.piping import Conversation
from goodlearner.workspace import Workspace

SILENCE_SECONDS = 600.0


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))


def files_named_by(command: str) -> dict[str, str]:
    """The checksums of its programs and files, and of those in the folders that it names."""
    words: list[str] = []
    with suppress(ValueError):  # the shell will report an open quote
        words = [word.rpartition("=")[2] for word in shlex.split(command)]
    found: dict[str, str] = {}
    for word in filter(None, words):
        with suppress(OSError):  # such as a name that is too long for a path
            path = Path(shutil.which(word) or word).expanduser().resolve()
            is_own_folder = path.is_dir() and path not in (Path.cwd(), *Path.cwd().parents)
            files = files_in(path) if is_own_folder else [path] * path.is_file()
            found |= {str(file): checksum(file) for file in files if file.stat().st_size}
    return found


class CommandTranslator:
    lines_a_call: int | None = 250

    def __init__(self, name: str, system: Command, patience: float) -> None:
        self.name, self.system, self.patience = name, system, patience

    def identity(self) -> object:
        return [repr(self.system), str(Path.cwd())]

    def watched_files(self) -> dict[str, str]:
        return files_named_by(self.system.command)

    def answers(self, lines: Iterable[str]) -> Iterator[tuple[int, Output]]:
        conversation = Conversation(self.name, self.system.command, self.patience)
        replies = conversation.replies(prompted(self.system.prompt, line) for line in lines)
        return enumerate(Output(tidy(reply)) for reply in replies)


class Worker:
    """A job of ours, in the environment that its step needs."""

    lines_a_call: int | None = None

    def __init__(self, name: str, step: Step, workspace: Workspace) -> None:
        self.name, self.step, self.workspace = name, step, workspace

    def watched_files(self) -> dict[str, str]:
        return {}

    def call(self, function: str, lines: Iterable[str]) -> Iterator[str]:
        prefix_of(str(self.step.environment), self.workspace)  # here, where its building shows
        job = [sys.executable, "-P", str(JOB), self.workspace.job(self.step), "--call", function]
        return Conversation(self.name, [*job, "--threads", str(self.workspace.threads)], None).replies(lines)

    def answers(self, lines: Iterable[str]) -> Iterator[tuple[int, Output]]:
        for number, text, cause in map(json.loads, self.call("answer", map(json.dumps, lines))):
            yield number, Output(tidy(text), cause)


class HuggingFaceTranslator(Worker):
    def __init__(self, name: str, system: HuggingFace, workspace: Workspace) -> None:
        super().__init__(name, Hosting(system), workspace)
        self.system = system

    def identity(self) -> object:
        if (folder := Path(self.system.name)).is_dir():
            return [repr(self.system), [checksum(path) for path in files_in(folder)]]
        return [repr(self.system), list(self.call("identify", [""]))]


class OurTranslator(Worker):
    def __init__(self, name: str, system: Ours, workspace: Workspace) -> None:
        super().__init__(
            name, Translation(system.model, system.direction, system.decoding, system.checkpoint), workspace
        )
        self.system = system

    def identity(self) -> object:
        return [self.step.digest, Records(self.workspace).content(self.system.model)]
