"""Pads batches to a few shapes, because a GPU records an update for each, and oneDNN builds kernels."""

import torch.nn.functional as F
from torch import Tensor

from goodlearner.core.files import Json
from goodlearner.symbols import END, PAD


def rung(size: int, per_doubling: int = 4) -> tuple[int, int]:
    """Return the range of sizes that are padded alike. With four to a doubling, they end at 8, 10, 12..."""
    step = max(1, 2 ** (size - 1).bit_length() // (2 * per_doubling))
    highest = size + -size % step
    return highest - step + 1, highest


def common_shape(rows: int, length: int, batch_tokens: int) -> tuple[int, int]:
    """Return the rows and the length that a batch is padded to.

    Its rows are those of the fullest batch of that length, unless a transform has made a fuller one.
    """
    shortest, longest = rung(length)
    most_rows = batch_tokens // shortest
    return most_rows if rows <= most_rows else rung(rows)[1], longest


def with_common_shape(sample: Json, batch_tokens: int) -> Json:
    """Pad a batch to its common shape. An added row has no target, and an end token as its source."""
    sides: dict[str, Tensor] = {
        name: sample[name] for name in ("source", "target") if sample.get(name) is not None
    }
    sentences = len(sample["target"])
    rows, length = common_shape(sentences, max(side.size(1) for side in sides.values()), batch_tokens)
    padded = {
        name: F.pad(side, (0, length - side.size(1), 0, rows - sentences), value=PAD)
        for name, side in sides.items()
    }
    if "source" in padded:
        padded["source"][sentences:, 0] = END
    return sample | padded


def with_common_lengths(sample: Json) -> Json:
    """Add a few percent of padding to each side, and no rows. On a CPU, padding costs its full time."""
    sides = {name: sample[name] for name in ("source", "target") if sample.get(name) is not None}
    return sample | {
        name: F.pad(side, (0, rung(side.size(1), per_doubling=8)[1] - side.size(1)), value=PAD)
        for name, side in sides.items()
    }
