"""Time and peak memory of the TF-IDF ranking at the thesis's size, on Zipf-distributed sentences."""

import resource
import time
from collections.abc import Iterator

import numpy as np

from goodlearner.data.select.ranking import tfidf_similarity

TRAINING, HOLDOUT, SUBWORDS, LENGTH = 300_000, 6000, 30_000, 30


def sentences(count: int, seed: int) -> Iterator[str]:
    weights = 1 / np.arange(1, SUBWORDS + 1)
    ids = np.random.default_rng(seed).choice(SUBWORDS, (count, LENGTH), p=weights / weights.sum())
    return (" ".join(map(str, row.tolist())) for row in ids)


if __name__ == "__main__":
    started = time.process_time()
    scores = tfidf_similarity(sentences(HOLDOUT, 0), sentences(TRAINING, 1))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print("ranked,against,seconds,memory_mb")
    print(f"{len(scores)},{HOLDOUT},{time.process_time() - started:.0f},{megabytes:.0f}")
