"""A saved config keeps its meaning. steps.json has hashes of the steps that format 2 made of these."""

import hashlib
import json
import re
from dataclasses import MISSING
from pathlib import Path

import pytest

from goodlearner.config.completion import UNSTATED_KEYS, filled, keys_of
from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.revisions import REVISIONS, UNSTATED
from goodlearner.core.locations import ROOT
from goodlearner.core.yaml_files import from_file, overlaid
from goodlearner.pipeline.saved import SavedRun, save_config
from goodlearner.pipeline.targets import configured_targets
from goodlearner.studies import loading
from goodlearner.studies.builtin import our_registry
from goodlearner.studies.loading import load_config
from goodlearner.studies.remedies import positions

STUDIES = our_registry().studies
RELEASED = Path(__file__).with_name("released")
CONFIGS = {"laptop-2": ROOT / "resources/laptop-2.yaml", "thesis-2": RELEASED / "thesis-2.yaml"}
ADDED_MODELS = dict.fromkeys(["figure_5_6", "figure_6_7", "figure_6_8"], "models/[^/]*")
ADDED_MODELS["figure_4_9"] = "models/[^/]*-joined-[^/]*"
STEPS = json.loads((RELEASED / "steps.json").read_text())


def hashes(config, targets):
    found = configured_targets(config)

    def folders(name):
        """In the releases some figures read only the tests. They also read the tests' models now."""
        added = ADDED_MODELS.get(name, "$^")
        return [each for each in found[name].steps if not re.fullmatch(added, each)]

    return {name: hashlib.sha256(" ".join(folders(name)).encode()).hexdigest()[:10] for name in targets}


@pytest.fixture
def later_release(monkeypatch):
    """Its presets, its defaults and its lists have all moved on."""
    changes = {"length": {"recipe": {"optimizer": "sgd"}, "train_bins": [10]}, "seeds": [3]}
    original = loading.preset
    monkeypatch.setattr(loading, "preset", lambda name: overlaid(original(name), changes))
    monkeypatch.setitem(keys_of(Recipe), "weight_decay", (float, 0.5))
    monkeypatch.setitem(keys_of(positions.Settings), "schemes", (list, ["rotary"]))


@pytest.mark.parametrize("name", STEPS)
def test_a_released_config_names_the_steps_that_its_release_named(name, later_release):
    run = SavedRun(from_file(CONFIGS[name]), {}, {}, None)
    assert hashes(run.loaded(Path("results/old")), STEPS[name]) == STEPS[name]


def test_a_released_laptop_config_runs_the_same_steps_as_a_configfile(later_release, monkeypatch):
    for method in REVISIONS:  # as they were then
        monkeypatch.setitem(REVISIONS, method, 1)
    assert hashes(load_config(from_file(CONFIGS["laptop-2"])), STEPS["laptop-2"]) == STEPS["laptop-2"]


def test_a_config_saved_now_states_every_default(tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    save_config(config := load_config({"preset": "smoke"}))
    saved = from_file(tmp_path / "results/smoke/config.yaml")
    assert saved["length"]["recipe"]["weight_decay"] == 1e-4 and saved["length"]["train_bins"] is None
    request.getfixturevalue("later_release")
    assert hashes(load_config(saved), configured_targets(config)) == hashes(
        config, configured_targets(config)
    )


def test_every_default_has_a_value_for_the_configs_that_were_saved_without_it():
    saved, lacking = from_file(RELEASED / "thesis-2.yaml"), []

    def note(path, owner, default):
        is_entered = path in UNSTATED_KEYS or path.rpartition(".")[2] in UNSTATED.get(owner.__name__, {})
        if default not in (None, [], {}, MISSING) and not is_entered:
            lacking.append(path)

    for name in STUDIES.keys() & saved.keys():
        filled(STUDIES[name].settings, saved[name], note, f"{name}.")
    assert not lacking


def test_an_ordinary_config_still_takes_the_rest_from_its_preset(later_release):
    assert (
        load_config({"name": "mine", "length": {"bins": [10]}}).sections["length"].recipe.optimizer == "sgd"
    )
