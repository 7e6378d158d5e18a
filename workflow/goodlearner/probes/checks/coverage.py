"""Scores how likely an output is to leave text out, or to make text up.

Each score is the log odds of a logistic regression that was fitted to people's labels, on the tuning halves
of the judged data that benchmarks/judged.py describes. The limits were chosen on the same halves.
"""

from collections.abc import Mapping, Sequence
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from goodlearner.probes.checks.line import Line
from goodlearner.probes.checks.text import repeated_bigram_share
from goodlearner.probes.meaning.encoder import Match
from goodlearner.probes.measures import size, word_count

OMISSION_LIMIT, HALLUCINATION_LIMIT = -1.2, 0.0
# The size of a sound translation, as a multiple of its source's. A file whose median lies outside is faulty
# throughout, and must not set its own standard.
USUAL_RATIO = (0.8, 1.4)
USUAL_SIMILARITY, MOST_ALLOWANCE = 0.8, 0.08  # distant languages match less well, by up to the second
PADDED_RATIO, PADDED_SIZE = 2.0, 40  # an output is made up if it is so many times, and letters, too long
FEWEST_LINES = 20  # that say what is usual
FEWEST_WORDS = 4  # without more context, the encoder takes many right translations for unrelated


class Coverage(NamedTuple):
    omission: float
    hallucination: float
    omitted: str  # what suggests an omission, or nothing if the score is under its limit
    added: str


def usual_ratio(lines: Sequence[Line]) -> float:
    """Return the size of an output for each letter of its source, in this pair of languages."""
    ratios = [size(line.output) / size(line.source) for line in lines if line.output and line.source]
    return float(np.clip(np.median(ratios + [1.0] * max(0, FEWEST_LINES - len(ratios))), *USUAL_RATIO))


def coverage_of(line: Line, ratio: float, match: Match | None, allowance: float) -> Coverage:
    expected, got = max(1, ratio * size(line.source)), size(line.output)
    # Lengths spread as their root (Gale and Church, 1993).
    shortfall = (expected - got) / sqrt(expected)
    looping = max(0.0, repeated_bigram_share(line.output) - repeated_bigram_share(line.source))
    mismatch = abs(log((expected + 5) / (got + 5)))
    length = f"it has {got / expected:.0%} of the expected length"
    is_padded = got > PADDED_RATIO * expected and got > expected + PADDED_SIZE
    if match:
        omission = 15.0 * (match.precision - match.weakest) + 0.43 * shortfall - 5.56
        hallucination = -23.8 * (match.similarity + allowance) + 18.7 * looping + 15.3
        omitted = f"nothing seems to translate “{match.weakest_text}”, and {length}"
        is_short = max(word_count(line.source), word_count(line.output)) < FEWEST_WORDS
        is_unrelated = hallucination - 18.7 * looping > HALLUCINATION_LIMIT and not is_short
    else:
        omission, omitted = 0.81 * shortfall - 4.03, length
        hallucination, is_unrelated = 16.4 * looping + 2.33 * mismatch - 3.24, False
    added = "its meaning has little to do with the source's" if is_unrelated else length if is_padded else ""
    if is_padded:
        hallucination = max(hallucination, HALLUCINATION_LIMIT)
    return Coverage(omission, hallucination, omitted if omission > OMISSION_LIMIT else "", added)


def coverages(lines: Sequence[Line], matches: Mapping[int, Match]) -> list[Coverage]:
    """Score each line. `matches` has the encoder's view of some or all of them, by their indices."""
    ratio, allowance = usual_ratio(lines), 0.0
    if len(matches) >= FEWEST_LINES:
        median = np.median([match.similarity for match in matches.values()])
        allowance = float(np.clip(USUAL_SIMILARITY - median, 0, MOST_ALLOWANCE))
    return [coverage_of(line, ratio, matches.get(index), allowance) for index, line in enumerate(lines)]
