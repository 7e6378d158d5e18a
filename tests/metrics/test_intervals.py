import numpy as np
import pytest
from sacrebleu.metrics import BLEU, CHRF

from goodlearner.core.descriptions.languages import standard
from goodlearner.metrics.bootstrap import interval, mean_of, over_seeds, resampled
from goodlearner.metrics.scores import sentence_statistics


@pytest.mark.parametrize(("of_training", "of_sentences"), [(1, 0.1), (1, 10), (0.1, 10), (0, 10), (3, 10)])
def test_with_three_seeds_an_interval_covers_the_truth_at_its_stated_rate(of_training, of_sentences):
    """Each score is the luck of a seed, the difficulty of a sentence, and noise. The true mean is 0."""
    generator, covered = np.random.default_rng(0), 0
    for _ in range(400):
        scores = generator.normal(0, of_training, (3, 1)) + generator.normal(0, of_sentences, 100)
        scores += generator.normal(0, of_sentences / 2, scores.shape)
        low, high = interval(over_seeds([mean_of(each, "") for each in scores]))
        covered += low < 0 < high
    assert covered >= 370  # a true 95% falls short of this in one simulation of a hundred


@pytest.mark.parametrize("seeds", [2, 3, 10])
def test_more_noise_never_narrows_an_interval(seeds):
    noise = np.append(0, np.random.default_rng(0).normal(size=1000))

    def width(of_training, of_test):
        return np.ptp(interval(over_seeds([of_training * seed + of_test * noise for seed in range(seeds)])))

    sizes = np.geomspace(0.01, 100, 30)
    for widths in ([width(1, each) for each in sizes], [width(each, 1) for each in sizes]):
        assert widths == sorted(widths)


def test_without_test_noise_it_is_students_interval():
    seeds = [np.full(1001, value) for value in (1.0, 2.0, 3.0)]
    assert interval(over_seeds(seeds))[1] == pytest.approx(2 + 4.303 / 3**0.5, abs=0.01)


@pytest.mark.parametrize(("metric", "stock"), [("bleu", BLEU), ("chrf", CHRF)])
def test_a_sample_starts_with_sacrebleus_score(metric, stock):
    outputs, references = (
        ["the cat sat on a mat", "no", "a b c d"],
        ["the cat sat on the mat", "yes", "a b c e"],
    )
    rows = sentence_statistics(metric, outputs, references, standard("en")).rows
    assert resampled(metric, rows, "")[0] == pytest.approx(stock().corpus_score(outputs, [references]).score)
