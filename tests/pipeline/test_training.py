"""Real training jobs, through fairseq."""

import shutil
import subprocess
import time
from dataclasses import replace

import pytest

from goodlearner.core.descriptions.data import Bin, DatasetView
from goodlearner.core.descriptions.models import EwcSpec, Fisher, InitFrom
from goodlearner.core.descriptions.routing import Controllers, Gating, HeadSubsets
from goodlearner.core.workspace import Workspace
from goodlearner.metrics.scored_text import Scored
from goodlearner.studies.loading import load_config
from goodlearner.studies.string_tasks import (
    SplitSizes,
    exact_matches,
    model_of,
    string_corpus,
    under_one_vocabulary,
)
from making import job_command, make, pairs_in

RECIPE = replace(
    load_config({}).sections["strings"].recipe, updates=800, validate_every=100, checkpoint="best"
)
SIZES, LENGTHS = SplitSizes(train=1500, valid=50, test=200), Bin(5, 10)
IDS = under_one_vocabulary(
    {ab: string_corpus(ab, "copy", SIZES, LENGTHS, [LENGTHS], ab) for ab in ("ab", "cd")}
)
COPIER = model_of([IDS["ab"]], RECIPE, 1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("results")


@pytest.mark.learning
def test_a_model_learns_to_copy_unseen_strings(folder):
    scored = Scored.of(make(exact_matches(COPIER, {"test": DatasetView.of(IDS["ab"], "test")}, 10), folder))
    assert scored.score("accuracy") >= 95
    assert (
        sum(
            source.endswith("| " + output)
            for source, output in zip(scored["source"], scored["output"], strict=True)
        )
        >= 190
    )


def without_times(summary):
    return (
        [point | {"seconds": 0, "processor_seconds": 0} for point in summary["curve"]],
        summary["checkpoints"],
        summary.get("subsets"),
    )


SHORT = replace(
    RECIPE, updates=100, warmup=10, validate_every=25, dropout=0.1, accumulate=2, batch_tokens=256
)
EWC = EwcSpec(Fisher(COPIER, COPIER.valid), 10.0)
INTERRUPTED = {
    "fine-tuning": model_of([IDS["cd"]], SHORT, 1, InitFrom(COPIER, continues=True, ewc=EWC)),
    "annealing": replace(
        COPIER, recipe=SHORT, routing=Controllers("full", "seq", "soft", 0.5, Gating(1.0, 1e-3))
    ),
    "bf16": replace(
        COPIER, recipe=replace(SHORT, width=16, ffn_width=16, optimizer="muon"), precision="bf16"
    ),
    "em": replace(COPIER, recipe=SHORT, routing=HeadSubsets(1, "both", 3)),
}


@pytest.mark.parametrize("kind", INTERRUPTED)
def test_training_resumes_exactly_after_a_kill_and_a_truncated_checkpoint(kind, folder):
    child = INTERRUPTED[kind]
    undisturbed = make(child, folder)
    assert undisturbed["updates"] == 100

    shutil.rmtree(folder / child.folder)
    command, checkpoints = (
        job_command(child, Workspace(str(folder), precision="fp32")),
        folder / child.folder / "checkpoints",
    )
    with subprocess.Popen(command) as job:
        while not (checkpoints / "50.pt").exists() and job.poll() is None:
            time.sleep(0.005)
        job.kill()
    newest = max(checkpoints.glob("[0-9]*.pt"), key=lambda path: int(path.stem))
    newest.write_bytes(newest.read_bytes()[:5000])

    resumed = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (
        f"resuming after update {int(newest.stem) - 25}" in resumed.stdout and "is damaged" in resumed.stderr
    )
    assert without_times(make(child, folder)) == without_times(undisturbed)


def test_early_stopping_keeps_the_best_and_the_last_and_counts_long_pairs(folder):
    recipe = replace(
        RECIPE, updates=None, patience=2, validate_every=1, learning_rate=1e-9, max_length=13, keep_best=2
    )
    summary = make(model := model_of([IDS["ab"]], recipe, 1), folder)
    assert summary["checkpoints"] == {"best": [3, 2], "last": 3}, "a tie is no progress, but keeps the latest"
    assert sorted(path.name for path in (folder / model.folder / "checkpoints").iterdir()) == ["2.pt", "3.pt"]
    best, other = ((folder / model.folder / f"checkpoints/{update}.pt").stat().st_size for update in (3, 2))
    assert other < best / 2, "only the chosen checkpoint keeps the optimiser's state"
    # A label, ten letters and the end token are 14 symbols.
    lines = [output for _, output in pairs_in(IDS["ab"].corpus, folder)]
    assert summary["pairs"]["too_long"] == sum(len(line.split()) == 10 for line in lines) > 0


def test_two_processes_make_the_updates_of_one(folder):
    """Some of these batches have a single sentence, and so nothing for the second process."""
    recipe = replace(SHORT, updates=20, validate_every=10, dropout=0, batch_tokens=27, learning_rate=1e-3)
    model = model_of([IDS["cd"]], recipe, 1, InitFrom(COPIER, ewc=EWC))
    alone = make(model, folder)
    shutil.rmtree(folder / model.folder)
    subprocess.run(job_command(model, Workspace(str(folder), gpus=2, precision="fp32")), check=True)
    together = make(model, folder)
    assert (together["processes"], together["target_tokens"]) == (2, alone["target_tokens"])
    for ours, expected in zip(without_times(together)[0], without_times(alone)[0], strict=True):
        assert ours == pytest.approx(expected, rel=1e-3)


def test_divergence_is_an_error(folder):
    model = replace(COPIER, recipe=replace(SHORT, learning_rate=1e30, warmup=1, updates=5))
    make(IDS["ab"], folder)
    answer = subprocess.run(job_command(model, Workspace(str(folder))), capture_output=True, text=True)
    assert "Error: training diverged" in answer.stderr and not list((folder / model.folder).rglob("*.pt"))
