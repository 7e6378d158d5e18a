"""From made-up summaries to rows, checked by hand."""

from dataclasses import replace

import pytest

from goodlearner.core.descriptions.data import Bin
from goodlearner.metrics.scored_text import Scored
from goodlearner.metrics.scores import sentence_statistics
from goodlearner.studies import consolidation, entities, length, multilingual, pretraining, strings
from goodlearner.studies.loading import load_config

LAPTOP, THESIS = (load_config({"preset": preset}).sections for preset in ("laptop", "thesis"))


def evaluation(test="test", **columns):
    return {"checkpoints": {"chosen": {test: {"sentences": columns}}}}


def test_string_bins_count_letters_without_the_label():
    summary = evaluation(
        "pop", output=[""] * 4, source_length=[13, 14, 18, 19], accuracy=[[1, 1], [1, 1], [0, 1], [0, 1]]
    )
    assert [strings.accuracy(summary, ["pop"], bin)["accuracy"] for bin in (Bin(0, 10), Bin(10, 15))] == [
        100,
        50,
    ]


@pytest.mark.parametrize("steps", [strings.each_task, strings.in_turn])
def test_the_joint_row_can_be_left_out(steps):
    whole = steps(THESIS["strings"], 1)
    del whole["all"]
    assert (
        steps(load_config({"preset": "thesis", "strings": {"joint": False}}).sections["strings"], 1) == whole
    )


def test_an_ended_hypothesis_counts_as_zero():
    scored = Scored({"output": ["a", "a b"], "end_probabilities": [[0.0, 0.8], [0.2, 0.1, 0.6]]})
    curve = [
        values["end_probability"] for _, values in length.end_curve("x", "all", scored, LAPTOP["length"])
    ]
    assert curve[:4] == pytest.approx([0.1, 0.45, 0.3, 0]) and len(curve) == 45


def test_quartiles_come_from_the_histogram():
    census = {"texts": {"train 5": {"pairs": 8, "target": {"lengths": [0, 1, 2, 0, 4, 0, 0, 1]}}}}
    ((_, values),) = length.target_lengths(LAPTOP["length"], {"source": census})
    assert list(values.values()) == [1, 2, 4, 4, 7, 8]


def test_only_models_without_a_threshold_see_long_made_up_names():
    steps = entities.trained(LAPTOP["entities"], 1)
    limits = [
        [dict(each.options).get("most_subwords") for each in steps["source", key].model.recipe.transforms]
        for key in (4, "4_control", "baseline")
    ]
    assert limits == [[4], [None], [None]]
    assert not entities.trained(THESIS["entities"], 1)["source", 3].model.recipe.transforms


def test_copy_accuracy_by_characters_and_by_subwords():
    outputs, names = ["je tu Ab.", "je tu Cde", "Xyz", "Uvw je tu"], ["Ab", "Cd", "Xyz", "Uvw"]
    summary = evaluation(output=outputs, bleu=sentence_statistics("bleu", outputs, outputs, "cs").rows)
    summaries = dict.fromkeys(entities.thresholded(LAPTOP["entities"]), summary)
    summaries["names"] = {"names": names, "subwords": [1, 2, 2, 2]}
    rows = list(entities.by_name_length(("characters", "subwords"), LAPTOP["entities"], summaries))[:4]
    found = [
        (keys["name_length"], round(values["copy_accuracy"]), values["sentences"]) for keys, values in rows
    ]
    assert found == [(2, 50, 2), (3, 100, 2), (1, 100, 1), (2, 67, 3)]


def test_lambda_is_chosen_on_validation_scores():
    system = ("ewc", "target", 1)
    curves = {0.1: [3.0, 9.0, 4.0], 1.0: [8.0, 8.0, 8.0]}
    summaries = {
        (system, key, "model"): {"curve": [{"bleu": v} for v in curve]} for key, curve in curves.items()
    }
    assert pretraining.chosen(LAPTOP["pretraining"], summaries) == {system: 0.1}


def test_fine_tuning_on_strings_validates_on_both_alphabets_and_shares_its_control():
    steps = consolidation.fine_tuned(THESIS["consolidation"], 1)
    model = steps["copy", "max", "stable", 1000].model
    assert [text.ids.name for text in model.valid] == ["copy-ab", "copy-cd"] and model.parents[0].continues
    assert [text.ids.name for text in model.parents[0].ewc.fisher.texts] == ["copy-ab"]
    assert steps["copy", "max", "stable", 0] == steps["copy", "sent", "orig", 0]


@pytest.mark.parametrize("from_english", [True, False])
def test_the_22_systems_are_the_thesiss_rows(from_english):
    systems = dict(enumerate(multilingual.Direction(THESIS["multilingual"], from_english, 1).systems(), 1))
    languages = {
        n: " ".join(text.ids.languages[1] for text in each.model.train) for n, each in systems.items()
    }
    baselines = ["de", "zh", "br", "te", "de zh br te", "br te", "de zh"]
    assert list(languages.values()) == [
        *baselines,
        "br te",
        "br",
        "te",
        *["br te"] * 4,
        *["br"] * 4,
        *["te"] * 4,
    ]
    assert [systems[n].model.recipe.updates for n in (1, 5, 6, 7, 8)] == [
        200_000,
        600_000,
        200_000,
        600_000,
        200_000,
    ]
    (parent,) = systems[17].model.parents
    assert replace(parent, ewc=None) == systems[9].model.parents[0] and parent.model == systems[7].model
    assert (parent.ewc.normalization, parent.ewc.penalty) == ("max", "orig")
    assert [system.tagged for system in systems.values()] == [False] * 4 + [from_english] * 18
    assert all((text.source == "en") == from_english for text in systems[5].model.train)
