"""Each hook has an example, which passes the vetting and takes effect."""

import runpy
from dataclasses import replace

import pytest
import torch

from goodlearner.core.descriptions.workloads import Workload
from goodlearner.core.length_model import LengthModel
from goodlearner.core.locations import ROOT
from goodlearner.core.workspace import Workspace
from goodlearner.engine.methods.vetting import methods_of, vet_scheme
from goodlearner.engine.speed.cuda_graphs import can_be_replayed
from goodlearner.engine.speed.synthetic import made_up_update, new_updater
from goodlearner.nn.positions import NoPositions
from goodlearner.nn.regularizers import Regularizer
from goodlearner.nn.schemes import SCHEMES
from networks import SYMBOLS, recipe

EXAMPLE = runpy.run_path(str(ROOT / "examples/every_hook.py"))
MANUAL = (ROOT / "docs/extending.md").read_text()
WORKLOAD, HERE = Workload(recipe(positions="local", warmup=2), SYMBOLS), Workspace("", engine="torch")
PENALTIES = ("steady", "quiet_encoder")


def trained(monkeypatch, without=None):
    """The weights after some updates, with one hook of the example put back to its default."""

    def lacking(method, base):
        if without in methods_of(base):
            setattr(method, without, getattr(base, without).__get__(method))
        return method

    monkeypatch.setitem(SCHEMES, "local", lambda own: lacking(EXAMPLE["local"](own), NoPositions))
    updater = new_updater(WORKLOAD, HERE)
    updater.network.calibrate(LengthModel(ratio=1.5))
    for name in PENALTIES:
        method = EXAMPLE[name](updater.network, strength=10)
        method.weight = 0  # until `before_batch` sets it
        updater.objective.regularizers.append(lacking(method, Regularizer))
    for number in range(3):
        updater.step(made_up_update(WORKLOAD, number))
    return updater.network.decoder.embed_tokens.weight


@pytest.mark.parametrize("hook", sorted(methods_of(NoPositions) | methods_of(Regularizer)))
def test_a_hook_is_in_the_manual_and_its_example_changes_the_training(hook, monkeypatch):
    assert f"| `{hook}(" in MANUAL and f"def {hook}(" in (ROOT / "examples/every_hook.py").read_text()
    moves_no_weight = hook in ("inherit", "graph_key", "values_kept")
    assert torch.equal(trained(monkeypatch), trained(monkeypatch, without=hook)) == moves_no_weight


def test_the_scheme_passes_the_vetting(monkeypatch):
    monkeypatch.setitem(SCHEMES, "local@hash", EXAMPLE["local"])
    assert vet_scheme(recipe(positions="local@hash"), LengthModel(ratio=1.5)) is None


def test_the_hooks_that_move_no_weight():
    plain = replace(WORKLOAD, recipe=recipe())
    updater, (sample,) = new_updater(plain, HERE), made_up_update(plain, 0)
    steady, quiet = (EXAMPLE[name](updater.network) for name in PENALTIES)
    steady.inherit(updater.network, {"average": torch.ones_like(steady.average)})
    assert steady.average.sum() == steady.values_kept() == SYMBOLS * plain.recipe.width
    for method in (steady, quiet):
        updater.objective.regularizers.append(method)
        assert can_be_replayed(updater, sample) == (method is steady)
