"""The library against forgetting, on models that are frozen, grown, cast or partly compiled."""

import io
from collections import UserDict

import numpy as np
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


def layers():
    return nn.Sequential(
        nn.Embedding.from_pretrained(torch.zeros(3, 2), freeze=False), nn.Linear(2, 1, bias=False)
    )


def ones(model):
    return {name: torch.ones_like(each) for name, each in model.named_parameters() if each.requires_grad}


def synapses(model):
    method = SynapticIntelligence(model, 0.5)
    for each in method.stiffness.buffers():
        each.fill_(1)
    return method


PENALTIES = {"l2": L2, "ewc": lambda model: Ewc(model, ones(model)), "synapses": synapses}


def grow(model, rows=5):
    model[0] = nn.Embedding.from_pretrained(torch.ones(rows, 2), freeze=False)


def reloaded(method):
    torch.save(method.state_dict(), file := io.BytesIO())
    return torch.load(io.BytesIO(file.getvalue()), weights_only=True), len(file.getvalue())


@pytest.mark.parametrize("kind", PENALTIES)
def test_old_rows_are_held_and_new_ones_are_free(kind):
    penalty = PENALTIES[kind](model := layers())
    grow(model)
    assert penalty(model).item() == 3 * 2 / 2
    grow(model, rows=2)
    with pytest.raises(ValueError, match=r"0.weight had the shape \(\d, 2\), and now has \(2, 2\)"):
        penalty(model)


@pytest.mark.parametrize("kind", PENALTIES)
def test_a_part_may_be_compiled_before_or_after(kind):
    model = layers()
    before = PENALTIES[kind](model)
    model[0] = torch.compile(model[0], backend="eager")
    after = PENALTIES[kind](model)
    model[0].weight.data += 1
    assert before(model).item() == after(model).item() == 3


def test_a_grown_model_stays_frozen_in_its_old_rows():
    method = Freeze(model := layers(), {"0.weight": torch.ones(3, 2, dtype=torch.bool)})
    grow(model)
    method.after_update(model)
    assert model[0].weight.sum(1).tolist() == [0, 0, 0, 2, 2]


def test_the_teacher_of_a_grown_model_reads_the_new_tokens():
    method = Distillation(model := layers(), lambda own, batch: own[0](batch) * torch.tensor([1.0, 0.0]))
    grow(model)
    assert method(model, torch.tensor([4])) == 0 and method(model, torch.tensor([0])) > 0.1


@pytest.mark.parametrize("frozen_first", [True, False])
def test_a_layer_that_one_task_froze_is_held_for_the_other(frozen_first):
    (model := layers())[0].requires_grad_(not frozen_first)
    penalty, fresh = (OnlineEwc(model, ones(model)) for _ in range(2))
    model[0].requires_grad_(frozen_first)
    penalty.consolidate(model, ones(model))
    fresh.load_state_dict(reloaded(penalty)[0])
    model[0].weight.data += 1
    assert penalty(model).item() == fresh(model).item() == 3


def test_l2_holds_a_layer_from_when_it_is_set_free():
    (model := layers())[0].requires_grad_(False)
    penalty = L2(model)
    model.requires_grad_(True)
    penalty(model)
    model[0].weight.data += 1
    assert penalty(model).item() == 3


def test_casting_a_module_that_holds_a_penalty_keeps_small_importances():
    model = layers()
    penalty = Ewc(model, {"0.weight": torch.full((3, 2), 1e-9)}, strength=1e9)
    model[0].weight.data += 1
    nn.ModuleList([model, penalty]).half()
    assert penalty(model).item() == pytest.approx(3)


def test_a_class_that_both_models_forbid_adds_nothing():
    model, banned = nn.Linear(2, 3), torch.tensor([0, 0, -torch.inf])
    method = Distillation(model, lambda own, batch: own(batch) + banned)
    (divergence := method(model, torch.ones(1, 2))).backward()
    assert divergence == 0 and model.weight.grad.isfinite().all() and method(model, torch.ones(0, 2)) == 0


def test_no_importance_is_silently_nan():
    model = nn.Linear(1, 1)
    with pytest.raises(ValueError, match="example 2 has a gradient that is not finite"):
        fisher(model, lambda own, count: own(torch.ones(1)).sum() / count, torch.tensor([1.0, 0.0]))
    with pytest.raises(ValueError, match="importance of bias"):
        Ewc(model, {"bias": torch.tensor([torch.nan])})


def test_replay_saves_only_its_examples_and_loads_them_without_running_code():
    rows, mixed = Replay(None, 8), Replay(None, 8)
    rows.remember(torch.zeros(5000, 128))
    assert reloaded(rows)[1] < 20_000
    mixed.remember([UserDict(ids=[5, 6]), (np.arange(3), np.float32(2))])
    rows.load_state_dict(reloaded(mixed)[0])
    mapping, (array, number) = rows.examples
    assert mapping == {"ids": [5, 6]} and isinstance(array, np.ndarray) and (array.sum(), number) == (3, 2)
