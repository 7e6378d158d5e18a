"""Stores one language of one split, such as `train.en`, in compressed blocks that jobs can share out."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

from goodlearner.core.descriptions.corpora import SPLITS
from goodlearner.core.errors import BROKEN_STREAM, DamagedFile, UserError
from goodlearner.core.files import atomically
from goodlearner.core.store.migration import unblocked_text

LINES_IN_A_BLOCK = 50_000
REFERENCES = "references"  # for each test pair, those after the first, parted by tabs


def block_path(folder: Path, name: str, number: int, suffix: str = ".gz") -> Path:
    return folder / f"{name}.{number:05}{suffix}"


def blocks(folder: Path, name: str) -> list[Path]:
    """Return the files of a text in order, or none if there is no such text."""
    return sorted(folder.glob(f"{name}.[0-9]*.gz")) or unblocked_text(folder, name)


def all_blocks(folder: Path, languages: tuple[str, ...]) -> list[tuple[str, str, int, Path]]:
    """Return every block of every text in a folder, each with its split, language and number."""
    found = [
        (split, language, number, path)
        for split in SPLITS
        for language in languages
        for number, path in enumerate(blocks(folder, f"{split}.{language}"))
    ]
    if not found:
        raise missing(folder)
    return found


def missing(folder: Path) -> UserError:
    return UserError(f"{folder} has lost its text. Delete that folder to have it made again.")


def read_block(path: Path) -> Iterator[str]:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(
            path, "rt", encoding="utf-8", newline="\n"
        ) as file:
            yield from (line.removesuffix("\n") for line in file)
    except (*BROKEN_STREAM, UnicodeError):
        raise DamagedFile(path, "Delete its folder, and run the target again.") from None


def write_block(path: Path, lines: Iterable[str]) -> None:
    with atomically(path) as partial:
        text = "".join(line + "\n" for line in lines)
        partial.write_bytes(gzip.compress(text.encode(), compresslevel=2, mtime=0))


def read_text(folder: Path, name: str) -> Iterator[str]:
    if not (paths := blocks(folder, name)):
        raise missing(folder)
    for path in paths:
        yield from read_block(path)


class TextWriter:
    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name, self.written = folder, name, 0
        self.lines: list[str] = []

    def add(self, line: str) -> None:
        if len(self.lines) == LINES_IN_A_BLOCK:
            self.flush()
        self.lines.append(line)

    def flush(self) -> None:
        write_block(block_path(self.folder, self.name, self.written), self.lines)
        self.written, self.lines = self.written + 1, []


def write_text(folder: Path, name: str, lines: Iterable[str]) -> None:
    writer = TextWriter(folder, name)
    for line in lines:
        writer.add(line)
    writer.flush()
