"""The interface of every translation system that can be probed. It needs only the standard library."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Literal, NamedTuple, Protocol

from goodlearner.core.errors import UserError
from goodlearner.core.streams import batches_from_stream

Cause = Literal["", "input_limit", "output_limit", "runaway"]
CAUSES = {
    "input_limit": "were longer than the model takes, so it saw only their start",
    "output_limit": "were cut off by the model's own limit on the length of an output",
    "runaway": "got an output that never ended, and was stopped at several times their length",
}
TEXT = "{text}"
CHAT_PROMPT = "Translate this {source} text into {target}. Answer with the translation alone.\n\n{text}"
ADAPTER = "adapter_config.json"  # marks a PEFT adapter
LINES_AT_ONCE = 4000


class Output(NamedTuple):
    text: str
    cause: Cause = ""  # why it may be incomplete
    unread: str = ""  # the input's characters that the model has no token for
    prompt: str = ""  # the whole text that a model was given


class SystemFault(UserError):
    """A system failed to translate every line."""


class Translator(Protocol):
    name: str  # its label, which holds nothing secret
    numbers_its_answers: bool  # so that each is sound whatever happens later

    def identity(self) -> object:
        """Return a value that changes when the system does, or None if its translations must not
        be cached.
        """

    def answers(self, lines: Iterable[str]) -> Iterator[tuple[int, Output]]:
        """Yield each line's number, counted from 0, with its translation. They may come in any order."""


def truncation_notes(outputs: Collection[Output]) -> dict[str, str]:
    """Return a sentence for each way in which the system cut or could not read some of these inputs."""
    counts = Counter(output.cause for output in outputs if output.cause).most_common()
    found: dict[str, str] = {
        cause: f"{count} of {len(outputs)} inputs {CAUSES[cause]}." for cause, count in counts
    }
    if unread := [output.unread for output in outputs if output.unread]:
        commonest = " ".join(character for character, _ in Counter("".join(unread)).most_common(12))
        inputs = f"{len(unread)} of {len(outputs)} inputs"
        found["unread"] = f"{inputs} hold characters that the model cannot read: {commonest}"
    return found


def prompted(prompt: str | None, text: str) -> str:
    return prompt.replace(TEXT, text) if prompt else text


def runaway_length(input_tokens: int) -> int:
    """Return the number of output tokens at which a model that loops is stopped.

    No translation is this long.
    """
    return 3 * input_tokens + 64


def serve(load: Callable[[], Callable[[list[str]], Iterable[tuple[int, Output]]]]) -> None:
    """Translate JSON strings from standard input into numbered JSON outputs, until the input ends.

    `load` returns the function that translates a batch. `processes.Worker` is the other end of the pipe.
    """
    answers, sys.stdout, done = sys.stdout, sys.stderr, 0  # libraries print
    translate = load()
    for lines in batches_from_stream(map(json.loads, sys.stdin), LINES_AT_ONCE):
        for number, output in translate(lines):
            print(json.dumps([done + number, *output]), file=answers, flush=True)
        done += len(lines)
