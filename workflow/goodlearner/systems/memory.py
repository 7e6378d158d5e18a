"""Keeps a system's translations on the disk as they come, so that nothing is translated twice."""

import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from goodlearner.files import read_json, short_hash, write_json
from goodlearner.locks import holding
from goodlearner.systems.base import Misaligned, Output, Translator

WATCH_SECONDS = 1  # between looks at the files of a command that is at work


class Memory:
    def __init__(self, translator: Translator, folder: Path, fresh: bool = False) -> None:
        self.translator, self.known = translator, dict[str, Output]()
        identity = translator.identity()
        folder.mkdir(parents=True, exist_ok=True)
        self.path = None if identity is None else folder / f"{short_hash(identity, 20)}.jsonl"
        if self.path and (fresh or self.has_changed(self.path)):
            self.path.unlink(missing_ok=True)
        for line in self.path.read_bytes().split(b"\n") if self.path and self.path.exists() else []:
            with suppress(ValueError, TypeError):  # a kill can cut the last line off
                source, *output = json.loads(line)
                self.known[source] = Output(*output)

    def has_changed(self, path: Path) -> bool:
        noted, now = path.with_suffix(".json"), self.translator.watched_files()
        return not noted.exists() or any(now.get(file) != each for file, each in read_json(noted).items())

    def note_files(self, path: Path, before: dict[str, str]) -> None:
        """A file that changes while the command runs, such as its log, is not a part of it."""
        now = self.translator.watched_files()
        steady = {
            file: each for file, each in before.items() if now.get(file) == each or is_program(Path(file))
        }
        write_json(path.with_suffix(".json"), steady)

    def call(self, path: Path, lines: list[str], advance: Callable[[], None]) -> None:
        before, watched_at = self.translator.watched_files(), 0.0
        with holding(path.with_name(f".{path.stem}.lock")), path.open("ab", buffering=0) as file:
            start = file.tell()
            try:
                for number, output in self.translator.answers(lines):
                    if time.monotonic() > watched_at + WATCH_SECONDS:
                        self.note_files(path, before)
                        watched_at = time.monotonic()
                    file.write(b"\n" + json.dumps([lines[number], *output]).encode())
                    self.known[lines[number]] = output
                    advance()
            except Misaligned:
                file.truncate(start)
                raise
            finally:
                self.note_files(path, before)

    def lacking(self, lines: Iterable[str]) -> list[str]:
        return [line for line in dict.fromkeys(lines) if line not in self.known]

    def translate(self, lines: list[str], advance: Callable[[], None] = lambda: None) -> None:
        """Into `known`."""
        if not self.path:
            self.known |= {lines[number]: output for number, output in self.translator.answers(lines)}
            return
        size = self.translator.lines_a_call or len(lines)
        for start in range(0, len(lines), max(size, 1)):
            self.call(self.path, lines[start : start + size], advance)


def is_program(path: Path) -> bool:
    return path.suffix in (".py", ".sh", ".pl", ".js", ".rb") or (
        path.exists() and bool(path.stat().st_mode & 0o111)
    )
