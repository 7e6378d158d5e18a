"""A small part of benchmarks/alarms.py, and the overall test against sacrebleu's."""

from itertools import permutations

import pytest
from sacrebleu.metrics import CHRF
from sacrebleu.significance import PairedTest

import alarms
import phrasebook
import zoo
from goodlearner.metrics.bootstrap import interval

TEXTS = {language: phrasebook.sentences(200, language) for language in ("en", "de", "cs")}
HUMAN = dict(zoo.humans(TEXTS, {}, 0))["en-de, block 0, with reference"]


def test_equally_good_systems_rarely_raise_an_alarm():
    systems = [alarms.with_mistakes(HUMAN, 0.1, seed, ["names", "numbers", "markup"]) for seed in range(8)]
    verdicts = [alarms.compared(*pair).verdict for pair in permutations(systems, 2)]
    assert verdicts.count("worse") <= 0.05 * len(verdicts)


@pytest.mark.parametrize("rate", [0.1, 0.11, 0.14, 0.17])
def test_the_overall_test_agrees_with_sacrebleus(rate):
    old, new = alarms.with_mistakes(HUMAN, 0.1, 1, []), alarms.with_mistakes(HUMAN, rate, 2, [])
    outputs = [
        (str(at), [*map(each[1].answers.of, HUMAN.material.singles)]) for at, each in enumerate([old, new])
    ]
    before, after = PairedTest(outputs, {"chrF2": CHRF()}, [TEXTS["de"]], test_type="bs")()[1]["chrF2"]
    ((overall, judgement),) = (each for each in alarms.compared(old, new).judged if each[0].is_overall)
    assert overall.difference[0] == pytest.approx(after.score - before.score)
    # sacrebleu's p is the share of one tail.
    assert (interval(overall.difference)[1] < 0) == (judgement == "worse") == (after.p_value < 0.025)
    assert judgement == {0.1: "unclear", 0.17: "worse"}.get(rate, judgement)
