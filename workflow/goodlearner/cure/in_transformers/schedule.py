"""Fixes the number of updates before training, from the time that a few take on this machine."""

import time
from collections.abc import Callable, Sequence

import numpy as np
import torch

from goodlearner.cure.in_transformers.examples import Example

TIMED = 5  # updates, of which the first is not counted
FEWEST_UPDATES = 5
Batch = list[Example]


def tokens_in(batch: Batch) -> int:
    """Count a batch's tokens with their padding."""
    return len(batch) * sum(max(len(each[side]) for each in batch) for side in ("input_ids", "labels"))


def updates_within(
    seconds: float, batches: Sequence[Batch], rehearse: Callable[[Batch], None], extra: float
) -> int:
    """Return how many updates fit into `seconds`, if the time of `extra` more is needed beside them.

    `rehearse` does all the work of an update, but must leave the weights as they are.
    """
    timed, times = batches[:TIMED], [time.monotonic()]
    for batch in timed:
        rehearse(batch)
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        times.append(time.monotonic())
    first = min(1, len(timed) - 1)
    # Part of an update's time is the optimiser's and the replay's, whatever the batch's size.
    size = np.mean([tokens_in(each) for each in batches]) / np.mean(
        [tokens_in(each) for each in timed[first:]]
    )
    each = (times[-1] - times[first]) / len(timed[first:]) * (0.3 + 0.7 * size)
    return int(min(len(batches), max(FEWEST_UPDATES, (seconds - (times[-1] - times[0])) / each - extra)))
