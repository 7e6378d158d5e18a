import pytest
import torch

from goodlearner.nn.optimizers import Muon, hidden_matrices, orthogonalized, rate_schedule
from networks import network, recipe


def test_the_linear_schedule_by_hand():
    rate = rate_schedule(
        recipe(schedule="linear", learning_rate=1.0, warmup=2, updates=10, decay_share=0.4), inherited=7
    )
    assert [rate(7 + update) for update in range(11)] == [0.5, 1, 1, 1, 1, 1, 1, 0.75, 0.5, 0.25, 0]


def test_orthogonalising_keeps_the_singular_vectors_and_levels_the_values():
    matrix = torch.randn(6, 20, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    values = left.T @ orthogonalized(matrix[None])[0] @ right.T
    torch.testing.assert_close(values, values.diag().diag(), atol=1e-4, rtol=0)
    assert values.diag().min() > 0.65 and values.diag().max() < 1.25


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="this PyTorch has none")
@pytest.mark.parametrize("shape", [(8, 24), (24, 8)])
@pytest.mark.parametrize("precision", [None, torch.bfloat16])
def test_muon_takes_the_steps_of_pytorchs_own(shape, precision):
    """That one orthogonalises in bf16."""
    torch.manual_seed(0)
    start, bias = torch.randn(shape), torch.zeros(3, requires_grad=True)
    ours, theirs = (start.clone().requires_grad_() for _ in range(2))
    optimizer = Muon([bias], [ours], recipe(learning_rate=0.01, muon_rate=0.02, muon_decay=0.5))
    optimizer.precision = precision
    stock = torch.optim.Muon([theirs], lr=0.02, weight_decay=0.5)
    for group in optimizer.param_groups:
        group["lr"] = 0.01
    for _ in range(4):
        ours.grad, bias.grad = torch.randn(shape), torch.ones(3)
        theirs.grad = ours.grad.clone()
        optimizer.step()
        stock.step()
    assert (ours - theirs).norm() < 0.02 * (theirs - start).norm()
    assert bias.tolist() == pytest.approx([-0.04] * 3, rel=1e-3)


def test_muon_leaves_frozen_matrices_alone():
    matrix, bias = torch.ones(2, 2), torch.zeros(1, requires_grad=True)
    bias.grad = torch.ones(1)
    Muon([bias], [matrix], recipe()).step()
    assert bias < 0 and matrix.eq(1).all()


def test_embeddings_and_vectors_are_left_to_adam():
    model = network(layers=1, positions="learned")
    names = [name for at, (name, _) in enumerate(model.named_parameters()) if at in hidden_matrices(model)]
    assert len(names) == 3 * 4 + 2 * 2 and not any("embed" in name or "bias" in name for name in names)
