"""Counts the pairs and the lengths in each dataset, and objects to one that is empty or tiny."""

from collections.abc import Iterator

import numpy as np

from goodlearner.core.descriptions.data import SIDES, CorpusStatistics, InBins, Side
from goodlearner.core.errors import UserError, warn
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.arrays import Sentences
from goodlearner.data.select.selection import selected_lines, sentences_of

TINY_TRAINING, TINY_TEST = 100, 20
NOTABLY_MANY = 0.1  # the share of pairs beyond the last bin from which the bins miss the corpus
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


def beyond_the_bins(
    census: CorpusStatistics, summary: Json, split: str, workspace: Workspace
) -> Iterator[str]:
    """Warn of many pairs that are too long for any bin, unless the config leaves some bins out on purpose."""
    binned = {
        text.keep: (text, summary["texts"][name]["pairs"])
        for name, text in census.texts
        if text.split == split and isinstance(text.keep, InBins)
    }
    every_bin = (bin for _, text in census.texts if isinstance(text.keep, InBins) for bin in text.keep.bins)
    last = max((bin.high for bin in every_bin), default=None)
    if sum(bin.high - bin.low for keep in binned for bin in keep.bins) != last:
        return
    keep, (text, _) = next(iter(binned.items()))
    if workspace.has_summary(text.ids):
        total = workspace.summary(text.ids)[split][text.target]["sentences"]
        if (beyond := total - sum(pairs for _, pairs in binned.values())) > NOTABLY_MANY * total:
            yield (
                f"{beyond} of {total} {split} pairs have a {keep.side} of over {last} subwords, and so are "
                f"in no bin. Extend `{census.setting}`, or set it to `auto`."
            )


def census_warnings(census: CorpusStatistics, summary: Json, workspace: Workspace) -> Iterator[str]:
    tiny = [
        f"{text.slug} ({text.split}: {pairs})"
        for name, text in census.texts
        if (pairs := summary["texts"][name]["pairs"])
        < (TINY_TRAINING if text.split == "train" else TINY_TEST)
    ]
    if tiny:
        yield f"very few pairs fall in {', '.join(tiny)}. Consider changing `{census.setting}`."
    for split in ("train", "test"):
        yield from beyond_the_bins(census, summary, split, workspace)


def run(census: CorpusStatistics, workspace: Workspace) -> Json:
    counted: Json = {}
    empty = []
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
        if isinstance(text.keep, InBins):
            longest = max(bin.high for bin in text.keep.bins)
            counted[name]["longer"] = int(
                (sentences_of(text, text.keep.side, workspace).lengths > longest).sum()
            )
        if len(lines) == 0:
            empty.append(f"{text.slug} ({text.split})")
    if empty:
        raise UserError(f"no pairs fall in {', '.join(empty)}. Change `{census.setting}`.")
    for warning in census_warnings(census, {"texts": counted}, workspace):
        warn(warning, lasting=False)
    return {"texts": counted}
