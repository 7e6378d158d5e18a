"""Concatenates short pairs into synthetic long ones (thesis section 4.1.1)."""

from collections.abc import Iterator

import numpy as np

from goodlearner.core.descriptions.data import SIDES, Bin, Concatenated
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.arrays import write_sentences
from goodlearner.data.select.selection import selected_lines, sentences_of


def packed(lines: np.ndarray, lengths: np.ndarray, bin: Bin) -> Iterator[list[int]]:
    """Yield groups of lines whose total length lies in `bin`.

    No line is used twice, and few are left over.
    """
    shortest = int(lengths[lines].min(initial=bin.high))
    waiting: dict[int, list[list[int]]] = {}  # unfinished groups by their length
    for line in lines:
        length = int(lengths[line])
        finished = [total for total in waiting if total + length in bin]
        still_open = [total for total in waiting if total + length + shortest <= bin.high]
        total = min(finished) if finished else max(still_open, default=0)
        group = [*waiting[total].pop(), line] if total else [line]
        if total and not waiting[total]:
            del waiting[total]
        if total + length in bin:
            yield group
        else:
            waiting.setdefault(total + length, []).append(group)


def run(step: Concatenated, workspace: Workspace) -> Json:
    text = step.text
    lines = np.random.default_rng(0).permutation(selected_lines(text, workspace))
    lengths = sentences_of(text, "target", workspace).lengths
    for side in SIDES:
        sentences = sentences_of(text, side, workspace)
        joined = (
            ([token for line in group for token in sentences[line]], sentences.longest_words[group].max())
            for group in packed(lines, lengths, step.bin)
        )
        stem = workspace.folder(step) / f"{text.split}.{text.language(side)}"
        write_sentences(stem, joined, workspace.summary(text.vocabulary(side))["symbols"])
    used = [len(group) for group in packed(lines, lengths, step.bin)]
    return {text.split: {"pairs": len(used), "made_of": sum(used), "left_over": len(lines) - sum(used)}}
