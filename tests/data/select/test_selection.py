import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodlearner.config.section import bins_up_to
from goodlearner.core.descriptions.corpora import Encoded, Subwords
from goodlearner.core.descriptions.data import (
    Bin,
    Concatenated,
    CorpusStatistics,
    DatasetView,
    InBins,
    ShortWords,
)
from goodlearner.core.errors import UserError
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.arrays import Sentences
from goodlearner.data.select.concatenation import packed
from goodlearner.data.select.selection import in_bins, plain_text
from making import corpus_of, make

PAIRS = [("ab ab ab", "ab"), ("ab", "ab ab"), ("abcd", "ab ab ab"), ("ab ab", "cd")]


@pytest.fixture
def text(tmp_path):
    """The one merge makes `ab` a subword; `cd` has two, and `abcd` four."""
    ids = Encoded.alone(corpus_of(tmp_path, train=PAIRS), Subwords("bpe", 1))
    make(ids, tmp_path)
    return DatasetView.of(ids, "train")


@pytest.mark.parametrize(
    ("keep", "lines"),
    [
        (InBins("target", (Bin(1, 2),)), [1, 3]),
        (InBins("source", (Bin(0, 1), Bin(3, 4))), [1, 2]),
        (ShortWords("source", 3), [0, 1, 3]),
        (ShortWords("source", 4), [0, 1, 2, 3]),
        (ShortWords("target", 1), [0, 1, 2]),
    ],
)
def test_selections_by_hand(keep, lines, text, tmp_path):
    assert plain_text(text.only(keep), "source", Workspace(str(tmp_path))) == [
        PAIRS[line][0] for line in lines
    ]


@given(st.lists(st.integers(1, 40), min_size=1), st.sets(st.integers(1, 39)))
def test_bins_hold_every_line_once(lengths, bounds):
    bins = bins_up_to([*sorted(bounds), 40]).values()
    assert sorted(line for bin in bins for line in in_bins(np.array(lengths), (bin,))) == list(
        range(len(lengths))
    )


def test_the_census_counts_and_objects(text, tmp_path, capsys):
    counted = make(CorpusStatistics((("all", text),), unigrams=True, setting="length.bins"), tmp_path)[
        "texts"
    ]["all"]
    assert (counted["pairs"], counted["source"]["tokens"], counted["target"]["lengths"]) == (
        4,
        10,
        [0, 1, 2, 1],
    )
    assert sorted(filter(None, counted["target"]["unigrams"])) == [1, 1, 6]
    assert "very few pairs" in capsys.readouterr().err
    with pytest.raises(UserError, match=r"mine-target-9 .*`length\.bins`"):
        make(
            CorpusStatistics((("x", text.only(InBins("target", (Bin(5, 9),)))),), setting="length.bins"),
            tmp_path,
        )


@given(st.lists(st.integers(1, 30), max_size=200))
def test_packed_groups_lie_in_the_bin_and_share_no_line(lengths):
    groups = list(packed(np.arange(len(lengths)), np.array(lengths, int), Bin(50, 60)))
    used = [line for group in groups for line in group]
    assert len(set(used)) == len(used)
    assert all(50 < sum(lengths[line] for line in group) <= 60 for group in groups)


@pytest.mark.parametrize("low", [0, 10, 20])
def test_packing_wastes_few_of_the_thesiss_bins(low):
    lengths = np.random.default_rng(0).integers(low + 1, low + 11, 3000)
    used = sum(map(len, packed(np.arange(3000), lengths, Bin(50, 60))))
    assert used > 0.85 * 3000


def test_joined_pairs_keep_both_sides_in_step(tmp_path):
    pairs = [(f"w{n}", f"w{n}") for n in range(30)]
    ids = Encoded.alone(corpus_of(tmp_path, train=pairs), Subwords("words"))
    make(joined := Concatenated(DatasetView.of(ids, "train"), Bin(2, 4)), tmp_path)
    source, target = (Sentences(tmp_path / joined.folder / f"train.{language}") for language in ("en", "cs"))
    assert source.ids.tolist() == target.ids.tolist() and source.lengths.tolist() == [3] * 10
    assert len(set(source.ids.tolist())) == 30
