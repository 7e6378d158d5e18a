"""Groups an epoch's training pairs into batches. It needs no PyTorch, so that a run can count them first."""

from collections.abc import Callable, Iterator
from math import ceil

import numpy as np

from goodlearner.core.descriptions.models import Recipe

BATCH_MULTIPLE = 8
MOST_PADDED = 4  # times `batch_tokens`, in a batch that is filled by its targets

Batcher = Callable[[np.ndarray, np.ndarray, int], list[np.ndarray]]  # from rows, their sizes, and the limit


def batch_ends(sizes: np.ndarray, max_tokens: int) -> Iterator[int]:
    """Yield the end of each batch as fairseq's `batch_by_size` cuts it: at a multiple of 8 rows,
    if possible.
    """
    start, least = 0, 1  # the rows left over from the last cut stay together
    while start < len(sizes):
        longest = np.maximum.accumulate(sizes[start : start + max_tokens // int(sizes[start]) + 1])
        fit = int((longest * np.arange(1, len(longest) + 1) <= max_tokens).sum())
        taken = max(least, fit if fit < BATCH_MULTIPLE else fit - fit % BATCH_MULTIPLE)
        yield start + taken
        left = sizes[start + taken : start + fit + 1]  # with the row that did not fit, if there is one
        if fit > taken and (start + fit == len(sizes) or left.max() * len(left) > max_tokens):
            yield start + fit
            start, least = start + fit, 1
        else:
            start, least = start + taken, len(left)


def padded_batches(rows: np.ndarray, sizes: np.ndarray, max_tokens: int) -> list[np.ndarray]:
    """Cut `rows` as fairseq does, so that neither side of a batch has over `max_tokens` with its padding."""
    return np.split(rows, list(batch_ends(sizes, max_tokens))[:-1])


def target_batches(rows: np.ndarray, sizes: np.ndarray, targets: np.ndarray, tokens: int) -> list[np.ndarray]:
    """Cut `rows` into batches that hold `tokens` target tokens on average, whatever the sentences' lengths.

    `sizes` and `targets` have the longer side's and the target's length for every row of the training set.
    """
    middles = np.cumsum(targets[rows]) - targets[rows] / 2
    total = int(targets[rows].sum())
    count = max(1, round(total / tokens))
    cuts = np.searchsorted(middles, np.arange(1, count) * total / count)
    # Round numbers of rows give the matrix products few shapes. Rounding the cuts keeps the average.
    quarters = np.maximum(1, np.diff(cuts, append=len(rows)) // 4)
    multiples = np.minimum(BATCH_MULTIPLE, 2 ** np.log2(quarters).astype(int))
    batches = []
    for batch in np.split(rows, np.unique((cuts + multiples // 2) // multiples * multiples)):
        if len(batch):  # very long sources with short targets would take too much memory at once
            parts = ceil(len(batch) * int(sizes[batch].max()) / (MOST_PADDED * tokens))
            batches += np.array_split(batch, min(parts, len(batch)))
    return batches


def fitting(sizes: np.ndarray, recipe: Recipe) -> np.ndarray:
    """Return for each pair whether it is short enough to be trained on."""
    return np.asarray(sizes <= min(recipe.max_length, recipe.batch_tokens))


def epoch_batches(
    rows: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    recipe: Recipe,
    batcher: Batcher = padded_batches,
) -> list[np.ndarray]:
    """Sort `rows` by length as fairseq does, and cut them into batches. Lengths count the end token."""
    for lengths in (targets, sources):
        rows = rows[np.argsort(lengths[rows], kind="stable")]
    sizes = np.maximum(sources, targets).astype(np.int64)
    if recipe.batch_by == "target":
        return target_batches(rows, sizes, targets, recipe.batch_tokens)
    return batcher(rows, sizes[rows], recipe.batch_tokens)
