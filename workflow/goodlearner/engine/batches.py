"""Sentence pairs as padded tensors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from goodlearner.core.descriptions.data import DatasetView
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.arrays import Sentences
from goodlearner.data.encode.subwords import read_symbols, tag
from goodlearner.data.select.selection import selected_lines, sentences_of
from goodlearner.symbols import END, PAD


@dataclass(frozen=True)
class SentenceRows:
    """Some encoded lines of one language. Each gets an end token, and perhaps a language tag in front."""

    sentences: Sentences
    lines: np.ndarray
    tag: int | None = None

    @property
    def lengths(self) -> np.ndarray:
        return self.sentences.lengths[self.lines] + (1 if self.tag is None else 2)

    def fill(self, batch: np.ndarray, slots: np.ndarray, rows: np.ndarray) -> None:
        lines, start = self.lines[rows], 0 if self.tag is None else 1
        lengths = self.sentences.lengths[lines]
        row, column = np.nonzero(np.arange(lengths.max()) < lengths[:, None])
        batch[slots[row], start + column] = self.sentences.ids[self.sentences.starts[lines][row] + column]
        batch[slots, start + lengths] = END
        batch[slots, :start] = self.tag or PAD


class DatasetSide:
    """The sources or the targets of several datasets, with their rows numbered through."""

    def __init__(self, parts: Sequence[SentenceRows]) -> None:
        self.parts = parts
        self.offsets = np.cumsum([0] + [len(part.lines) for part in parts])
        self.lengths = np.concatenate([part.lengths for part in parts])

    def padded(self, rows: np.ndarray) -> Tensor:
        batch = np.full((len(rows), self.lengths[rows].max()), PAD, dtype=np.int64)
        owners = np.searchsorted(self.offsets, rows, side="right") - 1
        for owner in np.unique(owners):
            slots = np.flatnonzero(owners == owner)
            self.parts[owner].fill(batch, slots, rows[slots] - self.offsets[owner])
        return torch.from_numpy(batch)

    def unpadded(self) -> list[list[int]]:
        """Return every row's ids, with any tag and without the end token."""
        return [
            ([] if part.tag is None else [part.tag]) + part.sentences[line]
            for part in self.parts
            for line in part.lines
        ]


def tag_id(text: DatasetView, workspace: Workspace) -> int | None:
    if not text.tagged:
        return None
    return read_symbols(workspace.folder(text.vocabulary("source"))).index(tag(text.target))


class Pairs:
    def __init__(self, texts: Sequence[DatasetView], workspace: Workspace) -> None:
        sources, targets = [], []
        for text in texts:
            lines = selected_lines(text, workspace)
            targets.append(SentenceRows(sentences_of(text, "target", workspace), lines))
            if text.source:
                sources.append(
                    SentenceRows(sentences_of(text, "source", workspace), lines, tag_id(text, workspace))
                )
        self.source = DatasetSide(sources) if sources else None
        self.target, self.weights = DatasetSide(targets), [text.weight for text in texts]
        self.sizes = np.maximum(self.target.lengths, (self.source or self.target).lengths)

    def __len__(self) -> int:
        return len(self.sizes)

    def padded(self, rows: np.ndarray, device: str = "cpu") -> tuple[Tensor | None, Tensor]:
        source = self.source.padded(rows).to(device) if self.source else None
        return source, self.target.padded(rows).to(device)


def by_length(lengths: np.ndarray, max_tokens: int, max_rows: int) -> Iterator[np.ndarray]:
    """Yield the indices of all rows in batches of similar length, for work whose order does not matter."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        size = min(max_rows, max(1, max_tokens // int(lengths[order[0]])))
        yield order[:size]
        order = order[size:]
