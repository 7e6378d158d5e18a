"""What is asked of a cluster or of a workstation's GPUs. tests/optional has the trials with a real SLURM."""

from types import SimpleNamespace

import pytest

from goodlearner.config.loading import load_config
from goodlearner.descriptions.models import Model
from goodlearner.pipeline import gpus
from goodlearner.pipeline.cluster import Cluster
from goodlearner.pipeline.costs import Costs, assumed_cost
from goodlearner.pipeline.plan import Plan, Request
from goodlearner.pipeline.retries import Retries
from goodlearner.pipeline.sizes import shards
from goodlearner.workspace import Workspace

SETTINGS = {
    "account": "lab",
    "partition": "cpus",
    "gpu_partition": "cards",
    "gpu_model": "h100",
    "max_minutes": 600,
}
PLAN = Plan(
    load_config({"preset": "thesis", "name": "unused", "cluster": SETTINGS, "gpu": {"per_model": 2}}),
    lambda: Request(["all"], on_cluster=True),
)


def step(start):
    return next(each for folder, each in PLAN.steps.items() if folder.startswith(start))


def request(each, attempt=1):
    return Cluster(PLAN).request(SimpleNamespace(step=each.folder), attempt)


def test_only_training_decoding_and_neural_scoring_ask_for_a_gpu():
    requests = [(type(each).__name__, request(each)) for each in PLAN.steps.values()]
    assert {kind for kind, asked in requests if "gpu" in asked} == {
        "Model",
        "Evaluation",
        "Fisher",
        "BackTranslated",
        "Comet",
    }
    assert {
        (asked["slurm_account"], asked["slurm_partition"], asked.get("gpu_model")) for _, asked in requests
    } == {
        ("lab", "cpus", None),
        ("lab", "cards", "h100"),
    }
    assert {kind for kind, asked in requests if asked.get("gpu") == 2} == {"Model"}


def test_time_and_memory_follow_the_size_and_grow_up_to_the_limits():
    small, large = step("models/strings-copy"), step("models/czeng-target-10")
    first, second, late = (request(small, attempt) for attempt in (1, 2, 400))
    assert first["runtime"] < second["runtime"] < late["runtime"] == request(large)["runtime"] == 600
    assert first["mem_mb"] < second["mem_mb"] < late["mem_mb"] < request(large)["mem_mb"] <= 64_000


def test_czeng_is_sharded_and_queued_but_strings_are_neither():
    queued = Cluster(PLAN).large_steps
    for name, count in [("czeng", 64), ("strings-copy", 1)]:
        for kind in ("tokens", "ids"):
            each = step(f"data/{name}-{kind}")
            assert (shards(each), each.folder in queued) == (count, count > 1)


def test_a_job_is_retried_while_it_gets_further(tmp_path):
    retries, log = Retries(), tmp_path / "log.txt"
    (tmp_path / "checkpoints").mkdir()
    for update in range(10):
        (tmp_path / f"checkpoints/{update}.pt").touch()
        assert not retries.is_hopeless(log)
    assert [retries.is_hopeless(log) for _ in range(4)] == [False, False, False, True]


def test_costs_follow_finished_models_of_the_same_size(tmp_path):
    workspace, done, waiting = (
        Workspace(str(tmp_path)),
        step("models/strings-copy"),
        step("models/strings-push"),
    )
    workspace.folder(done).mkdir(parents=True)
    workspace.summary_path(done).write_text('{"updates": 12000, "seconds": 3000}')
    costs, other = Costs([done], workspace), step("models/czeng-target-10")
    assert isinstance(other, Model) and costs.of(other) == assumed_cost(other, "cpu")
    assert (costs.of(waiting).updates, costs.of(waiting).seconds) == (12_000, 3000)


@pytest.fixture
def claim(tmp_path, monkeypatch):
    monkeypatch.setenv("GOODLEARNER_CACHE", str(tmp_path))
    held = []

    def claim(wanted=1, share=1):
        held.append(gpus.try_claim(["0", "1"], wanted, share))
        return "".join(held[-1])

    yield claim
    gpus.release([lock for each in held for locks in each.values() for lock in locks])


def test_a_large_model_has_a_gpu_to_itself(claim):
    assert [claim(), claim(wanted=2), claim(share=2), claim(), claim(share=2), claim(share=2)] == [
        "0",
        "",
        "1",
        "",
        "1",
        "",
    ]


def test_small_models_spread_out_before_they_share(claim):
    assert [claim(share=2) for _ in range(5)] == ["0", "1", "0", "1", ""]
