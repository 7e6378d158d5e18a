import numpy as np
import pytest
from sacrebleu.metrics import BLEU, CHRF

from goodlearner.core.descriptions.languages import standard
from goodlearner.metrics.bootstrap import interval, mean_of, over_seeds, resampled
from goodlearner.metrics.scores import sentence_statistics


@pytest.mark.parametrize(("of_training", "of_sentences"), [(1, 0.1), (1, 10), (0.1, 10), (0, 10), (3, 10)])
def test_with_three_seeds_an_interval_covers_the_truth_nine_times_in_ten(of_training, of_sentences):
    """Each score is the luck of a seed, the difficulty of a sentence, and noise. The true mean is 0."""
    generator, covered = np.random.default_rng(0), 0
    for _ in range(400):
        scores = generator.normal(0, of_training, (3, 1)) + generator.normal(0, of_sentences, 100)
        scores += generator.normal(0, of_sentences / 2, scores.shape)
        low, high = interval(over_seeds([mean_of(each, "") for each in scores]))
        covered += low < 0 < high
    assert covered >= 0.9 * 400


@pytest.mark.parametrize(("metric", "stock"), [("bleu", BLEU), ("chrf", CHRF)])
def test_a_sample_starts_with_sacrebleus_score(metric, stock):
    outputs, references = (
        ["the cat sat on a mat", "no", "a b c d"],
        ["the cat sat on the mat", "yes", "a b c e"],
    )
    rows = sentence_statistics(metric, outputs, references, standard("en")).rows
    assert resampled(metric, rows, "")[0] == pytest.approx(stock().corpus_score(outputs, [references]).score)
