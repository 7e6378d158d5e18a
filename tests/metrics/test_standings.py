import numpy as np
import pytest

from goodlearner.config.sweeps import in_words
from goodlearner.metrics.bootstrap import exactly, mean_of
from goodlearner.metrics.standings import Standing


def standing(*differences, rivals=1):
    return Standing([exactly(each) for each in differences], rivals)


def test_the_interval_is_students_at_bonferronis_level():
    assert standing(1, 2, 3).interval[1] == pytest.approx(2 + 4.303 / 3**0.5, abs=1e-3)
    assert standing(1, 2, 3, rivals=5).interval[1] == pytest.approx(2 + 9.925 / 3**0.5, abs=1e-3)


def test_the_verdicts():
    found = [standing(*each).verdict for each in [(3, 4, 5), (-3, -4, -5), (1, 2, 3), (9,), (0, 0)]]
    assert found == ["better", "worse", "undecided", "undecided", "undecided"]


def test_the_seeds_needed_are_those_of_a_t_tests_power():
    assert standing(0, 1, 2).seeds_needed == 10  # (2.26 + 0.88) / √10 < 1 < (2.31 + 0.89) / √9
    assert standing(-1, 0, 1).seeds_needed is None


def test_among_settings_without_an_effect_a_winner_is_rare():
    generator, alarms = np.random.default_rng(0), 0
    for _ in range(200):
        scores = generator.normal(0, 1, (5, 3, 1)) + generator.normal(0, 5, (5, 3, 50))
        found = (Standing([mean_of(each, "") for each in own - scores[0]], 4).verdict for own in scores[1:])
        alarms += set(found) != {"undecided"}
    assert alarms <= 10


def test_a_swept_value_is_named_in_words():
    values = [{}, None, {"l2": {"strength": 0.1}, "other": None}, ["a", "b"], {"mine": {}}]
    assert [*map(in_words, values)] == ["none", "none", "l2 (strength 0.1)", "a, b", "mine"]
