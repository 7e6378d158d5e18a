"""Distance between two texts' subword frequencies (thesis section 4.2.1)."""

from collections.abc import Sequence

import numpy as np


def top_k_divergence(test_counts: Sequence[int], train_counts: Sequence[int], k: int) -> float:
    """Return KL(test ‖ train) in nats, add-one smoothed, over the test set's `k` most frequent subwords."""
    test, train = np.array(test_counts), np.array(train_counts)
    top = np.argsort(-test, kind="stable")[: min(k, np.count_nonzero(test))]
    p, q = ((counts[top] + 1) / (counts[top] + 1).sum() for counts in (test, train))
    return float((p * np.log(p / q)).sum())
