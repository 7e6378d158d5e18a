"""A warning names a key that exists, and that would change the model it speaks of."""

from functools import reduce

import pytest

from goodlearner.core.descriptions.models import Evaluation
from goodlearner.pipeline.drawing.doubts import recipe_key
from goodlearner.pipeline.products import products
from goodlearner.studies.loading import load_config


@pytest.mark.parametrize(
    "target",
    [
        "figure_4_4",
        "table_6_3",
        "name_remedies",
        "other_edits",
        "second_figure_4_12",
        "second_figure_6_7",
        "second_length_remedies",
    ],
)
def test_the_named_key_changes_the_model(target):
    def with_model(overrides):
        product = products(load_config(overrides))[target]
        return product, next(step.model for step in product.lineage.values() if isinstance(step, Evaluation))

    product, model = with_model({})
    key = recipe_key(product, "learning_rate", model)
    _, changed = with_model(reduce(lambda inner, name: {name: inner}, reversed(key.split(".")), 0.123))
    assert changed.recipe.learning_rate == 0.123
