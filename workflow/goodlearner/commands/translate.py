"""`goodlearner translate`: any system in a pipe, with long lines split and joined again."""

import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator

from goodlearner.corpora.lines import decoded_lines, tidy
from goodlearner.descriptions.languages import Language, standard
from goodlearner.descriptions.models import Translation
from goodlearner.descriptions.systems import Ours, System
from goodlearner.errors import warn
from goodlearner.locations import JOB
from goodlearner.systems.base import Output, Translator, mishaps
from goodlearner.systems.splitting import joined, pieces_of
from goodlearner.systems.translators import translator_for
from goodlearner.workspace import Workspace

Languages = tuple[Language | None, Language | None]


def translated(
    lines: Iterable[str], translator: Translator, most: int | None, languages: Languages
) -> Iterator[str]:
    """Each line as soon as it and those before it are whole. A blank line is not sent."""
    waiting: deque[list[str]] = deque()
    ready: dict[int, Output] = {}
    heard: list[Output] = []  # without their text
    used = 0

    def pieces() -> Iterator[str]:
        for line in lines:
            waiting.append(parts := pieces_of(line, most, languages[0]) if line else [])
            yield from map(str.strip, parts)

    def finished() -> Iterator[str]:
        nonlocal used
        while waiting and all(used + at in ready for at in reversed(range(len(waiting[0])))):
            parts = waiting.popleft()
            texts, used = [ready.pop(used + at).text for at in range(len(parts))], used + len(parts)
            yield joined(texts, languages[1], parts)

    for number, output in translator.answers(pieces()):
        ready[number] = output
        heard.append(output._replace(text=""))
        yield from finished()
    yield from finished()
    for mishap in mishaps(heard):
        warn(mishap if "cannot read" in mishap else f"{mishap} A lower `--max-words` may help.")


def translate(
    name: str, system: System, workspace: Workspace, codes: tuple[str, ...], most: int | None, patience: float
) -> None:
    source, target = (standard(code) if code else None for code in codes)
    if isinstance(system, Ours):
        source, target = system.direction.spoken("source"), system.direction.spoken("target")
        if not most:
            job = workspace.job(
                Translation(system.model, system.direction, system.decoding, system.checkpoint)
            )
            threads = ["--threads", str(workspace.threads)]
            os.execv(sys.executable, [sys.executable, "-P", str(JOB), job, "--call", "translate", *threads])
    # Unbuffered, because a thread that waits on the buffer's lock would abort the interpreter's exit.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stream:
        lines = map(tidy, decoded_lines(stream, "the input", "utf-8", "Convert it with iconv."))
        for line in translated(
            lines, translator_for(name, system, workspace, patience), most, (source, target)
        ):
            sys.stdout.buffer.write(line.encode() + b"\n")
            sys.stdout.flush()
