from dataclasses import replace

import numpy as np
import pytest

from goodlearner.engine.batching import MOST_PADDED, epoch_batches
from networks import recipe
from properties import given, st

BY_TARGET = recipe(batch_by="target", batch_tokens=640)


def tokens_a_batch(low, high, own):
    random = np.random.default_rng(0)
    targets = random.integers(low, high, 3000)
    sources = np.ceil(targets * random.lognormal(0, 0.2, 3000)).astype(int)
    return targets.sum() / len(epoch_batches(np.arange(3000), sources, targets, own))


def test_every_bin_gets_equally_many_target_tokens_an_update():
    bins = [(2, 10), (30, 45), (75, 105)]
    assert [tokens_a_batch(*each, BY_TARGET) for each in bins] == pytest.approx(3 * [640], rel=0.02)
    padded = [tokens_a_batch(*each, replace(BY_TARGET, batch_by="padded")) for each in bins]
    assert max(padded) > 1.1 * min(padded)


@given(st.lists(st.tuples(st.integers(1, 50), st.integers(1, 50)), min_size=1, max_size=300))
def test_an_epoch_has_each_pair_once_and_no_batch_is_huge(pairs):
    sources, targets = np.array(pairs).T
    batches = epoch_batches(np.arange(len(pairs)), sources, targets, replace(BY_TARGET, batch_tokens=50))
    assert sorted(np.concatenate(batches)) == list(range(len(pairs)))
    for rows in batches:
        assert 0 < len(rows) * np.maximum(sources, targets)[rows].max() <= (MOST_PADDED + 1) * 50
