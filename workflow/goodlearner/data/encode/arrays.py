"""Stores one language of one split as a flat array of ids, which is memory-mapped for reading."""

import shutil
from array import array
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from goodlearner.core.files import atomically

IDS_AT_ONCE = 2**20


def write_index(stem: Path, **arrays: Any) -> None:
    """Write the index of an array of ids. It is written last, and so marks the ids as whole."""
    with atomically(Path(f"{stem}.npz")) as partial:
        np.savez_compressed(partial, **arrays)


def write_sentences(stem: Path, sentences: Iterable[tuple[Sequence[int], int]], symbols: int) -> None:
    """Write the ids of `sentences`, each of which comes with the number of subwords in its longest word."""
    code = "H" if symbols <= 2**16 else "I"
    ids, lengths, longest_words = array(code), array("i"), array("i")
    with atomically(Path(f"{stem}.ids")) as partial, partial.open("wb") as file:
        for sentence, longest_word in sentences:
            ids.extend(sentence)
            lengths.append(len(sentence))
            longest_words.append(longest_word)
            if len(ids) > IDS_AT_ONCE:
                ids.tofile(file)
                del ids[:]
        ids.tofile(file)
    write_index(stem, lengths=lengths, longest_words=longest_words, code=code)


def join_sentences(stem: Path, parts: Sequence[Path]) -> None:
    """Concatenate the arrays of `parts` into one, and remove them."""
    with atomically(Path(f"{stem}.ids")) as partial, partial.open("wb") as file:
        for part in parts:
            with Path(f"{part}.ids").open("rb") as ids:
                shutil.copyfileobj(ids, file)
    stored = [Sentences(part) for part in parts]
    index = {
        name: np.concatenate([each.stored(name) for each in stored]) for name in ("lengths", "longest_words")
    }
    write_index(stem, **index, code=stored[0].stored("code"))
    for path in (Path(f"{part}{suffix}") for part in parts for suffix in (".npz", ".ids")):
        path.unlink()


class Sentences:
    def __init__(self, stem: Path) -> None:
        self.stem = stem

    @classmethod
    def of(cls, sentences: Sequence[Sequence[int]]) -> "Sentences":
        """Return sentences that are held in memory, without any file."""
        held = cls(Path())
        held.lengths = np.array([len(sentence) for sentence in sentences])
        held.ids = np.array([token for sentence in sentences for token in sentence])
        return held

    def stored(self, name: str) -> np.ndarray:
        with np.load(f"{self.stem}.npz") as arrays:
            return np.asarray(arrays[name])

    @cached_property
    def lengths(self) -> np.ndarray:
        return self.stored("lengths")

    @cached_property
    def longest_words(self) -> np.ndarray:
        return self.stored("longest_words")

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths, dtype=np.int64) - self.lengths

    @cached_property
    def ids(self) -> np.ndarray:
        code = str(self.stored("code"))
        return (
            np.asarray(np.memmap(f"{self.stem}.ids", code, "r")) if self.lengths.any() else np.empty(0, code)
        )

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, line: int) -> list[int]:
        ids: list[int] = self.ids[self.starts[line] : self.starts[line] + self.lengths[line]].tolist()
        return ids
