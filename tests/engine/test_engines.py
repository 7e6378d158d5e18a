"""Whole trainings. They use a GPU if there is one, and need only PyTorch, NumPy and sacrebleu."""

import importlib.util
import os
import random
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from goodlearner.core.descriptions.corpora import Cleaned, Encoded, Subwords
from goodlearner.core.descriptions.data import DatasetView
from goodlearner.core.descriptions.models import (
    Decoding,
    Evaluation,
    EwcSpec,
    Fisher,
    FreezingSpec,
    InitFrom,
    MethodSpec,
    Model,
    ReplaySpec,
)
from goodlearner.core.descriptions.routing import Controllers, Gating, HeadSubsets
from goodlearner.core.descriptions.steps import lineage
from goodlearner.core.descriptions.workloads import Checkup, ExecutionTrial, Workload
from goodlearner.core.errors import UserError
from goodlearner.core.files import write_json
from goodlearner.core.locations import JOB
from goodlearner.core.workspace import Workspace
from goodlearner.data.texts import write_text
from goodlearner.engine.speed import checkup, choosing
from goodlearner.engine.training import train
from goodlearner.engine.training.process_group import ProcessGroup
from goodlearner.engine.training.sampler import weighted_rows
from goodlearner.engine.training.train import Training
from goodlearner.engine.updaters import TorchUpdater
from goodlearner.job import perform
from goodlearner.metrics.scored_text import Scored
from goodlearner.runtime.fallback import with_fallback
from networks import recipe
from properties import given, st
from tape import stand_in_for_a_gpu

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
CORPUS = Cleaned("letters", ("in", "out"), ())
IDS = Encoded.alone(CORPUS, Subwords("words"))
TRAIN, VALID = (DatasetView.of(IDS, split) for split in ("train", "valid"))
ADAM = recipe(
    layers=1, dropout=0.1, updates=24, validate_every=8, accumulate=2, batch_tokens=90, select_by="loss"
)
MUON = replace(ADAM, optimizer="muon", schedule="linear")
PLAIN = Model((TRAIN,), (VALID,), ADAM, 1)
MODELS = {
    "adam": PLAIN,
    "sgd": replace(PLAIN, recipe=replace(ADAM, optimizer="sgd", learning_rate=0.3)),
    "muon": replace(PLAIN, recipe=MUON),
    "ewc": replace(
        PLAIN,
        parents=(InitFrom(PLAIN, continues=True, ewc=EwcSpec(Fisher(PLAIN, (VALID,)), 9.0)),),
    ),
    "modular muon": replace(
        PLAIN, recipe=MUON, routing=Controllers("full", "tok", "soft", 0.5, Gating(1.0, 0.01))
    ),
    "em": replace(PLAIN, routing=HeadSubsets(1, "both", 2)),
}


def using(kind, name, **options):
    return replace(ADAM, **{kind: (MethodSpec.of(name, "", options),)})


WATCHED = replace(PLAIN, recipe=using("regularizers", "synaptic_intelligence", strength=0.0))
REMEDIES = {
    "anchored": replace(PLAIN, recipe=replace(MUON, positions="anchored")),
    "copying": replace(PLAIN, recipe=replace(ADAM, copying=True)),
    "joined and cut": replace(PLAIN, recipe=using("transforms", "joined_and_cut")),
    "replay": replace(PLAIN, parents=(InitFrom(WATCHED, replay=ReplaySpec((TRAIN,), 0.1)),)),
    "modules": replace(
        PLAIN, parents=(InitFrom(WATCHED, freezing=FreezingSpec((Fisher(WATCHED, (VALID,)),), 0.5)),)
    ),
} | {
    name: replace(PLAIN, recipe=using("regularizers", name, strength=5.0), parents=(InitFrom(WATCHED),))
    for name in ("l2", "synaptic_intelligence", "distillation")
}


@pytest.fixture
def workspace(tmp_path):
    workspace, generator = (
        Workspace(str(tmp_path), DEVICE, engine="torch", precision="fp32"),
        random.Random(0),
    )
    (folder := workspace.folder(CORPUS)).mkdir(parents=True)
    sizes = {"train": 400, "valid": 20}
    for split, size in sizes.items():
        lines = [" ".join(generator.choices("abcdef", k=generator.randint(1, 7))) for _ in range(size)]
        for language in CORPUS.languages:
            write_text(folder, f"{split}.{language}", lines)
    write_json(
        workspace.summary_path(CORPUS),
        {"files": {}} | {split: {"kept": size} for split, size in sizes.items()},
    )
    return workspace


def made(step, workspace):
    for member in lineage([step]).values():
        perform(member, workspace)
    return workspace.summary(step)


def losses(summary):
    return [point[key] for point in summary["curve"] for key in ("training_loss", "loss")]


def half_done(model, workspace):
    shutil.rmtree(workspace.folder(model))
    workspace.folder(model).mkdir()
    training = Training(model, workspace, ProcessGroup())
    training.last_update = 8
    training.run()


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize(
    "engines", [("torch", "torch"), ("torch", "fairseq"), ("fairseq", "torch")], ids="-".join
)
def test_either_engine_resumes_the_other_and_ends_with_the_same_losses(kind, engines, workspace, capsys):
    if "fairseq" in engines:
        pytest.importorskip("fairseq")
    model, (first, second) = MODELS[kind], (replace(workspace, engine=engine) for engine in engines)
    undisturbed = made(model, first)
    half_done(model, first)
    resumed = made(model, second)
    assert "resuming after update 8" in capsys.readouterr().out and resumed["engine"] == engines[1]
    assert losses(resumed) == pytest.approx(losses(undisturbed), rel=1e-3 if DEVICE == "cuda" else 1e-5)
    assert resumed["target_tokens"] == undisturbed["target_tokens"]


@pytest.mark.parametrize("kind", REMEDIES)
def test_a_remedy_changes_training_and_resumes_on_the_other_engine(kind, workspace):
    model, other = REMEDIES[kind], "fairseq" if importlib.util.find_spec("fairseq") else "torch"
    undisturbed = made(model, workspace)
    half_done(model, workspace)
    resumed = made(model, replace(workspace, engine=other))
    assert losses(resumed) == pytest.approx(losses(undisturbed), rel=1e-3 if DEVICE == "cuda" else 1e-5)
    plain = replace(PLAIN, parents=tuple(InitFrom(each.model) for each in model.parents))
    assert losses(made(plain, workspace)) != pytest.approx(losses(undisturbed), rel=1e-3)


def test_a_penalty_that_sgd_overshoots_is_given_up_and_has_no_score(workspace):
    """After the parent's 24 updates the rate is 0.3 · √(3/24). The top F is 1, and the limit 18.9."""

    def tested(strength, clip_norm=0):
        ewc = EwcSpec(Fisher(MODELS["sgd"], (VALID,)), strength, "max")
        parent = InitFrom(MODELS["sgd"], continues=True, ewc=ewc)
        model = replace(PLAIN, recipe=replace(parent.model.recipe, clip_norm=clip_norm), parents=(parent,))
        return made(Evaluation(model, (("test", VALID),), Decoding(1), ("accuracy",)), workspace), model

    (stable, _), (unstable, model) = tested(18.0), tested(20.0)
    assert len(Scored.of(stable)) == 20 and workspace.summary(model)["updates"] == 1
    assert re.search(r"λ = 20 is unstable.* is 2\.12.* under 18\.9", unstable["unstable"])
    assert not unstable["checkpoints"]["chosen"]
    with pytest.raises(UserError, match="was given up"):
        made(Fisher(model, (VALID,)), workspace)
    (clipped, model), (stalled, _) = tested(20.0, clip_norm=1), tested(5000.0, clip_norm=1)
    assert (
        "only through clipping" in workspace.summary(model)["warnings"][0] and len(Scored.of(clipped)) == 20
    )
    assert "must stay under 500" in stalled["unstable"]


def test_watching_a_parent_for_synaptic_intelligence_changes_nothing(workspace):
    assert losses(made(WATCHED, workspace)) == pytest.approx(losses(made(PLAIN, workspace)), rel=1e-5)


@pytest.mark.learning
def test_anchored_positions_copy_strings_five_times_as_long_as_any_in_training(workspace):
    long = [" ".join(random.Random(seed).choices("abcdef", k=35)) for seed in range(20)]
    for language in CORPUS.languages:
        write_text(workspace.folder(CORPUS), f"valid.{language}", long)
    own = replace(MUON, width=32, heads=4, positions="anchored", dropout=0, accumulate=1, batch_tokens=200)
    model = replace(PLAIN, recipe=replace(own, updates=200, validate_every=200))
    scored = made(Evaluation(model, (("valid", VALID),), Decoding(1), ("accuracy",)), workspace)
    assert scored["checkpoints"]["chosen"]["valid"]["scores"]["accuracy"] >= 90


@pytest.mark.learning
def test_muon_learns_to_copy(workspace):
    model = replace(
        PLAIN, recipe=replace(MUON, width=32, dropout=0, accumulate=1, updates=300, validate_every=300)
    )
    scored = made(
        Evaluation(model, (("valid", VALID),), Decoding(1), ("accuracy",)),
        replace(workspace, precision="bf16"),
    )
    assert scored["checkpoints"]["chosen"]["valid"]["scores"]["accuracy"] >= 90


def test_two_processes_make_the_updates_of_one_without_fairseq(workspace, tmp_path):
    """Some batches have one sentence, and so nothing for the second process."""
    workspace = replace(workspace, device="cuda" if torch.cuda.device_count() > 1 else "cpu")
    model = replace(PLAIN, recipe=replace(MUON, dropout=0, batch_tokens=15, updates=8))
    alone = made(model, workspace)
    shutil.rmtree(workspace.folder(model))
    command = [
        sys.executable,
        "-I",
        "-X",
        "importtime",
        JOB,
        replace(workspace, gpus=2).job(model),
        "--inside",
    ]
    imports = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    together = workspace.summary(model)
    assert (together["processes"], together["target_tokens"]) == (2, alone["target_tokens"])
    assert losses(together) == pytest.approx(losses(alone), rel=1e-3) and "fairseq" not in imports


@given(st.lists(st.integers(1, 12), min_size=1, max_size=200), st.integers(12, 150), st.booleans())
def test_batches_are_those_of_fairseq(sizes, max_tokens, in_order):
    pytest.importorskip("fairseq")
    from goodlearner.engine.fairseq.trainer import FairseqUpdater

    given = np.arange(len(sizes)), np.array(sorted(sizes) if in_order else sizes), max_tokens
    ours, theirs = (
        [batch.tolist() for batch in each.batches(*given)] for each in (TorchUpdater, FairseqUpdater)
    )
    assert ours == theirs


def test_a_texts_weight_is_how_often_an_epoch_has_its_lines():
    assert weighted_rows(np.array([0, 2, 6, 8]), [2, 0.5, 1]).tolist() == [0, 0, 1, 1, 2, 4, 6, 7]


@pytest.mark.parametrize("kind", ["adam", "ewc"])
def test_a_whole_training_in_the_replayed_way_says_so_and_has_the_same_losses(kind, workspace, monkeypatch):
    model = replace(MODELS[kind], recipe=replace(ADAM, dropout=0))
    plain = made(model, workspace)
    shutil.rmtree(workspace.folder(model))
    monkeypatch.setattr(train, "fastest_mode", lambda *given: "replayed")
    if DEVICE == "cpu":
        stand_in_for_a_gpu(monkeypatch)
    replayed = made(model, replace(workspace, graphs=True))
    assert (plain["way"], replayed["way"]) == ("plain", "replayed")
    assert losses(replayed) == pytest.approx(losses(plain), rel=1e-3)


@pytest.mark.skipif(DEVICE == "cuda", reason="only a CPU is sure to fail at recording a graph")
def test_a_fast_path_that_fails_after_its_trial_gives_way_to_the_plain_one(workspace, monkeypatch, capfd):
    """The whole job runs, from a trial's remembered success and a checkpoint."""
    monkeypatch.setenv("GOODLEARNER_CACHE", f"{workspace.results}/cache")
    model = replace(PLAIN, recipe=replace(ADAM, updates=120, validate_every=8, accumulate=1))
    undisturbed = made(model, workspace)
    half_done(model, workspace)
    path = choosing.record_path(ExecutionTrial(Workload.of(model), "replayed"), workspace)
    path.parent.mkdir()
    write_json(path, {"seconds": {"plain": 2, "replayed": 1}})
    command = [sys.executable, "-I", JOB, replace(workspace, graphs=True).job(model)]
    assert with_fallback(lambda: subprocess.call([*command, "--inside"]), workspace.folder(model)) == 0
    resumed, printed = workspace.summary(model), capfd.readouterr()
    assert "goes on in the plain way" in printed.err and printed.out.count("resuming after update 8") == 2
    assert resumed["way"] == "plain" and losses(resumed)[-1] == pytest.approx(
        losses(undisturbed)[-1], rel=1e-4
    )


def test_a_dead_helper_ends_the_others_at_once():
    code = (
        "import subprocess, time; from goodlearner.engine.training import process_group as team\n"
        "helpers = [subprocess.Popen(each) for each in (['sleep', '99'], ['sh', '-c', 'kill -9 $$'])]\n"
        "with team.watching(lambda: team.failed_helper(helpers), helpers): time.sleep(99)"
    )
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    answer = subprocess.run(
        [sys.executable, "-c", code], env=variables, capture_output=True, text=True, timeout=60
    )
    assert answer.returncode and "GPU 2 was ended by signal 9" in answer.stderr


def test_the_checkup_finds_a_sound_machine_sound_and_notices_a_wrong_kernel(workspace, monkeypatch):
    others = [(kind, Workload.of(model)) for kind, model in MODELS.items()]
    others.append(("wild", Workload(replace(ADAM, optimizer="sgd", learning_rate=1e30, clip_norm=0), 50)))
    found = dict(checkup.findings(Checkup(Workload(MUON, 50), 0.01, tuple(others)), workspace))
    assert [kind for kind, fault in found["faults"].items() if fault] == ["wild"]
    assert (
        all(error <= tolerance for error, tolerance in found["errors"].values())
        and found["large"]["seconds"] > 0
    )
    monkeypatch.setattr(checkup, "fused_attention", lambda *given: checkup.attend(*given[:3], None))
    assert checkup.attention_error(workspace) > checkup.TOLERANCES["attention"]


def test_tensorboard_reads_the_curve_once_although_the_training_was_resumed(workspace):
    workspace = replace(workspace, setting="../dropout 0.1")
    made(PLAIN, workspace)
    half_done(PLAIN, workspace)
    curve = made(PLAIN, workspace)["curve"]
    (folder,) = Path(workspace.results, "curves").iterdir()
    assert folder.name == f"letters · .. dropout 0.1 · seed 1 · {PLAIN.digest}"
    events = EventAccumulator(str(folder)).Reload()
    shown = {each.step: each.value for each in events.Scalars("validation/loss")}
    assert shown == pytest.approx({point["update"]: point["loss"] for point in curve})
    assert len(events.Scalars("validation/loss")) == 3 and events.Scalars("training/loss")[-1].step == 24
