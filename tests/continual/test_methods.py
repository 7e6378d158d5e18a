"""The library against forgetting: each method against its paper's equation, by hand."""

import io
import math
import re
import subprocess
import sys
from collections import Counter
from copy import deepcopy

import pytest
import torch
from torch import nn

from goodlearner.continual import (
    L2,
    Distillation,
    Ewc,
    Freeze,
    OnlineEwc,
    Replay,
    SynapticIntelligence,
    fisher,
)
from goodlearner.core.locations import PACKAGE, ROOT
from goodlearner.nn.forgetting.ewc import empirical_fisher
from goodlearner.nn.loss import cross_entropy
from goodlearner.symbols import PAD
from networks import network, sample


def line(*weights):
    return moved(nn.Linear(len(weights), 1, bias=False), *weights)


def moved(model, *weights):
    model.weight.data = torch.tensor([weights], dtype=model.weight.dtype)
    return model


def output(model, example):
    return model(torch.tensor(example)).sum()


def weight(*values):
    return {"weight": torch.tensor([values])}


def test_fisher_squares_each_examples_gradient_and_not_their_mean():
    assert fisher(line(0.0, 0.0), output, iter([[1.0, 2.0], [-1.0, 4.0]]))["weight"].tolist() == [[1, 10]]


def test_fisher_counts_tied_weights_once_and_leaves_frozen_ones_out():
    model = nn.Sequential(line(3.0), line(0.0), line(1.0).requires_grad_(False))
    model[1].weight = model[0].weight
    assert fisher(model, output, [[1.0]]) == {"0.weight": torch.tensor([[36.0]])}  # (d w² / dw)²


def test_fisher_has_no_dropout_and_leaves_the_model_as_it_was():
    model = nn.Sequential(line(1.0), nn.Dropout(0.9), nn.BatchNorm1d(1, eps=1e-12), nn.Dropout().eval())
    model[0].weight.grad, before = torch.tensor([[7.0]]), deepcopy(model.state_dict())
    with torch.no_grad():
        assert fisher(model, output, [[[2.0]]] * 5)["0.weight"].item() == pytest.approx(4)
    assert [each.training for each in model] == [True, True, True, False]
    assert model[0].weight.grad.item() == 7 and model[2].weight.grad is None
    torch.testing.assert_close(model.state_dict(), before)


@pytest.mark.parametrize(
    ("loss", "examples", "cause"),
    [(output, [], "no examples"), (lambda model, _: model.weight, [0], "must be a scalar")],
)
def test_fisher_names_what_is_wrong(loss, examples, cause):
    with pytest.raises(ValueError, match=cause):
        fisher(line(1.0, 1.0), loss, examples)


def test_the_transformers_fast_path_equals_the_general_one():
    model, batch = network(dropout=0.3), sample()
    pairs = [
        (source[source != PAD][None], target[target != PAD][None])
        for source, target in zip(batch["source"], batch["target"], strict=True)
    ]
    general = fisher(model, lambda own, pair: cross_entropy(own(*pair), pair[1], 0.1), pairs)
    fast = empirical_fisher(model, [(batch["source"], batch["target"])], 0.1)
    torch.testing.assert_close(fast, general, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, 5 * (1 * 1 + 3 * 4)),
        ({"penalty": "stable"}, 5 * (1 / 2 + 3 / 4 * 4)),
        ({"normalization": "max"}, 5 * (1 / 3 + 4)),
        ({"normalization": "max", "penalty": "stable"}, 5 * (1 / 4 + 4 / 2)),
    ],
)
def test_ewc(options, expected):
    penalty = Ewc(model := line(1.0, 1.0), weight(1.0, 3.0), strength=10, **options)
    assert penalty(model) == 0
    assert penalty(moved(model, 2.0, -1.0)).item() == pytest.approx(expected)


def test_online_ewc_decays_the_old_importance_and_moves_its_centre():
    penalty = OnlineEwc(model := line(0.0), weight(4.0), strength=2, decay=0.5)
    penalty.consolidate(moved(model, 1.0), weight(3.0))
    assert penalty(moved(model, 3.0)) == (0.5 * 4 + 3) * 2**2


def test_l2():
    assert L2(model := line(1.0, 1.0), strength=3)(moved(model, 2.0, -1.0)) == 3 / 2 * (1 + 4)


def test_synaptic_intelligence():
    method = SynapticIntelligence(model := line(0.0, 0.0), strength=3, damping=1)
    steps = [((-2.0, 1.0), (1.0, 1.0)), ((math.inf, math.nan), (1.0, 1.0)), ((-3.0, 0.0), (2.0, 1.0))]
    for gradient, place in steps:  # a loss scaler skips the second
        model.weight.grad = torch.tensor([gradient])
        method.after_update(moved(model, *place))
    method.consolidate(model)
    assert method(moved(model, 4.0, 9.0)).item() == pytest.approx(3 * (2 + 3) / (2**2 + 1) * 2**2)


def test_distillation():
    def logits(model, batch):
        return model.weight

    method = Distillation(model := line(0.0, 0.0), logits, strength=5, temperature=2)
    divergence = 0.5 * math.log(0.5 / 0.75) + 0.5 * math.log(0.5 / 0.25)
    assert method(moved(model, 2 * math.log(3), 0.0)).item() == pytest.approx(5 * 4 * divergence, rel=1e-5)


def test_replay_keeps_each_example_equally_often_and_follows_its_seed():
    def kept(seed):
        buffer = Replay(output, capacity=2, seed=seed)
        buffer.remember(range(4))
        buffer.remember(range(4, 10))
        return buffer.examples

    counts = Counter(example for seed in range(2000) for example in kept(seed))
    assert all(340 < counts[example] < 460 for example in range(10)) and kept(7) == kept(7)


def test_freezing_undoes_weight_decay_too():
    method = Freeze(model := line(1.0, 1.0), weight(True, False))
    output(model, [1.0, 1.0]).backward()
    torch.optim.SGD(model.parameters(), lr=0.25, weight_decay=1).step()
    method.after_update(model)
    assert model.weight.tolist() == [[1, 0.5]]


def watched(model, strength):
    method = SynapticIntelligence(model, strength)
    model.weight.grad = -torch.ones_like(model.weight)
    method.after_update(moved(model, *(model.weight[0] + 1).tolist()))
    method.consolidate(model)
    return method


def rehearsing(model, strength):
    method = Replay(lambda own, examples: own.weight.float().sum() * sum(examples), 5, 2, strength)
    method.remember(range(int(10 * strength)))
    return method


METHODS = {
    "ewc": lambda model, strength: Ewc(model, weight(strength, 3.0), strength),
    "online": lambda model, strength: OnlineEwc(model, weight(strength, 3.0), strength, decay=1 / strength),
    "l2": L2,
    "synaptic": watched,
    "distillation": lambda model, strength: Distillation(model, lambda own, _: own.weight, strength),
    "replay": rehearsing,
}


@pytest.mark.parametrize("name", METHODS)
def test_a_loaded_method_goes_on_as_the_saved_one(name):
    saved, other = METHODS[name](model := line(1.0, 2.0), 2.0), METHODS[name](line(5.0, 0.0), 9.0)
    saved(model)
    torch.save(saved.state_dict(), file := io.BytesIO())
    other.load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True))
    moved(model, -1.0, 4.0)
    assert [other(model) for _ in range(3)] == [saved(model) for _ in range(3)] != [0] * 3


@pytest.mark.parametrize("name", METHODS)
def test_mixed_precision_changes_no_penalty(name):
    exact, halved = line(1.0, 2.0), line(1.0, 2.0).bfloat16()
    expected, method = METHODS[name](exact, 2.0)(moved(exact, 0.5, 4.0)), METHODS[name](halved, 2.0)
    with torch.autocast("cpu", torch.bfloat16):
        penalty = method(moved(halved, 0.5, 4.0))
    assert penalty.dtype == torch.float32 and penalty.item() == pytest.approx(expected.item())


TWO_PROCESSES = """
import sys, torch, torch.distributed as distributed
from goodlearner.continual import *
rank = int(sys.argv[1])
distributed.init_process_group("gloo", f"file://{sys.argv[2]}", rank=rank, world_size=2)
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 1, bias=False))
examples = torch.tensor([[[1.0]], [[2.0], [4.0]]][rank])
importance = fisher(model, lambda own, x: own(x).sum(), examples, across_processes=True)
replay = Replay(lambda own, kept: own(torch.tensor(kept)).sum(), 1)
replay.remember([[10.0 * rank]])
methods = [Ewc(model, importance), L2(model, 3), replay]
model.module.weight.data += 1
(model(examples[:1]).sum() + sum(method(model) for method in methods)).backward()
print(importance["weight"].item(), model.module.weight.grad.item())
assert not {"pydantic", "snakemake", "goodlearner.nn"} & sys.modules.keys()
"""


def test_two_processes_share_their_importances_and_gradients(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(PACKAGE.parent))
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    commands = ([sys.executable, "-c", TWO_PROCESSES, str(rank), tmp_path / "meeting"] for rank in range(2))
    for process in [subprocess.Popen(command, stdout=subprocess.PIPE) for command in commands]:
        found = list(map(float, process.communicate()[0].split()[-2:]))
        assert found == pytest.approx([(1 + 4 + 16) / 3, 1.5 + 7 + 3 + 5]) and not process.returncode


def test_the_manuals_code_runs_and_forgets_less(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/forgetting.md").read_text(), re.S):
        exec(block, names)
    assert names["protected_loss"] < names["plain_loss"] / 5
