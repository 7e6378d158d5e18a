"""Bootstrap samples. Each is an array: the value as measured, then its value in each resample."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from goodlearner.metrics.scored_text import Scored
from goodlearner.metrics.scores import Row

RESAMPLES = 1000
Sample = np.ndarray


@lru_cache(maxsize=8)
def weights(units: int, name: str) -> np.ndarray:
    """How often each resample holds each unit. A test set is always drawn alike, which pairs systems."""
    generator = np.random.default_rng([units, *name.encode()])
    return np.vstack([np.ones(units), generator.multinomial(units, np.full(units, 1 / units), RESAMPLES)])


def bleu_of_each(totals: np.ndarray) -> np.ndarray:
    """sacrebleu's score, with its default smoothing, for many rows of its statistics at once."""
    length, reference, matches, ngrams = totals[:, 0], totals[:, 1], totals[:, 2:6], totals[:, 6:]
    precisions = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=1)) / np.maximum(
        ngrams, 1
    )
    brevity = np.exp(np.minimum(0, 1 - reference / np.maximum(length, 1)))
    return np.asarray(
        100 * brevity * precisions.prod(axis=1) ** 0.25 * (matches.any(axis=1) & ngrams.all(axis=1))
    )


def resampled(metric: str, rows: Sequence[Row] | np.ndarray, name: str) -> Sample:
    """Of accuracy or BLEU, from each sentence's statistics."""
    totals = weights(len(rows), name) @ np.array(rows, dtype=float)
    if metric == "accuracy":
        return 100 * totals[:, 0] / np.maximum(totals[:, 1], 1)
    return bleu_of_each(totals)


def sample_of(scored: Scored, metric: str, name: str = "") -> Sample:
    return resampled(metric, scored[metric], name)


def mean_of(values: Sequence[float], name: str) -> Sample:
    return np.asarray(weights(len(values), name) @ np.array(values) / len(values))


def average(samples: Iterable[Sample]) -> Sample:
    return np.asarray(np.mean(list(samples), axis=0))


def highest(samples: Iterable[Sample]) -> Sample:
    """Noise alone lifts a maximum, so its resamples are centred on the measured one."""
    top = np.max(list(samples), axis=0)
    return np.concatenate([top[:1], top[1:] - np.median(top[1:]) + top[0]])


def over_seeds(samples: Sequence[Sample]) -> Sample:
    """The mean. Each resample also draws its seeds anew."""
    draws = weights(len(samples), "seeds") / len(samples)
    return np.asarray((draws * np.array(samples).T).sum(axis=1))


def interval(sample: Sample) -> tuple[float, float]:
    """Of 95%."""
    low, high = np.percentile(sample[1:], [2.5, 97.5])
    return float(low), float(high)
