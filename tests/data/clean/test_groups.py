"""Splitting by groups of near-duplicates, against a comparison of all pairs."""

import random

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from goodlearner.data.select.selection import drawn_like
from making import make, own_corpus, pairs_in, write
from properties import given, st

SPLITS = ("train", "valid", "test")
SHARES = {"valid": 0.1, "test": 0.2, "holdout": 0}


def families(seed):
    """Sentences, each with some near-copies."""
    generator, words = random.Random(seed), [f"w{n}" for n in range(400)]
    for _ in range(150):
        first = generator.sample(words, 14)
        variants = [first, [*first, "please"], [word.upper() for word in first], [*first[:-1], "x"]]
        yield from (" ".join(each) + generator.choice(".!") for each in variants[: generator.randint(1, 4)])


def splits_of(folder, lines, **entry):
    corpus = own_corpus(train=write(folder / "all.tsv", lines), header=False, shares=SHARES, **entry)
    make(corpus, folder)
    return {split: pairs_in(corpus, folder, split) for split in SPLITS}


@pytest.mark.parametrize("seed", range(3))
def test_no_held_out_source_has_a_near_copy_in_training_whatever_the_order(seed, tmp_path):
    lines = [f"{source}\tveta {number}" for number, source in enumerate(families(seed))]
    splits = splits_of(tmp_path, lines)
    train, *held_out = ([source for source, _ in splits[split]] for split in SPLITS)
    vectors = TfidfVectorizer().fit(train).transform
    assert all(len(each) > 15 and (vectors(each) @ vectors(train).T).max() < 0.5 for each in held_out)
    assert sum(map(len, splits.values())) == len(lines)
    assert set(splits_of(tmp_path, lines[::-1])["test"]) == set(splits["test"])


def test_a_corpus_of_one_group_is_split_by_sentences_with_a_warning(tmp_path, capsys):
    lines = [f"{'ab ' * count}cd\t{'ef ' * count}gh" for count in range(3, 100)]
    splits = splits_of(tmp_path, lines)
    assert all(splits.values()) and "too few groups" in capsys.readouterr().err


def test_a_named_test_set_is_never_altered(tmp_path):
    lines = [f"{source}\tveta {number}" for number, source in enumerate(families(0))]
    corpus = own_corpus(
        train=write(tmp_path / "a.tsv", lines[40:]), test=write(tmp_path / "b.tsv", lines[:50]), header=False
    )
    make(corpus, tmp_path)
    assert list(map("\t".join, pairs_in(corpus, tmp_path, "test"))) == lines[:50]


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1, max_size=60), st.integers(0, 9))
def test_a_control_has_the_lengths_of_what_it_controls_for(lines, seed):
    lengths, is_kept = map(np.array, zip(*lines, strict=True))
    drawn = drawn_like(np.flatnonzero(is_kept), lengths, [seed])
    assert sorted(lengths[drawn]) == sorted(lengths[is_kept]) and len(set(drawn)) == len(drawn)


def test_a_control_is_drawn_anew_for_each_seed():
    assert len({tuple(drawn_like(np.arange(20), np.zeros(99, int), [seed])) for seed in range(5)}) == 5
