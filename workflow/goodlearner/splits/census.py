"""Counts what each text holds, and objects to those that are empty or tiny."""

import numpy as np

from goodlearner.corpora.arrays import Sentences
from goodlearner.descriptions.data import SIDES, Census, Side
from goodlearner.errors import UserError, warn
from goodlearner.files import Json
from goodlearner.splits.selection import selected_lines, sentences_of
from goodlearner.workspace import Workspace

TINY_TRAINING, TINY_TEST = 100, 20
LINES_AT_ONCE = 100_000


def unigram_counts(sentences: Sentences, lines: np.ndarray, symbols: int) -> list[int]:
    selected = np.zeros(len(sentences), dtype=bool)
    selected[lines] = True
    counts = np.zeros(symbols, dtype=np.int64)
    for first in range(0, len(sentences), LINES_AT_ONCE):
        part = slice(first, first + LINES_AT_ONCE)
        kept = selected[part].repeat(sentences.lengths[part])
        counts += np.bincount(sentences.ids[sentences.starts[first] :][: len(kept)][kept], minlength=symbols)
    return [int(count) for count in counts]


def run(census: Census, workspace: Workspace) -> Json:
    counted: Json = {}
    empty, tiny = [], []
    for name, text in census.texts:
        lines = selected_lines(text, workspace)
        counted[name] = {"pairs": len(lines)}
        sides: tuple[Side, ...] = SIDES if text.source else ("target",)
        for side in sides:
            sentences = sentences_of(text, side, workspace)
            lengths = sentences.lengths[lines]
            counted[name][side] = {"tokens": int(lengths.sum()), "lengths": np.bincount(lengths).tolist()}
            if census.unigrams:
                symbols = workspace.summary(text.vocabulary(side))["symbols"]
                counted[name][side]["unigrams"] = unigram_counts(sentences, lines, symbols)
        if len(lines) == 0:
            empty.append(f"{text.slug} ({text.split})")
        elif len(lines) < (TINY_TRAINING if text.split == "train" else TINY_TEST):
            tiny.append(f"{text.slug} ({text.split}: {len(lines)})")
    if empty:
        raise UserError(f"no pairs fall in {', '.join(empty)}. Change `{census.setting}`.")
    if tiny:
        warn(f"very few pairs fall in {', '.join(tiny)}. Consider changing `{census.setting}`.")
    return {"texts": counted}
