"""What every system can do, and what it says of each input. It needs only the standard library."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, Protocol

from goodlearner.errors import UserError
from goodlearner.streams import as_they_come

Cause = Literal["", "input_limit", "output_limit", "runaway"]
CAUSES = {
    "input_limit": "were longer than the model takes, so it saw only their start",
    "output_limit": "were cut off by the model's own limit on the length of an output",
    "runaway": "got an output that never ended, and was stopped at three times their length",
}
TEXT = "{text}"
LINES_AT_ONCE = 4000


class Output(NamedTuple):
    text: str
    cause: Cause = ""  # why it may be incomplete


class SystemFault(UserError):
    """The outputs that came before it are sound."""


class Misaligned(SystemFault):
    """No output of this call can be matched to its input."""


class Translator(Protocol):
    name: str
    lines_a_call: int | None  # for a system that may answer nothing until its input ends

    def identity(self) -> object:
        """Changes when the system does."""

    def watched_files(self) -> dict[str, str]:
        """The checksums of files that may be part of the system, or else be written by it."""

    def answers(self, lines: Iterable[str]) -> Iterator[tuple[int, Output]]:
        """For each line its number, from 0, and its translation; in any order, as soon as it is ready."""


def prompted(prompt: str | None, text: str) -> str:
    return prompt.replace(TEXT, text) if prompt else text


def runaway_length(input_tokens: int) -> int:
    """A model that loops must be stopped somewhere. No translation is this long."""
    return 3 * input_tokens + 64


def serve(load: Callable[[], Callable[[list[str]], Iterable[tuple[int, Output]]]]) -> None:
    """A worker's side of `processes.Worker`: JSON strings in, and numbered outputs out."""
    answers, sys.stdout, done = sys.stdout, sys.stderr, 0  # libraries print
    translate = load()
    for lines in as_they_come(map(json.loads, sys.stdin), LINES_AT_ONCE):
        for number, output in translate(lines):
            print(json.dumps([done + number, *output]), file=answers, flush=True)
        done += len(lines)
