"""Tells when an output is plainly in a loop, so that no more time is spent on it."""

from collections.abc import Sequence

LONGEST_PERIOD, REPEATS, SHORTEST_LOOP = 64, 4, 48  # in tokens, times, and tokens
LOOKED_AT_EVERY = 8  # tokens


def is_looping(ids: Sequence[int], source_tokens: int) -> bool:
    """Tell whether an output ends in several repeats of one stretch.

    It must be well past its source's length too, since a source may rightly repeat itself.
    """
    if len(ids) % LOOKED_AT_EVERY or len(ids) < max(SHORTEST_LOOP, 1.5 * source_tokens):
        return False
    for period in range(1, min(LONGEST_PERIOD, len(ids) // REPEATS) + 1):
        length = max(SHORTEST_LOOP, REPEATS * period)
        if ids[-1] == ids[-1 - period] and ids[-length:-period] == ids[period - length :]:
            return True
    return False
