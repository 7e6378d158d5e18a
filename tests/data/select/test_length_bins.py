import numpy as np
import pytest

from goodlearner.data.select.length_bins import equal_bins, round_bins
from properties import given, st


def survey(train, test, source_ratio=1.0):
    def sides(targets):
        lengths = {"target": targets, "source": np.ceil(source_ratio * targets).astype(int)}
        return {side: {"lengths": np.bincount(each).tolist()} for side, each in lengths.items()}

    return {"splits": {"train": sides(np.array(train)), "test": sides(np.array(test))}}


def lognormal(median, spread, count, seed):
    return np.ceil(np.random.default_rng(seed).lognormal(np.log(median), spread, count)).astype(int)


def shares(lengths, bounds):
    return np.histogram(lengths, np.array([0, *bounds]) + 0.5)[0] / len(lengths)


@given(st.integers(8, 120), st.floats(0.3, 0.65), st.floats(0.8, 1.2))
def test_round_bins_hold_most_pairs_and_none_is_nearly_empty(median, spread, source_ratio):
    train, test = lognormal(median, spread, 20_000, 1), lognormal(median, spread, 2000, 2)
    bounds = round_bins([survey(train, test, source_ratio)])
    assert 4 <= len(bounds) <= 6 and sum(shares(train, bounds)) >= 0.95
    assert min(shares(train, bounds)) >= 0.03 and min(shares(test, bounds)) >= 0.01
    assert median < 30 or all(bound % 5 == 0 for bound in bounds)


def test_even_lengths_get_even_bins():
    lengths = 20 * list(range(1, 51))
    assert round_bins([survey(lengths, lengths)]) == [10, 20, 30, 40, 50]


def test_no_bin_is_without_a_test_pair():
    train, test = 20 * list(range(1, 61)), 20 * list(range(18, 61))
    assert min(shares(test, round_bins([survey(train, test)]))) > 0


@pytest.mark.parametrize(("lengths", "bounds"), [([7], [10]), ([1, 2, 3, 4], [1, 2, 3, 4])])
def test_a_corpus_with_few_lengths_gets_the_bins_that_it_can_fill(lengths, bounds):
    assert round_bins([survey(50 * lengths, lengths)]) == bounds


def test_one_long_sentence_does_not_stretch_the_last_quantile():
    lengths = [*10 * list(range(1, 41)), 212]
    assert equal_bins(survey(lengths, lengths), 4) == [11, 21, 31, 40]
