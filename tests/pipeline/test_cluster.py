"""What is asked of a cluster or of a workstation's GPUs. tests/optional has the trials with a real SLURM."""

from types import SimpleNamespace

import pytest
from snakemake.iocontainers import Namedlist
from snakemake_executor_plugin_slurm.utils import set_gres_string
from snakemake_executor_plugin_slurm.validation import validate_slurm_extra

from goodlearner.config.loading import load_config
from goodlearner.descriptions.models import Evaluation, Fisher, Model
from goodlearner.environments import environment
from goodlearner.errors import UserError
from goodlearner.hub import fetched_mark
from goodlearner.pipeline import gpus
from goodlearner.pipeline.cluster import Cluster, gpu_request
from goodlearner.pipeline.costs import Costs, assumed_cost
from goodlearner.pipeline.launch import prepare
from goodlearner.pipeline.plan import Plan, Request
from goodlearner.pipeline.retries import Retries
from goodlearner.pipeline.sizes import shards
from goodlearner.pipeline.slurm import Preemptions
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
        "Probing",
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


def test_each_trainer_of_a_model_has_its_own_core():
    assert [
        PLAN.threads(step(start).folder) for start in ("models/czeng-target-10", "models/strings-copy")
    ] == [2, 1]


def test_a_gpu_type_that_the_plugin_refuses_reaches_slurm_another_way():
    job = SimpleNamespace(resources=Namedlist(fromdict=gpu_request(2, "v100-32")))
    validate_slurm_extra(job)
    assert (set_gres_string(job), job.resources.slurm_extra) == ("", "--gpus-per-node=v100-32:2")


def test_a_job_that_stays_preempted_has_ended():
    preemptions = Preemptions()
    assert preemptions.settled({"1": "PREEMPTED", "2": "PREEMPTED"}) == {"1": "PREEMPTED", "2": "PREEMPTED"}
    assert preemptions.settled({"1": "PREEMPTED", "2": "PENDING"}) == {"1": "CANCELLED", "2": "PENDING"}


def test_a_fetched_hub_model_is_loaded_offline_but_fetching_stays_online(tmp_path, monkeypatch):
    monkeypatch.setenv("GOODLEARNER_CACHE", str(tmp_path))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    comet = next(each for each in PLAN.steps.values() if each.environment == "comet")
    workspace = Workspace("results", scheduled=True, environments={"comet": str(tmp_path)})
    assert "HF_HUB_OFFLINE" not in prepare(comet, workspace)[1]
    fetched_mark(comet).touch()
    assert prepare(comet, workspace)[1]["HF_HUB_OFFLINE"] == "1"
    assert "HF_HUB_OFFLINE" not in prepare(comet, workspace, fetches=True)[1]


def test_arm_is_not_told_to_check_its_network(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    with pytest.raises(UserError, match=r"no fairseq for this processor \(aarch64\)"):
        environment("fairseq-cpu")


def test_a_models_tests_follow_it_in_its_own_job():
    tests = [each for each in PLAN.pending if isinstance(each, Evaluation | Fisher)]
    assert tests and all(PLAN.leaders[each.folder] == each.model.folder for each in tests)
    awaited = PLAN.inputs(tests[-1].model.folder)
    assert all(PLAN.summaries([text.ids])[0] in awaited for _, text in tests[-1].tests)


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
