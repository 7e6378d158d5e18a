"""`goodlearner translate`: any system in a pipe, with long lines split and joined again."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from goodlearner.core.descriptions.languages import Language, standard
from goodlearner.core.descriptions.systems import OurModel, System
from goodlearner.core.errors import warn
from goodlearner.core.lines import decoded_lines, tidy
from goodlearner.core.translator import CAUSES, Output, Translator, truncation_notes
from goodlearner.core.workspace import Workspace
from goodlearner.probes.splitting import joined, pieces_of
from goodlearner.probes.systems.processes import OurTranslator
from goodlearner.probes.systems.translators import translator_for

STAGES_A_GPU = 16  # of a pipe, which would never end if one of them waited for another's card

Languages = tuple[Language | None, Language | None]


def translated(
    lines: Iterable[str], translator: Translator, most: int | None, languages: Languages
) -> Iterator[str]:
    """Yield each translation as soon as it and those before it are whole. A blank line is not sent."""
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

    advice = {"output_limit": "Raise `--max-length`."} if isinstance(translator, OurTranslator) else {}
    try:
        for number, output in translator.answers(pieces()):
            ready[number] = output
            heard.append(output._replace(text="", prompt=""))
            yield from finished()
        yield from finished()
    finally:  # also of the lines before a bad one
        for cause, mishap in truncation_notes(heard).items():
            warn(
                f"{mishap} {advice.get(cause, 'A lower `--max-words` may help.')}"
                if cause in CAUSES
                else mishap
            )


def translate(
    name: str, system: System, workspace: Workspace, codes: tuple[str, ...], most: int | None, patience: float
) -> None:
    source, target = (standard(code) if code else None for code in codes)
    workspace = replace(workspace, gpu_share=STAGES_A_GPU)
    if isinstance(system, OurModel):
        source, target = system.direction.spoken("source"), system.direction.spoken("target")
    # Unbuffered, because a thread that waits on the buffer's lock would abort the interpreter's exit.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stream:
        lines = map(tidy, decoded_lines(stream, "the input", "utf-8", "Convert it with iconv."))
        for line in translated(
            lines, translator_for(name, system, workspace, patience), most, (source, target)
        ):
            sys.stdout.buffer.write(line.encode() + b"\n")
            sys.stdout.flush()
