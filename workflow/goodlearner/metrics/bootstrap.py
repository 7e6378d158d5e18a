"""Bootstrap confidence intervals.

A `Sample` is an array whose first entry is the value as measured, and whose others are its values in each
resample.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial

import numpy as np

from goodlearner.metrics.scored_text import Scored
from goodlearner.metrics.scores import Row

RESAMPLES = 1000
Sample = np.ndarray
LOW, HIGH = "_low", "_high"  # the endings of the metrics that hold an interval


class Estimate(float):
    """A score that can also compute its bootstrap sample, if the target that shows it asks for intervals."""

    sample: Callable[[], Sample]
    is_per_seed: bool  # such as a module's, which has no counterpart under another seed
    sentences: Scored | None = None  # those that it is the score of, if it is one

    def __new__(cls, value: float, sample: Callable[[], Sample], is_per_seed: bool = False) -> "Estimate":
        estimate = super().__new__(cls, value)
        estimate.sample, estimate.is_per_seed = sample, is_per_seed
        return estimate


@lru_cache(maxsize=16)
def resample_counts(units: int, name: str) -> np.ndarray:
    """Return how often each resample draws each unit, as [resample, unit]. The first row is all ones.

    The draws depend only on the size and the `name` of a test set, so the resamples of two systems are
    paired.
    """
    generator = np.random.default_rng([units, *name.encode()])
    return np.vstack([np.ones(units), generator.multinomial(units, np.full(units, 1 / units), RESAMPLES)])


def bleu_of_each(totals: np.ndarray) -> np.ndarray:
    """Return sacrebleu's BLEU, with its default smoothing, for each row of summed statistics."""
    length, reference, matches, ngrams = totals[:, 0], totals[:, 1], totals[:, 2:6], totals[:, 6:]
    precisions = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=1)) / np.maximum(
        ngrams, 1
    )
    brevity = np.exp(np.minimum(0, 1 - reference / np.maximum(length, 1)))
    return np.asarray(
        100 * brevity * precisions.prod(axis=1) ** 0.25 * (matches.any(axis=1) & ngrams.all(axis=1))
    )


def chrf_of_each(totals: np.ndarray) -> np.ndarray:
    """Return sacrebleu's chrF for each row of summed statistics.

    Each n-gram order has three columns: the counts in the output, in the reference, and in both.
    """
    output, reference, matches = (totals[:, column::3] for column in range(3))
    counted = (output > 0) & (reference > 0)
    precision, recall = (
        (counted * matches / np.maximum(each, 1)).sum(1) / np.maximum(counted.sum(1), 1)
        for each in (output, reference)
    )
    return np.asarray(100 * 5 * precision * recall / np.maximum(4 * precision + recall, 1e-16))


def resampled(metric: str, rows: Sequence[Row] | np.ndarray, name: str) -> Sample:
    """Return the bootstrap sample of a metric, from each sentence's statistics in `rows`."""
    totals = resample_counts(len(rows), name) @ np.array(rows, dtype=float)
    if metric == "accuracy":
        # Jeffreys's half a hit and half a miss, so that a flawless sample does not pass for certainty.
        hit, miss = np.pad(np.random.default_rng(0).gamma(0.5, size=(2, RESAMPLES)), [(0, 0), (1, 0)])
        return np.asarray(100 * (totals[:, 0] + hit) / np.maximum(totals[:, 1] + hit + miss, 1e-9))
    if metric == "ratio":
        return np.asarray(totals[:, 0] / np.maximum(totals[:, 1], 1e-9))
    if metric in ("length_ratio", "ter"):
        return np.asarray((100 if metric == "ter" else 1) * totals[:, 0] / np.maximum(totals[:, 1], 1))
    return {"bleu": bleu_of_each, "chrf": chrf_of_each}[metric](totals)


def sample_of(scored: Scored, metric: str, name: str = "") -> Sample:
    return resampled(metric, scored["bleu" if metric == "length_ratio" else metric], name)


def estimates(scored: Scored, metrics: Iterable[str], suffix: str = "") -> dict[str, float]:
    found: dict[str, float] = {}
    for metric in metrics:
        found[metric + suffix] = estimate = Estimate(scored.score(metric), partial(sample_of, scored, metric))
        estimate.sentences = scored
    return found


def share_of(hits: Iterable[int]) -> float:
    """Return the percentage of the sentences that are hits, as an estimate."""
    return estimates(Scored({"accuracy": [[int(hit), 1] for hit in hits]}), ["accuracy"])["accuracy"]


def change(estimate: float, baseline: float) -> Estimate:
    """Return the difference of two estimates on one test set, whose resamples are paired."""
    assert isinstance(estimate, Estimate) and isinstance(baseline, Estimate)
    return Estimate(estimate - baseline, lambda: estimate.sample() - baseline.sample())


def exactly(value: float) -> Sample:
    return np.full(RESAMPLES + 1, float(value))


def mean_of(values: Sequence[float], name: str) -> Sample:
    return np.asarray(resample_counts(len(values), name) @ np.array(values) / len(values))


def average(samples: Iterable[Sample]) -> Sample:
    return np.asarray(np.mean(list(samples), axis=0))


def highest(samples: Iterable[Sample]) -> Sample:
    """Return the sample of a maximum.

    Noise alone lifts one, so its resamples are centred on the measured value.
    """
    top = np.max(list(samples), axis=0)
    return np.concatenate([top[:1], top[1:] - np.median(top[1:]) + top[0]])


def half_width(
    seed_variance: float, seeds: int, test_variance: float, quantile: float | np.ndarray
) -> np.ndarray:
    """Return the distance from a mean over `seeds` to the given quantile of its distribution.

    A few seeds understate their own spread, and resampling three covers the truth only 75% of the time. So
    this joins Student's t for the variance between seeds with the normal quantile for that of the test set,
    which more seeds do not shrink.
    """
    from scipy.special import ndtri, stdtrit

    return np.asarray(
        np.sqrt(
            seed_variance / seeds * stdtrit(seeds - 1, quantile) ** 2 + test_variance * ndtri(quantile) ** 2
        )
    )


def over_seeds(samples: Sequence[Sample]) -> Sample:
    """Return the sample of the mean over seeds, which covers both the test set's noise and that of
    training.
    """
    mean, seeds = average(samples), len(samples)
    if seeds == 1 or not (seed_variance := float(np.var([sample[0] for sample in samples], ddof=1))):
        return mean
    shares = np.arange(0.5, RESAMPLES) / RESAMPLES
    return np.append(
        mean[0], mean[0] + np.sign(shares - 0.5) * half_width(seed_variance, seeds, mean[1:].var(), shares)
    )


def interval(sample: Sample) -> tuple[float, float]:
    """Return the ends of a sample's 95% interval. It always holds the measured value."""
    low, high = np.percentile(sample[1:], [2.5, 97.5], method="hazen")
    return float(min(low, sample[0])), float(max(high, sample[0]))
