from math import log

import pytest
from sacrebleu import BLEU
from sacrebleu.significance import PairedTest

from goodlearner.metrics.masks import modules_of
from goodlearner.metrics.scored_text import Scored
from goodlearner.metrics.scores import sentence_statistics
from goodlearner.metrics.significance import bleu_p_value


def test_entropies_by_hand():
    """Four tasks, and modules that are always on, on for one task, on for two, and on at random."""
    on = [[8, 8, 8, 2], [8, 0, 8, 2], [8, 0, 0, 2], [8, 0, 0, 2]]
    tasks = [
        {"masks": [{"block_type": "encoder_ffn", "layer": 1, "decisions": 8, "on": each}]} for each in on
    ]
    modules = list(modules_of(tasks))
    quarter = -(0.25 * log(0.25) + 0.75 * log(0.75))
    assert [each.selection for each in modules] == [1, 0.25, 0.5, 0.25]
    assert [each.entropy for each in modules] == pytest.approx([0, quarter, log(2), quarter])
    assert [each.task_entropy for each in modules] == pytest.approx([log(4), 0.75 * log(3), log(2), log(4)])
    assert [each.mutual_information for each in modules] == pytest.approx([0, quarter, log(2), 0])


def test_a_large_difference_is_significant_and_a_small_one_is_not():
    references = [f"this is sentence number {n} of the test" for n in range(60)]

    def system(wrong):
        outputs = ["this is wrong" if n in wrong else text for n, text in enumerate(references)]
        statistics = sentence_statistics("bleu", outputs, references, "en").rows
        return Scored({"output": outputs, "target": references, "bleu": statistics})

    baseline = system(range(20))
    assert bleu_p_value(system(()), baseline) < 0.01
    assert bleu_p_value(system(range(30, 51)), baseline) > 0.1
    assert bleu_p_value(baseline, baseline) == 1
    for other in map(system, [range(30, 51), range(25, 55), range(14)]):
        outputs = [("baseline", baseline["output"]), ("other", other["output"])]
        stock = PairedTest(outputs, {"BLEU": BLEU()}, [references], test_type="bs")()[1]["BLEU"][1].p_value
        assert bleu_p_value(other, baseline) == pytest.approx(stock)
