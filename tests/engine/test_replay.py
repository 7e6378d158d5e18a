"""Replayed updates against plain ones: on a GPU if there is one, and else on a tape."""

import os
from dataclasses import replace
from unittest import mock

import pytest
import torch

from goodlearner.continual import Ewc
from goodlearner.core.descriptions.models import MethodSpec
from goodlearner.core.descriptions.routing import Controllers, Gating, HeadSubsets
from goodlearner.core.descriptions.workloads import ExecutionTrial, PenaltySpec, Workload
from goodlearner.core.errors import ExitStatus
from goodlearner.core.workspace import Workspace
from goodlearner.engine.speed import acceleration, choosing, cuda_graphs, trial
from goodlearner.engine.speed.choosing import fastest_mode
from goodlearner.engine.speed.cuda_graphs import CudaGraphStep, can_be_replayed
from goodlearner.engine.speed.shapes import common_shape, with_common_shape
from goodlearner.engine.speed.synthetic import made_up_sample, made_up_update, new_updater
from goodlearner.nn.kernels import aligned_linear
from goodlearner.nn.positions import Sinusoidal
from goodlearner.nn.regularizers import Regularizer
from goodlearner.nn.schemes import SCHEMES
from goodlearner.runtime.speeds import tried_seconds
from goodlearner.symbols import END, PAD
from networks import SYMBOLS, recipe, sample
from properties import given, st
from tape import stand_in_for_a_gpu

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
HERE = Workspace("", DEVICE, engine="torch", precision="fp32")
FAST = replace(HERE, graphs=True, compiles=True)
ANNEALING = Gating(1.0, 0.2)  # the temperature differs at each of the first updates


def workload(routing=None, penalties=(), source="shared", **changes):
    own = recipe(**{"dropout": 0.1, "layers": 1, "warmup": 10} | changes)
    return Workload(own, SYMBOLS, source, routing, penalties)


PLAIN = workload()
WORKLOADS = {name: workload(positions=name) for name in SCHEMES} | {
    "copying": workload(copying=True),
    "muon": workload(optimizer="muon", pre_norm=True),
    "sgd with ewc": workload(
        penalties=(PenaltySpec("ewc"),), optimizer="sgd", learning_rate=0.3, weight_decay=0.1
    ),
    "accumulated": workload(accumulate=3, clip_norm=0, weight_decay=0.5),
    "language model": workload(source="none"),
    "pretrained": workload(
        penalties=(PenaltySpec("lm", "encoder", 1), PenaltySpec("ewc", "decoder", 1)), source="own"
    ),
    "synapses": workload(regularizers=(MethodSpec.of("synaptic_intelligence", "", {}),)),
    "modular by token": workload(Controllers("full", "tok", "hard", 0.5, ANNEALING)),
    "modular by sentence": workload(Controllers("full", "seq", "soft", 0.5, ANNEALING)),
}


@pytest.fixture(autouse=True)
def gpu(monkeypatch, tmp_path):
    monkeypatch.setenv("GOODLEARNER_CACHE", str(tmp_path))
    monkeypatch.setattr(trial, "SECONDS", 1e-3)
    if DEVICE == "cpu":
        stand_in_for_a_gpu(monkeypatch)


def assert_replays_agree(own, workspace=HERE):
    plain, fast = new_updater(own, workspace), new_updater(own, workspace)
    replays = CudaGraphStep(fast, own.recipe)
    errors = [*trial.padding_errors(plain, own, DEVICE), *trial.update_errors(plain, fast, replays.step, own)]
    allowed = {"loss": 1e-5, "gradient": 1e-4, "step": 0.02}
    assert [each for each in errors if not each[1] < allowed[each[0]]] == []
    assert len(replays.recorder.graphs) == 2 * min(own.recipe.accumulate, 3)
    assert fast.updates == plain.updates == 7


@pytest.mark.parametrize("kind", WORKLOADS)
def test_a_replay_makes_the_plain_update(kind):
    assert_replays_agree(WORKLOADS[kind])


@pytest.mark.parametrize("kind", ["muon", "sgd with ewc", "modular by token"])
def test_also_that_of_fairseq(kind):
    pytest.importorskip("fairseq")
    assert_replays_agree(WORKLOADS[kind], replace(HERE, engine="fairseq"))


@pytest.mark.parametrize("optimizer", ["adam", "muon", "sgd"])
def test_a_step_on_the_device_is_the_plain_step(optimizer):
    """With gradients near ε, where fairseq's Adam differs from PyTorch's."""
    plain, fast = (new_updater(workload(optimizer=optimizer, weight_decay=0.1), HERE) for _ in range(2))
    for rate in (0.0, 0.01, 0.03, 0.02):
        for ours, equal_step in zip(plain.parameters, fast.parameters, strict=True):
            ours.grad = 1e-7 * torch.randn_like(ours)
            equal_step.grad = ours.grad.clone()
        for group in plain.optimizer.param_groups:
            group["lr"] = rate
        plain.optimizer.step()
        fast.optimizer.step_on_device(torch.tensor(rate, device=DEVICE))
    torch.testing.assert_close(fast.parameters, plain.parameters, atol=1e-5, rtol=0)


@pytest.mark.parametrize("order", ["replayed plain", "plain replayed"])
def test_either_way_resumes_the_other(order):
    own = workload(dropout=0)
    undisturbed, first, second = (new_updater(own, HERE) for _ in range(3))
    before, after = (
        acceleration.update_by(*each, own.recipe) for each in zip(order.split(), [first, second], strict=True)
    )
    expected = [undisturbed.step(made_up_update(own, 4 * number))[0] for number in range(8)]
    found = [before(made_up_update(own, 4 * number))[0] for number in range(4)]
    second.network.load_state_dict(first.network.state_dict())
    second.load_state_dict(first.state_dict())
    found += [after(made_up_update(own, 4 * number))[0] for number in range(4, 8)]
    torch.testing.assert_close(found, expected, rtol=1e-4, atol=0)
    assert second.optimizer.param_groups[0]["steps"] == 8


@pytest.mark.parametrize("kind", ["sinusoidal", "muon", "sgd with ewc", "modular by token"])
def test_a_whole_update_reads_no_value_from_the_device(kind, monkeypatch):
    """The meta device holds no values, so any wait for one is an error."""
    own = WORKLOADS[kind]
    updater = new_updater(own, replace(HERE, device="meta"))
    monkeypatch.setattr(cuda_graphs, "CudaGraphRecorder", lambda: mock.Mock(run=lambda key, work: work()))
    monkeypatch.setattr(torch, "_fused_adam_", mock.Mock())  # which is not built for that device
    assert CudaGraphStep(updater, own.recipe).step(made_up_update(own, 0))[0].is_meta


@pytest.mark.parametrize(("kind", "parts"), [("sinusoidal", 3), ("sgd with ewc", 4), ("modular by token", 6)])
def test_one_compilation_without_a_break_serves_all_shapes(kind, parts, monkeypatch):
    """The parts are a layer of each stack, the loss and any penalty. Modular layers share nothing."""
    own = replace(WORKLOADS[kind], recipe=replace(WORKLOADS[kind].recipe, batch_tokens=130, layers=2))
    graphs, compile = [], torch.compile

    def counted(graph, inputs):
        graphs.append(graph)
        return graph

    torch.compiler.reset()
    monkeypatch.setattr(
        torch,
        "compile",
        lambda each, dynamic, options: compile(each, dynamic=dynamic, fullgraph=True, backend=counted),
    )
    monkeypatch.setattr(cuda_graphs, "CudaGraphRecorder", lambda: mock.Mock(run=lambda key, work: work()))
    plain, fast = new_updater(own, HERE), new_updater(own, HERE)
    errors = trial.update_errors(plain, fast, acceleration.update_by("compiled", fast, own.recipe), own)
    assert max(error for _, error in errors) < 0.02 and len(graphs) == parts


@pytest.mark.skipif(DEVICE == "cpu", reason="it needs a GPU")
@pytest.mark.parametrize("mode", ["replayed", "compiled"])
@pytest.mark.parametrize("kind", ["sinusoidal", "sgd with ewc", "modular by token"])
def test_each_way_passes_its_trial_in_bf16(kind, mode):
    outcome = choosing.in_own_process(ExecutionTrial(WORKLOADS[kind], mode), replace(HERE, precision="bf16"))
    assert set(outcome.get("seconds", ())) == {"plain", mode}, outcome


@pytest.mark.parametrize(
    "own",
    [workload(HeadSubsets(1, "both", 1)), workload(regularizers=(MethodSpec.of("distillation", "", {}),))],
)
def test_what_needs_the_host_is_updated_in_the_plain_way(own):
    plain, fast = new_updater(own, HERE), new_updater(own, HERE)
    replays, samples = CudaGraphStep(fast, own.recipe), made_up_update(own, 0)
    assert not can_be_replayed(fast, samples[0])
    torch.testing.assert_close(*([step(samples)[0] for _ in range(3)] for step in (plain.step, replays.step)))
    assert not replays.recorder.graphs


class DrawsOnTheHost(Sinusoidal):
    calls = 0

    def embedded(self, states, positions):
        self.calls += self.training
        return super().embedded(states, positions + self.calls)


class CountsRows(Regularizer):
    def graph_key(self, network, batch):
        return True

    def penalty(self, network, batch):
        return network.decoder.embed_tokens(batch.target).square().mean()


def test_a_trial_refuses_what_a_replay_would_get_wrong(monkeypatch):
    assert set(trial.tried(ExecutionTrial(PLAIN, "replayed"), HERE)["seconds"]) == {"plain", "replayed"}
    monkeypatch.setitem(SCHEMES, "host", DrawsOnTheHost)
    assert "differs" in trial.tried(ExecutionTrial(workload(positions="host"), "replayed"), HERE)["fault"]
    monkeypatch.setattr("goodlearner.engine.speed.synthetic.made_up_penalty", lambda *given: CountsRows())
    assert "differs" in trial.tried(ExecutionTrial(WORKLOADS["sgd with ewc"], "replayed"), HERE)["fault"]


@pytest.fixture
def trials(monkeypatch):
    """Each way's outcome, and the ways that were tried."""
    outcomes = {
        mode: {"seconds": {"plain": 0.03, mode: own}}
        for mode, own in [("replayed", 0.01), ("compiled", 0.005)]
    }
    tried = []
    monkeypatch.setattr(
        choosing, "in_own_process", lambda each, _: tried.append(each.mode) or outcomes[each.mode]
    )
    return outcomes, tried


def test_a_way_is_tried_once_and_only_a_long_training_is_compiled(trials):
    assert [fastest_mode(PLAIN, updates, FAST) for updates in (100, 100, 10**6, 10**6)] == 2 * [
        "replayed"
    ] + 2 * ["compiled"]
    assert trials[1] == ["replayed", "compiled"] and tried_seconds(PLAIN) == 0.005
    assert fastest_mode(PLAIN, 10**6, replace(FAST, compiles=False)) == "replayed"
    assert fastest_mode(PLAIN, 10**6, HERE) == "plain" and tried_seconds(WORKLOADS["muon"]) is None


def test_a_way_that_disagrees_or_is_slower_is_not_taken(trials, capsys):
    trials[0]["compiled"] = {"fault": "its loss differs"}
    assert fastest_mode(PLAIN, 10**6, FAST) == "replayed" and "its loss differs" in capsys.readouterr().err
    trials[0]["replayed"]["seconds"]["replayed"] = 0.04
    assert fastest_mode(WORKLOADS["muon"], 100, FAST) == "plain"


def test_a_failure_is_forgotten_once_the_environment_is_repaired(trials, monkeypatch, tmp_path):
    (packages := tmp_path / "site-packages").mkdir()
    monkeypatch.setattr("site.getsitepackages", lambda: [packages])
    sound, trials[0]["replayed"] = trials[0]["replayed"], {"fault": "a library is missing"}
    assert fastest_mode(PLAIN, 100, FAST) == "plain"
    trials[0]["replayed"] = sound
    assert fastest_mode(PLAIN, 100, FAST) == "plain"
    os.utime(packages, (0, 0))
    assert fastest_mode(PLAIN, 100, FAST) == "replayed"


def test_a_card_that_takes_one_process_has_its_trial_in_that_process(monkeypatch):
    monkeypatch.setattr(
        "subprocess.run", lambda *given, **options: mock.Mock(returncode=ExitStatus.DEVICE_BUSY)
    )
    assert set(choosing.in_own_process(ExecutionTrial(PLAIN, "replayed"), HERE)["seconds"]) == {
        "plain",
        "replayed",
    }


def test_a_trial_compares_lengths_that_are_a_multiple_of_8_and_those_that_are_not():
    padded = (with_common_shape(made_up_sample(PLAIN, shape), 100) for shape in trial.COMPARED_SHAPES)
    assert {each["target"].size(1) % 8 == 0 for each in padded} == {False, True}


def test_fisher_values_are_on_the_device_before_the_first_penalty():
    network = torch.nn.Linear(2, 2, device="meta")
    assert all(each.is_meta for each in Ewc(network, {"weight": torch.ones(2, 2)}).buffers())


@pytest.mark.skipif(DEVICE == "cuda", reason="there it succeeds")
def test_a_trial_that_crashes_leaves_the_plain_way(capsys):
    assert fastest_mode(PLAIN, 10**6, FAST) == "plain" and "its trial failed" in capsys.readouterr().err


def test_batches_of_up_to_256_tokens_a_sentence_take_27_shapes():
    shapes = {common_shape(rows, length, 4096) for length in range(2, 257) for rows in (1, 4096 // length)}
    assert len(shapes) == 27 and max(rows * length for rows, length in shapes) < 1.25 * 4096
    assert common_shape(192, 21, 4096) == common_shape(8, 24, 4096) == (195, 24)


@given(*2 * [st.lists(st.integers(0, 40), min_size=3, max_size=3)], st.integers(2, 200))
def test_padding_keeps_every_sentence_and_adds_no_target(source_lengths, target_lengths, batch_tokens):
    plain = sample(0, source_lengths, target_lengths)
    padded = with_common_shape(plain, batch_tokens)
    for name in ("source", "target"):
        assert padded[name][:3, : plain[name].size(1)].equal(plain[name])
    assert padded["source"].shape == padded["target"].shape and (padded["source"] == END).sum(1).eq(1).all()
    assert (padded["target"] != PAD).sum() == plain["tokens"]


def test_the_output_layer_is_multiplied_at_a_multiple_of_64():
    states, weight = torch.randn(5, 8), torch.randn(70, 8)
    logits = aligned_linear(states, weight)
    assert logits.stride(0) == 128
    torch.testing.assert_close(logits, states @ weight.T)


def test_a_made_up_batch_is_like_a_real_one():
    made = made_up_sample(replace(PLAIN, recipe=recipe(batch_tokens=400)), 1)
    assert (made["target"] == END).sum(1).eq(1).all() and 0.8 * 400 < made["tokens"] < 400
