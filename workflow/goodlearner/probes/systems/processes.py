"""The systems that run as a process: a user's command, a Hugging Face model, and one of ours."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from goodlearner.core.descriptions.models import StreamTranslation
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.descriptions.systems import Command, HuggingFace, HuggingFaceInference, OurModel
from goodlearner.core.lines import tidy
from goodlearner.core.locations import JOB
from goodlearner.core.redaction import replaced
from goodlearner.core.secrets import keys_known_to, unsealed
from goodlearner.core.storage import checksum, files_in
from goodlearner.core.store.records import Records
from goodlearner.core.translator import ADAPTER, Output, prompted
from goodlearner.core.workspace import Workspace
from goodlearner.probes.systems.piping import LineProcess
from goodlearner.runtime.gpus import await_turn
from goodlearner.runtime.launch import prefix_of

SILENCE_SECONDS = 600.0


class CommandTranslator:
    """A shell command that writes a line for each line that it reads."""

    numbers_its_answers = False

    def __init__(self, name: str, system: Command, patience: float) -> None:
        self.name, self.system, self.patience = name, system, patience
        self.command = unsealed(system.command, "systems")

    def identity(self) -> object:
        """Return nothing without a version, since only its user knows what a command depends on."""
        if not self.system.version:
            return None
        return [self.command, self.system.prompt, self.system.version, str(Path.cwd())]

    def answers(self, lines: Iterable[str]) -> Iterator[tuple[int, Output]]:
        conversation = LineProcess(self.name, self.command, self.patience)
        replies = conversation.replies(prompted(self.system.prompt, line) for line in lines)
        keys = keys_known_to(self.command)
        return enumerate(Output(tidy(replaced(reply, keys))) for reply in replies)


class Worker:
    """A job of ours that answers line by line, in the environment that its step needs."""

    numbers_its_answers = True

    def __init__(self, name: str, step: Step, workspace: Workspace) -> None:
        self.name, self.step, self.workspace = name, step, workspace

    def call(self, function: str, lines: Iterable[str]) -> Iterator[str]:
        prefix_of(str(self.step.environment), self.workspace)  # here, where its building shows
        await_turn(self.workspace)
        job = [sys.executable, "-P", str(JOB), self.workspace.job(self.step), "--call", function]
        return LineProcess(self.name, [*job, "--threads", str(self.workspace.threads)], None).replies(lines)

    def answers(self, lines: Iterable[str]) -> Iterator[tuple[int, Output]]:
        for number, text, *others in map(json.loads, self.call("answer", map(json.dumps, lines))):
            yield number, Output(tidy(text), *others)


class HuggingFaceTranslator(Worker):
    def __init__(self, name: str, system: HuggingFace, workspace: Workspace) -> None:
        super().__init__(name, HuggingFaceInference(system), workspace)
        self.system = system

    def identity(self) -> object:
        """Return checksums of the weights. An adapter also rests on its base, which only the job can find."""
        folder = Path(self.system.name)
        own = [checksum(path) for path in files_in(folder)] if folder.is_dir() else []
        is_whole = folder.is_dir() and not (folder / ADAPTER).exists()
        return [repr(self.system), own, [] if is_whole else list(self.call("identify", [""]))]


class OurTranslator(Worker):
    def __init__(self, name: str, system: OurModel, workspace: Workspace) -> None:
        super().__init__(
            name,
            StreamTranslation(system.model, system.direction, system.decoding, system.checkpoint),
            workspace,
        )
        self.system = system

    def identity(self) -> object:
        return [self.step.digest, Records(self.workspace).content(self.system.model)]
