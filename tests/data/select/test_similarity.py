from math import log, log10, sqrt

import numpy as np
import pytest

from goodlearner.core.descriptions.corpora import Encoded, Subwords
from goodlearner.core.descriptions.data import DatasetView, LeastSimilar, RandomControl, Ranking, ShortWords
from goodlearner.core.workspace import Workspace
from goodlearner.data.select import kenlm, ranking
from goodlearner.data.select.selection import plain_text
from making import corpus_of, make


def test_tfidf_by_hand(monkeypatch):
    monkeypatch.setattr(ranking, "COSINES_AT_ONCE", 4)
    # `a` is in both holdout sentences, so its IDF is ln(3/3) + 1; `b` and `c` are in one.
    rare = log(3 / 2) + 1
    found = ranking.tfidf_similarity(["a b", "a c"], ["a b", "a", "b c", "A x", "a a b"])
    norm = sqrt(1 + rare**2)
    expected = [1, 1 / norm, rare / norm / sqrt(2), 0, (2 + rare**2) / norm / sqrt(4 + rare**2)]
    assert found.tolist() == pytest.approx(expected)


def test_kneser_ney_by_hand(tmp_path):
    # In the one sentence `a b`, every n-gram has count 1 and the fallback discount 0.5.
    # Unigrams mix with a uniform over a, b, </s> and <unk>; each longer context halves what is left.
    unigram, unknown = 0.5 / 3 + 0.5 / 4, 0.5 / 4
    bigram = 0.5 + 0.5 * unigram
    trigram = 0.5 + 0.5 * bigram
    expected = [bigram * trigram * (0.5 + 0.5 * trigram), 0.5 * unigram * bigram, 0.5 * unknown * unigram]
    found = kenlm.log_probabilities(kenlm.programs(), ["a b"], ["a b", "b", "z"], tmp_path)
    assert found.tolist() == pytest.approx([log10(probability) for probability in expected], abs=1e-5)


@pytest.mark.parametrize(
    ("method", "removed"), [("lm", "e"), ("lm_per_token", "<unk> <s> c d e"), ("tfidf", "<unk> <s> c d e")]
)
def test_the_most_similar_pair_goes_first(method, removed, tmp_path):
    """The total probability favours a short sentence over a long one that is nearly in the holdout."""
    sentences = ["x y z", "<unk> <s> c d e", "e"]
    holdout = [(text, "-") for text in ["<unk> <s> c d e f", "g e", "h e", "i e", "e j"]]
    corpus = corpus_of(tmp_path, train=[(text, "-") for text in sentences], holdout=holdout)
    ids = Encoded.alone(corpus, Subwords("words"))
    make(ranked := Ranking(ids, method, "en"), tmp_path)
    left = plain_text(
        DatasetView.of(ids, "train").only(LeastSimilar(ranked, 1)), "source", Workspace(str(tmp_path))
    )
    assert left == [text for text in sentences if text != removed]


def test_the_probability_per_token_counts_the_end_token(tmp_path):
    corpus = corpus_of(tmp_path, train=[("a b", "-"), ("b", "-")], holdout=[("a b c", "-")])
    total, per_token = (
        Ranking(Encoded.alone(corpus, Subwords("words")), each, "en") for each in ("lm", "lm_per_token")
    )
    make(total, tmp_path), make(per_token, tmp_path)
    scores = [ranking.similarity(each, Workspace(str(tmp_path))) for each in (total, per_token)]
    assert (scores[0] / scores[1]).tolist() == pytest.approx([3, 2])


def test_a_control_has_the_filters_lengths_only_if_asked(tmp_path):
    """Every sentence with only short words has two of them."""
    short = [f"a{letter} b" for letter in "bcdefghijk"]
    long = [
        f"lengthy{letter}{other}" + " b" * count
        for letter in "bcdefghijk"
        for count, other in enumerate("xyz", 1)
    ]
    ids = Encoded.alone(
        corpus_of(tmp_path, train=[(each, each) for each in short + long]), Subwords("bpe", 1)
    )
    make(ids, tmp_path)

    def lengths(side):
        view = DatasetView.of(ids, "train").only(RandomControl(ShortWords("source", 3), side, 1))
        return [len(each.split()) for each in plain_text(view, "source", Workspace(str(tmp_path)))]

    assert lengths("source") == 10 * [2] != lengths(None) and len(lengths(None)) == 10


def test_ties_are_shuffled():
    order = ranking.most_similar_first(np.array([0.0] * 50 + [1.0])).tolist()
    assert order[0] == 50 and sorted(order) == list(range(51)) and order[1:] != list(range(50))
