"""Updates through oneDNN are those of MKL."""

import pytest
import torch

from goodlearner.core.descriptions.workloads import Workload
from goodlearner.core.workspace import Workspace
from goodlearner.engine.speed import onednn
from goodlearner.engine.speed.acceleration import update_by
from goodlearner.engine.speed.synthetic import made_up_update, new_updater
from networks import SYMBOLS, recipe


def gradient(updater):
    return torch.cat([each.grad.flatten() for each in updater.network.parameters()])


@pytest.mark.parametrize("engine", ["torch", "fairseq"])
def test_a_wide_model_keeps_its_precision_and_leaves_it_to_the_search(engine):
    pytest.importorskip(engine)
    own = Workload(recipe(width=onednn.LEAST_WIDTH, dropout=0, optimizer="sgd"), SYMBOLS)
    plain, chosen = (new_updater(own, Workspace("", engine=engine, precision="fp32")) for _ in range(2))
    plain.step(made_up_update(own, 0))
    update_by("plain", chosen, own.recipe)(made_up_update(own, 0))
    expected, found = gradient(plain), gradient(chosen)
    assert (found - expected).norm() < 1e-5 * expected.norm()  # bf16 would be a hundred times further off
    assert torch.get_float32_matmul_precision() == "highest"


def test_a_library_that_rounds_is_not_used(monkeypatch):
    monkeypatch.setattr(torch.Tensor, "__matmul__", lambda a, b: a.bfloat16().mm(b.bfloat16()).float())
    assert onednn.onednn_rounds()
    assert not onednn.is_worthwhile.__wrapped__(512)
