from math import exp, log

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from goodlearner.core.descriptions.data import Bin
from goodlearner.metrics.bootstrap import resampled
from goodlearner.metrics.scored_text import Scored
from goodlearner.metrics.scores import score, sentence_statistics
from goodlearner.metrics.unigrams import top_k_divergence

OUTPUTS = ["the cat sat on a mat.", "dogs bark", "", "it is raining cats and dogs today, they say"]
REFERENCES = ["the cat sat on the mat.", "dogs bark", "nothing here", "they say it is raining cats and dogs"]
STOCK = {"bleu": sacrebleu.corpus_bleu, "chrf": sacrebleu.corpus_chrf, "ter": sacrebleu.corpus_ter}


@pytest.mark.parametrize("metric", STOCK)
def test_a_bin_scores_as_sacrebleu_scores_its_sentences(metric):
    rows = sentence_statistics(metric, OUTPUTS, REFERENCES, "en").rows
    scored = Scored({metric: rows, "target_length": [7, 2, 6, 10]})
    assert scored.score(metric) == pytest.approx(STOCK[metric](OUTPUTS, [REFERENCES]).score)
    expected = STOCK[metric](OUTPUTS[::3], [REFERENCES[::3]]).score
    assert scored.in_bin("target", Bin(6, 10)).score(metric) == pytest.approx(expected)


def test_bleu_length_ratio_and_accuracy_by_hand():
    rows, signature = sentence_statistics("bleu", ["a b c d x"], ["a b c d e f"], "en")
    assert score("bleu", rows) == pytest.approx(
        100 * exp(1 - 6 / 5) * (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25
    )
    assert score("length_ratio", rows) == 5 / 6 and "tok:13a" in signature
    assert score("accuracy", sentence_statistics("accuracy", OUTPUTS, REFERENCES, "en").rows) == 25


@pytest.mark.parametrize("language", ["zh", "zh-Hans", "zh_CN"])
def test_chinese_is_scored_by_characters(language):
    rows, signature = sentence_statistics("bleu", ["我们今天去学校"], ["我们今天去公园"], language)
    assert "tok:zh" in signature and rows[0][:3] == [7, 7, 5]


def test_unequal_counts_are_never_scored():
    with pytest.raises(ValueError, match="zip"):
        sentence_statistics("bleu", OUTPUTS[:2], REFERENCES, "en")


def test_divergence_by_hand():
    # The test's top two are the last two subwords; smoothed, (4, 6) against (1, 3).
    assert top_k_divergence([1, 3, 5], [9, 0, 2], k=2) == pytest.approx(
        0.4 * log(0.4 / 0.25) + 0.6 * log(0.6 / 0.75)
    )
    assert top_k_divergence([0, 3, 5], [9, 3, 5], k=100) == 0


WORDS = st.lists(st.sampled_from("abc"), max_size=7).map(" ".join)


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=3))
def test_the_bootstraps_bleu_is_sacrebleus(pairs):
    outputs, references = zip(*pairs, strict=True)
    sample = resampled("bleu", sentence_statistics("bleu", outputs, references, "en").rows, "")
    assert sample[0] == pytest.approx(sacrebleu.corpus_bleu(outputs, [references]).score)
