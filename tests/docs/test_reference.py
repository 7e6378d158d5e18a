"""The generated reference is up to date, and the schema agrees with the configs that we ship."""

import json
import runpy

import jsonschema
import pytest
import yaml

from goodlearner.config.general import PRESETS
from goodlearner.core.locations import ROOT
from goodlearner.studies.builtin import our_registry

CONFIGS = [
    ROOT / "config.yaml",
    ROOT / "resources/laptop-2.yaml",
    *PRESETS.glob("*.yaml"),
    *ROOT.glob("examples/*.yaml"),
]
SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "resources/config.schema.json").read_text()))


def test_the_pages_and_the_schema_are_what_the_code_gives():
    for path, text in runpy.run_path(str(ROOT / "docs/build_reference.py"))["generated"]().items():
        assert path.read_text() == text, "run docs/build_reference.py"
    assert our_registry().studies.keys() - SCHEMA.schema["properties"].keys() == {
        "overview"
    }  # it has no keys


@pytest.mark.parametrize("path", sorted(CONFIGS), ids=lambda path: path.name)
def test_the_schema_takes_our_configs(path):
    SCHEMA.validate(yaml.safe_load(path.read_text()))


@pytest.mark.parametrize(
    "text",
    ["engine: jax", "length: {recipe: {dropuot: 0.1}}", "seeds: 1", "systems: {a: {sistem: 'cmd:cat'}}"],
)
def test_the_schema_refuses_mistakes(text):
    assert not SCHEMA.is_valid(yaml.safe_load(text))
