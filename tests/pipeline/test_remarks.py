"""A warning names a key that exists, and that would change the model it speaks of."""

import pytest

from goodlearner.core.descriptions.models import Evaluation
from goodlearner.pipeline.drawing.keys import key_behind, recipe_key
from goodlearner.pipeline.targets import configured_targets
from goodlearner.studies.loading import load_config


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
