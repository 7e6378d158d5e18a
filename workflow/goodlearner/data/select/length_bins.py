"""Chooses the upper bounds of length bins from the lengths that a corpus has."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product

import numpy as np

from goodlearner.core.descriptions.data import SIDES
from goodlearner.core.files import Json
from goodlearner.data.select.corpus_statistics import TINY_TEST, TINY_TRAINING

Histogram = Sequence[int]  # the number of sentences of each length

WIDTHS = (1, 2, 3, 4, 5, 10, 15, 20, 25, 30, 40, 50, 75, 100, 150, 200)
FEWEST_BINS, USUAL_BINS, MOST_BINS = 4, 5, 6
COVERED = 0.95  # the least share of the pairs that lies in some bin
LEAST_SHARE = 0.03  # of the training pairs, in each bin
OUTLIERS = 0.02  # the share of longest pairs that bins of equal size leave out


def quantiles(counts: Histogram, shares: Sequence[float]) -> list[int]:
    lengths = np.flatnonzero(counts)
    found = np.quantile(lengths, shares, weights=np.array(counts)[lengths], method="inverted_cdf")
    return [int(length) for length in found]


def equal_bins(survey: Json, count: int) -> list[int]:
    """Return bounds that part the training targets equally. The last leaves out the few longest pairs."""
    shares = [*(part / count for part in range(1, count)), 1 - min(OUTLIERS, 0.1 / count)]
    return sorted(set(quantiles(survey["splits"]["train"]["target"]["lengths"], shares)))


def candidates(median: int) -> Iterator[tuple[int, list[int]]]:
    """Yield a width, and bounds that lie so far apart. Only the first and the last bin may be wider."""
    for width, count, last in product(WIDTHS, range(1, MOST_BINS + 1), (1, 2)):
        for first in range(width, max(median, width) + 1, width):
            bounds = [first + width * number for number in range(count)]
            yield width, [*bounds[:-1], bounds[-1] + width * (last - 1)]


class Lengths:
    """The cumulative distribution of the lengths on one side of one split."""

    def __init__(self, histogram: Histogram, split: str) -> None:
        self.up_to = np.cumsum(histogram)
        self.pairs = int(self.up_to[-1])
        self.enough = max(TINY_TRAINING, LEAST_SHARE * self.pairs) if split == "train" else TINY_TEST

    def in_bins(self, bounds: list[int]) -> list[int]:
        totals = [0, *(int(self.up_to[min(bound, len(self.up_to) - 1)]) for bound in bounds)]
        return [high - low for low, high in pairwise(totals)]

    def is_covered(self, bounds: list[int]) -> bool:
        return sum(self.in_bins(bounds)) >= COVERED * self.pairs


def round_bins(surveys: Sequence[Json]) -> list[int]:
    """Return four to six round bounds that hold 95% of the pairs, with no bin nearly empty.

    `surveys` are the summaries of `Overview` steps, and the bounds serve all of them. Where no bounds meet
    every demand, as in a tiny corpus, the earlier demands below win.
    """
    lengths = {
        (split, side): [
            Lengths(each["splits"][split][side]["lengths"], split)
            for each in surveys
            if split in each["splits"]
        ]
        for split, side in product(("train", "test"), SIDES)
    }
    trained = lengths["train", "target"]
    targets, sources = ([*lengths["train", side], *lengths["test", side]] for side in ("target", "source"))

    def suitability(candidate: tuple[int, list[int]]) -> tuple[float, ...]:
        width, bounds = candidate
        return (
            all(min(each.in_bins(bounds)) for each in targets),  # an empty bin stops the run
            all(each.is_covered(bounds) for each in trained),
            len(bounds) >= FEWEST_BINS,
            all(min(each.in_bins(bounds)) for each in sources),  # Figure 4.5 bins them by the same bounds
            sum(min(each.in_bins(bounds)) >= each.enough for each in targets),
            sum(min(each.in_bins(bounds)) >= each.enough for each in sources),
            sum(each.is_covered(bounds) for each in targets + sources),
            width % 5 == 0,
            len(bounds) == USUAL_BINS,
            min(min(each.in_bins(bounds)) / each.pairs for each in trained),
        )

    (median,) = quantiles(surveys[0]["splits"]["train"]["target"]["lengths"], [0.5])
    return max(candidates(median), key=suitability)[1]
