"""When a target warns, and that the key which a warning names would change the model it speaks of."""

import pytest

from goodlearner.core.descriptions.models import Evaluation
from goodlearner.pipeline.drawing.keys import key_behind, recipe_key
from goodlearner.pipeline.drawing.reporting import report
from goodlearner.pipeline.targets import configured_targets
from goodlearner.studies.loading import load_config
from stand_ins import Pipeline, own_length_study


@pytest.fixture
def pipeline(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Pipeline(monkeypatch)


def last_test(target, data="", **overrides):
    configured = configured_targets(load_config(overrides))[target]
    tests = [step for step in configured.lineage.values() if isinstance(step, Evaluation)]
    return configured, [step for step in tests if data in step.folder][-1]


@pytest.mark.parametrize(
    ("target", "data", "holder"),
    [
        ("figure_4_4", "", "length.recipe"),
        ("slides_heads", "", "heads.recipe"),
        ("name_remedies", "", "entities.recipe"),
        ("other_edits", "", "length_remedies.string_recipe_changes"),
        ("length_remedies", "software", "length.recipe"),
        ("forgetting_remedies", "reverse-ab-cd", "consolidation.recipe"),
        ("forgetting_remedies", "unshift", "forgetting_remedies.chain_recipe_changes"),
        ("forgetting_remedies", "software", "multilingual.recipe"),
        ("second_figure_4_12", "", "second_opinion.similarity.recipe"),
        ("second_figure_6_7", "", "second_opinion.modular_translation.recipe_changes"),
        ("second_length_remedies", "", "second_opinion.length.recipe"),
    ],
)
def test_a_model_is_traced_to_the_recipe_that_it_borrows(target, data, holder):
    configured, test = last_test(target, data)
    assert recipe_key(configured, test.model, "learning_rate") == f"{holder}.learning_rate"


@pytest.mark.parametrize("swept", ["length.recipe.learning_rate", "length.recipe.dropout"])
def test_a_sweep_does_not_hide_the_key(swept):
    configured, test = last_test("length_remedies", "software", sweep={swept: [0.01, 0.2]})
    assert recipe_key(configured, test.model, "learning_rate") == "length.recipe.learning_rate"


def test_the_cap_on_outputs_is_traced_to_its_study():
    configured, test = last_test("figure_6_7", multilingual={"decoding": {"max_length": 9}})
    key = key_behind(configured, test, ["decoding.max_length"], test.decoding.max_length)
    assert key == "multilingual.decoding.max_length"


@pytest.mark.parametrize(
    ("length", "loss", "warning"),
    [
        (
            {"bins": [4, 6]},
            1,
            "12 of 48 test pairs have a target of over 6 subwords, and so are in no bin. Extend `length.",
        ),
        ({"bins": [1, 8]}, 1, "mine-target-1 (test: 6). Consider changing `length.bins`"),
        (
            {"decoding": {"max_length": 6}},
            1,
            "is below the length of 12 references. Raise `length.decoding.max_length`",
        ),
        ({}, 2e6, "training diverged in 3 of 3 models"),
    ],
)
def test_a_doubt_is_in_the_terminal_and_stays_in_the_report(
    length, loss, warning, pipeline, tmp_path, capsys
):
    pipeline.loss = loss
    plan = pipeline.run("figure_4_4", **own_length_study(tmp_path, **length))
    assert warning in capsys.readouterr().err
    report(plan.config)
    assert (
        warning
        in (plan.config.results / "report.html")
        .read_text()
        .partition('id="figure_4_4"')[2]
        .partition("<h3")[0]
    )


@pytest.mark.parametrize("later", ["none", "faster"])
def test_only_a_table_of_times_warns_of_models_from_two_machines(later, pipeline, tmp_path):
    overrides = own_length_study(tmp_path)
    pipeline.run("figure_4_4", **overrides)
    pipeline.hardware = later
    plan = pipeline.run("length_costs", "length_remedies", **overrides)
    warning = "cannot be compared, since the models were trained on faster in fp32 and none in fp32"
    assert (warning in plan.configured_targets["length_costs"].shown.read_text()) == (later == "faster")
    assert warning not in str(plan.configured_targets["length_remedies"].drawing()["warnings"])
