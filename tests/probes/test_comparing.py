"""A small part of benchmarks/alarms.py, and the overall test against sacrebleu's."""

import pytest
from sacrebleu.metrics import CHRF
from sacrebleu.significance import PairedTest

import alarms
import phrasebook
import zoo

TEXTS = {language: phrasebook.sentences(200, language) for language in ("en", "de", "cs")}
HUMAN = dict(zoo.humans(TEXTS, {}, 0))["en-de, block 0, with reference"]


def test_equally_good_systems_rarely_raise_an_alarm():
    """No system is in two pairs. At a true rate of 5%, more than 2 of 12 come once in fifty trials."""
    systems = [alarms.with_mistakes(HUMAN, 0.1, seed, ["names", "markup"]) for seed in range(24)]
    verdicts = [alarms.compared(*pair).verdict for pair in zip(systems[::2], systems[1::2], strict=True)]
    assert verdicts.count("worse") <= 2


@pytest.mark.parametrize(("rate", "seed"), [(0.1, 2), (0.1, 3), (0.1, 4), (0.17, 1)])
def test_the_overall_test_agrees_with_sacrebleus(rate, seed):
    old, new = alarms.with_mistakes(HUMAN, 0.1, 1, []), alarms.with_mistakes(HUMAN, rate, seed, [])
    outputs = [
        (str(at), [*map(each[1].answers.of, HUMAN.test_set.singles)]) for at, each in enumerate([old, new])
    ]
    before, after = PairedTest(outputs, {"chrF2": CHRF()}, [TEXTS["de"]], test_type="bs")()[1]["chrF2"]
    overall, judgement = alarms.compared(old, new).overall[0]
    assert overall.difference[0] == pytest.approx(after.score - before.score)
    # sacrebleu's p is the share of one tail.
    assert (judgement in ("better", "worse")) == (after.p_value < 0.025)
    assert rate == 0.1 or judgement == "worse"
