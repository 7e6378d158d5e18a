"""A replayed pass against one that is launched kernel by kernel."""

from dataclasses import replace
from unittest import mock

import pytest
import torch

from goodlearner.continual import L2
from goodlearner.descriptions.routing import Controllers, Gating
from goodlearner.engine import graphs
from goodlearner.engine.acceleration import accelerate_updates
from goodlearner.engine.graphs import Graphs, KnownGradients, with_common_shape
from goodlearner.engine.updaters import TorchUpdater, as_batch, updater_of
from goodlearner.nn.continual import Held, distillation
from goodlearner.nn.positions import SCHEMES
from goodlearner.nn.pretraining import LanguageModelLoss
from goodlearner.nn.transformer import Symbols
from goodlearner.workspace import Workspace
from networks import JOINT, SYMBOLS, recipe, sample

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="CUDA graphs need a GPU")
ANNEALED_EARLY = Gating(1.0, 1.0)
NETWORKS = {name: ({"positions": name}, None) for name in SCHEMES} | {
    "copying": ({"copying": True}, None),
    "muon": ({"optimizer": "muon", "pre_norm": True}, None),
    "modular by token": ({}, Controllers("full", "tok", "soft", 0.5, ANNEALED_EARLY)),
    "modular by sentence": ({}, Controllers("full", "seq", "soft", 0.5, ANNEALED_EARLY)),
}
PENALTIES = {
    "none": lambda network: [],
    "quadratic": lambda network: [Held(L2(network, 3.0))],
    "language model": lambda network: [LanguageModelLoss("encoder", 1, 0.5, 0.1)],
    "distillation": lambda network: [distillation(network, 1.0, 2.0)],
}


def samples(update):
    """Two shapes in turn, with new words and a changing count of tokens."""
    lengths = (2 + update % 3, 9 + update % 2, 1)
    return [sample(update, (5, 2, 3), lengths), sample(100 + update, lengths, (5, 2, 3))]


def trained(changes, routing=None, penalty="none", engine="torch", symbols=JOINT, bf16=False):
    own = recipe(dropout=0.1, **changes)
    updater = updater_of(engine)(own, symbols, 1, "cuda", routing, 1)
    accelerate_updates(updater, own, Workspace("", "cuda", bf16=bf16, graphs=True))
    updater.objective.regularizers.extend(each.cuda() for each in PENALTIES[penalty](updater.network))
    dropped = {} if symbols.source else {"source": None}
    losses = [updater.step([each | dropped for each in samples(update)])[0] for update in range(12)]
    return [float(loss) for loss in losses], sum(map(bool, updater.objective.graphs.recordings.values()))


def assert_replays_agree(monkeypatch, *given, recorded=4, **options):
    replayed, count = trained(*given, **options)
    monkeypatch.setattr(graphs, "MOST_GRAPHS", 0)
    launched, none = trained(*given, **options)
    assert (count, none) == (recorded, 0)
    assert replayed == pytest.approx(launched, rel=1e-2 if options.get("bf16") else 1e-4)


@needs_gpu
@pytest.mark.parametrize("bf16", [False, True])
@pytest.mark.parametrize("kind", NETWORKS)
def test_a_replay_makes_the_same_updates_with_the_same_dropout(kind, bf16, monkeypatch):
    assert_replays_agree(monkeypatch, *NETWORKS[kind], bf16=bf16)


@needs_gpu
@pytest.mark.parametrize("engine", ["torch", "fairseq"])
@pytest.mark.parametrize("penalty", PENALTIES)
def test_a_penalty_is_replayed_only_if_it_says_that_it_can_be(penalty, engine, monkeypatch):
    pytest.importorskip(engine)
    assert_replays_agree(monkeypatch, {}, None, penalty, engine, recorded=4 * (penalty != "distillation"))


@needs_gpu
def test_a_language_model_is_replayed(monkeypatch):
    assert_replays_agree(monkeypatch, {}, symbols=Symbols(None, SYMBOLS, False), recorded=3)


@needs_gpu
def test_nothing_is_recorded_while_the_temperature_falls_at_every_update():
    own = recipe()
    updater = TorchUpdater(
        own, JOINT, 1, "cuda", Controllers("full", "tok", "soft", 0.5, Gating(1.0, 1e-3)), 1
    )
    accelerate_updates(updater, own, Workspace("", "cuda", graphs=True))
    for _ in range(4):
        updater.step([sample()])
    assert not any(updater.objective.graphs.recordings.values())


@pytest.mark.parametrize(
    ("kind", "penalty"), [*((kind, "quadratic") for kind in NETWORKS), ("none", "language model")]
)
def test_the_pass_that_is_recorded_has_the_gradients_of_a_plain_one(kind, penalty):
    """On a CPU, where the recording runs at once and the replay does nothing."""
    changes, routing = NETWORKS[kind]
    updater = TorchUpdater(recipe(dropout=0.1, **changes), JOINT, 1, "cpu", routing, 1)
    updater.objective.regularizers.extend(PENALTIES[penalty](updater.network))
    for update in range(2):  # the first has a rate of 0
        updater.step(samples(update))
    found = []
    with mock.patch.multiple(torch.cuda, graph=mock.DEFAULT, CUDAGraph=mock.DEFAULT, graph_pool_handle=tuple):
        updater.objective.graphs = Graphs(updater.objective, updater.network)
        for _ in ("launched", "recorded"):
            torch.manual_seed(0)
            updater.optimizer.zero_grad()
            total, loss = updater.objective(updater.network, as_batch(samples(1)[0], 9))
            total.backward()
            found.append([total.detach(), loss, *(each.grad for each in updater.parameters)])
    assert all(updater.objective.graphs.recordings.values()) and total > loss
    torch.testing.assert_close(*found)


@pytest.mark.parametrize("kind", NETWORKS)
def test_a_common_shape_changes_no_loss(kind):
    changes, routing = NETWORKS[kind]
    updater = TorchUpdater(recipe(**changes), JOINT, 1, "cpu", routing, 1)
    for each in samples(0):
        padded = with_common_shape(batch := as_batch(each, 0))
        assert {padded.source.size(1), padded.target.size(1)} == {8, 10}
        plain, common = (updater.objective(updater.network.eval(), one)[0].item() for one in (batch, padded))
        assert common == pytest.approx(plain, rel=1e-5)


def test_a_common_shape_is_never_larger_than_the_longer_side():
    batch = as_batch(sample(0, (1, 1), (2, 1)), 0)
    assert with_common_shape(batch).source.shape == batch.target.shape == (2, 3)
    assert with_common_shape(replace(batch, source=None)).target.shape == (2, 3)


def test_known_gradients_are_scaled_added_up_and_safe_from_the_next_replay():
    weight, known = torch.zeros(2, requires_grad=True), torch.tensor([1.0, 2.0])
    for factor in (1, 10):
        (factor * KnownGradients.apply(torch.tensor(5.0), [known], weight)).backward()
        known += 1
    assert weight.grad.tolist() == [1 + 20, 2 + 30]
