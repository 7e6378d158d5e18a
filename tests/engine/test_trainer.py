from importlib import import_module
from unittest import mock

import pytest
import torch

from goodlearner.continual import Ewc
from goodlearner.core.descriptions.routing import Controllers, Gating, HeadSubsets
from goodlearner.engine.training.progress import Progress, last_update
from goodlearner.engine.updaters import TorchUpdater
from goodlearner.nn.forgetting.penalties import ContinualPenalty
from goodlearner.nn.routing.head_subsets import Assignments
from networks import JOINT, as_stock_sample, recipe, sample, stock_trainer


def new_trainer(*arguments):
    pytest.importorskip("fairseq")
    return import_module("goodlearner.engine.fairseq.trainer").new_trainer(*arguments)


def trainer_for(settings, folder):
    return new_trainer(settings, JOINT, 1, "cpu", str(folder))


def weights(trainer):
    return {name: each.detach().clone() for name, each in trainer.get_model().network.named_parameters()}


def penalty(trainer, fisher, **options):
    importance = {name: torch.full_like(each, fisher) for name, each in weights(trainer).items()}
    method = Ewc(trainer.get_model().network, importance, **options)
    trainer.get_criterion().objective.regularizers.append(ContinualPenalty(method))
    return method


@pytest.mark.parametrize("changes", [{}, {"pre_norm": True}, {"optimizer": "sgd", "learning_rate": 0.5}])
def test_updates_equal_those_of_stock_fairseq(changes, tmp_path):
    ours = trainer_for(recipe(**changes), tmp_path)
    stock = stock_trainer(recipe(**changes), ours.get_model().network.state_dict())
    for update in range(6):
        samples = [sample(update), sample(50 + update)]
        loss = ours.train_step(samples)["loss"]
        bits = stock.train_step([as_stock_sample(each) for each in samples])["loss"]
        assert float(loss) / 0.693147 == pytest.approx(bits, abs=2e-3)
    for name, expected in stock.get_model().named_parameters():
        if "k_proj.bias" not in name:  # its true gradient is zero, and Adam magnifies the rounding
            torch.testing.assert_close(weights(ours)[name], expected, atol=2e-4, rtol=0, msg=name)


@pytest.mark.parametrize("accumulated", [1, 3])
@pytest.mark.parametrize(("form", "importance"), [("orig", 3.0), ("stable", 3 / 4)])
def test_penalty_gradient_after_the_trainers_scaling(accumulated, form, importance, tmp_path):
    """Equations 5.9 and 5.11: the penalty adds λ·F·(θ − θ*) to the per-token gradient."""
    plain, held = (trainer_for(recipe(clip_norm=0), tmp_path) for _ in range(2))
    for old in penalty(held, fisher=3.0, strength=2.0, penalty=form).old.buffers():
        old -= 0.25
    samples = [sample(index, target_lengths=(index + 1, 4, 2)) for index in range(accumulated)]
    losses = [float(trainer.train_step(samples)["loss"]) for trainer in (plain, held)]
    assert losses[0] == losses[1], "the reported loss leaves the penalty out"
    for free, anchored in zip(plain.get_model().parameters(), held.get_model().parameters(), strict=True):
        torch.testing.assert_close(anchored.grad - free.grad, torch.full_like(free, 2.0 * importance * 0.25))


def test_zero_strength_is_plain_training(tmp_path):
    plain, held = (trainer_for(recipe(dropout=0.1), tmp_path) for _ in range(2))
    penalty(held, fisher=1.0, strength=0.0)
    for trainer in (plain, held):
        for update in range(4):
            trainer.train_step([sample(update)])
    torch.testing.assert_close(weights(held), weights(plain), atol=0, rtol=0)


def test_patience_counts_validations_since_the_best():
    progress = Progress(
        updates=40, curve=[{"update": 10 * n, "bleu": v} for n, v in enumerate([1, 5, 5, 4], 1)]
    )
    assert progress.out_of_patience(recipe(patience=2))
    assert not progress.out_of_patience(recipe(patience=3))
    assert progress.worth_keeping(recipe(keep_best=2)) == [30, 20, 40]


def test_the_lowest_ter_is_the_best():
    assert Progress(curve=[{"update": 1, "ter": 9.0}, {"update": 2, "ter": 3.0}]).ranked(
        recipe(select_by="ter")
    ) == [2, 1]


def test_the_nearer_limit_ends_training():
    assert last_update(recipe(updates=50, epochs=2), updates_per_epoch=7) == 14
    assert last_update(recipe(updates=None, patience=3), updates_per_epoch=7) is None


@pytest.mark.parametrize("routing", [None, Controllers("full", "seq", "hard", 0.5, Gating(1.0, 1e-3))])
def test_an_update_reads_no_value_from_the_device(routing, tmp_path, request):
    """The meta device takes a GPU's code paths but holds no values, so any wait for one is an error."""
    trainer = new_trainer(recipe(dropout=0.1), JOINT, 1, "cpu", str(tmp_path), routing)
    request.addfinalizer(import_module("fairseq.logging.metrics").reset)  # its global sums become meta too
    trainer.get_model().to("meta")
    batch = {name: value.to("meta") if torch.is_tensor(value) else value for name, value in sample().items()}
    with mock.patch("torch.optim.AdamW.step") as step:  # its fused kernel is not built for that device
        assert trainer.train_step([batch])["loss"].is_meta
    assert step.call_count == 1 and all(each.grad.is_meta for each in trainer.get_model().parameters())


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
@pytest.mark.parametrize("routing", [None, HeadSubsets(1, "both", 1)])
def test_nor_does_an_update_of_the_torch_engine(optimizer, routing):
    updater = TorchUpdater(recipe(dropout=0.1, optimizer=optimizer), JOINT, 1, "meta", routing, 1)
    if routing:
        updater.objective.regularizers.append(Assignments(3, 2, routing, warmup=0).to("meta"))
    batch = {name: value.to("meta") if torch.is_tensor(value) else value for name, value in sample().items()}
    with mock.patch("torch.optim.AdamW.step"):
        assert updater.step([batch | {"rows": torch.arange(3, device="meta")}])[0].is_meta


def test_a_tie_keeps_the_latest_checkpoint_and_is_no_progress():
    curve = [{"update": update, "ter": ter} for update, ter in enumerate([9.0, 0.0, 0.0, 0.0], 1)]
    own = recipe(select_by="ter", patience=2)
    assert Progress(curve=curve).ranked(own) == [4, 3, 2, 1] and Progress(curve=curve).out_of_patience(own)
