"""Applies a dataset's filter, such as its length bins.

The result is an array of line numbers, never a copy.
"""

from dataclasses import replace
from math import ceil

import numpy as np

from goodlearner.core.descriptions.data import (
    Bin,
    DatasetView,
    InBins,
    LeastSimilar,
    RandomControl,
    ShortWords,
    Side,
)
from goodlearner.core.errors import UserError
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.arrays import Sentences
from goodlearner.data.texts import REFERENCES, blocks, read_text

RANKED_LINES = "lines.npy"
CAP_MARGIN = 1.25  # a good translation may be longer than its reference


def sentences_of(text: DatasetView, side: Side, workspace: Workspace) -> Sentences:
    if text.split not in workspace.summary(text.ids):
        raise UserError(f"`{text.ids.name}` has no {text.split} split. Give it `{text.split}:` or `shares:`.")
    return Sentences(workspace.folder(text.ids) / f"{text.split}.{text.language(side)}")


def in_bins(lengths: np.ndarray, bins: tuple[Bin, ...]) -> np.ndarray:
    return np.flatnonzero(np.any([(bin.low < lengths) & (lengths <= bin.high) for bin in bins], axis=0))


def drawn_like(kept: np.ndarray, kinds: np.ndarray, seed: list[int]) -> np.ndarray:
    """Draw random lines, as many of each kind as `kept` has.

    `kinds` gives every line's kind, such as its length.
    """
    shuffled = np.random.default_rng(seed).permutation(len(kinds))
    order = shuffled[np.argsort(kinds[shuffled], kind="stable")]
    rank_in_kind = np.arange(len(order)) - np.searchsorted(kinds[order], kinds[order])
    wanted = np.bincount(kinds[kept], minlength=kinds.max() + 1)
    return np.sort(order[rank_in_kind < wanted[kinds[order]]])


def selected_lines(text: DatasetView, workspace: Workspace) -> np.ndarray:
    """Return the numbers of the lines that a dataset has after its filter and its limit, in
    increasing order.
    """
    match text.keep:
        case InBins(side, bins):
            lines = in_bins(sentences_of(text, side, workspace).lengths, bins)
        case ShortWords(side, threshold):
            lines = np.flatnonzero(sentences_of(text, side, workspace).longest_words <= threshold)
        case LeastSimilar(ranking, removed):
            lines = np.sort(np.load(workspace.folder(ranking) / RANKED_LINES)[removed:])
        case RandomControl(like, side, seed):
            kept = selected_lines(replace(text, keep=like, limit=None), workspace)
            lengths = sentences_of(text, side or "target", workspace).lengths.astype(np.int64)
            kinds = lengths if side else np.zeros_like(lengths)
            lines = drawn_like(kept, kinds, [seed, *like.slug.encode()])
        case _:
            lines = np.arange(len(sentences_of(text, "target", workspace)))
    if text.limit and len(lines) > text.limit:
        return lines[np.arange(text.limit) * len(lines) // text.limit]
    return lines


def output_cap(text: DatasetView, workspace: Workspace) -> int:
    """Return a length in subwords that lies well above every target of the text's whole split.

    It follows from the split alone, so all models that are tested there have the same cap.
    """
    longest = int(sentences_of(text, "target", workspace).lengths.max())
    return 10 * ceil(CAP_MARGIN * longest / 10)


def plain_text(text: DatasetView, side: Side, workspace: Workspace) -> list[str]:
    """Return one side of a dataset as it stands in the corpus, untouched by tokenisation."""
    sentences = read_text(workspace.folder(text.corpus), f"{text.split}.{text.language(side)}")
    wanted = set(selected_lines(text, workspace).tolist())
    return [sentence for line, sentence in enumerate(sentences) if line in wanted]


def further_references(text: DatasetView, workspace: Workspace) -> list[list[str]]:
    """Return each sentence's further references, if this is a test set that has any, in its own direction."""
    folder = workspace.folder(text.corpus)
    if text.split != "test" or text.target != text.ids.languages[-1] or not blocks(folder, REFERENCES):
        return []
    lines = list(read_text(folder, REFERENCES))
    return [list(filter(None, lines[line].split("\t"))) for line in selected_lines(text, workspace)]
