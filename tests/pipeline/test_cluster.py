"""What is asked of a cluster. tests/optional has the trials with a real SLURM."""

import os
import re
from types import SimpleNamespace

import pytest
import yaml
from snakemake.iocontainers import Namedlist
from snakemake_executor_plugin_slurm.utils import set_gres_string
from snakemake_executor_plugin_slurm.validation import validate_slurm_extra

from goodlearner.config.corpora import manifest
from goodlearner.core.descriptions.models import Evaluation, Fisher, Model
from goodlearner.core.errors import UserError
from goodlearner.core.locations import ROOT
from goodlearner.core.workspace import Workspace
from goodlearner.environments import environment, specified
from goodlearner.pipeline.planning.costs import Costs, assumed_cost
from goodlearner.pipeline.planning.plan import Plan, Request
from goodlearner.pipeline.planning.sizes import shards
from goodlearner.pipeline.running.cluster import MODEL_SLOTS, ClusterResources, gpu_request
from goodlearner.pipeline.running.graph import Graph
from goodlearner.pipeline.running.retries import Retries, exit_status_of
from goodlearner.pipeline.running.slurm import JobStates
from goodlearner.pipeline.running.submissions import Refusals
from goodlearner.pipeline.targets import all_steps, configured_targets
from goodlearner.runtime.hub import fetched_mark
from goodlearner.runtime.launch import prepare
from goodlearner.studies.loading import load_config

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
CLUSTER = ClusterResources(Graph(PLAN), lambda name, wildcards, **job: None)


def step(start):
    return next(each for folder, each in PLAN.steps.items() if folder.startswith(start))


def request(each, attempt=1):
    return CLUSTER.request(SimpleNamespace(step=each.folder), attempt)


def test_only_training_decoding_and_neural_scoring_ask_for_a_gpu():
    requests = [(type(each).__name__, request(each)) for each in PLAN.every_step.values()]
    assert {kind for kind, asked in requests if "gres" in asked} == {
        "Model",
        "Evaluation",
        "Fisher",
        "BackTranslated",
        "Comet",
        "Probing",
    }
    assert {
        (asked["slurm_account"], asked["slurm_partition"], asked.get("gres", "")[:8]) for _, asked in requests
    } == {
        ("lab", "cpus", ""),
        ("lab", "cards", "gpu:h100"),
    }
    assert {kind for kind, asked in requests if asked.get("gres") == "gpu:h100:2"} == {
        "Model",
        "Evaluation",
        "Fisher",
    }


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


def states_told(*answers, seconds=100):
    """What the plug-in hears of job 1, as SLURM gives these answers so many seconds apart."""
    clock = iter(range(0, 10**6, seconds))
    states = JobStates(lambda: next(clock))
    return [states.settled(["1"], {"1": each} if isinstance(each, str) else each)["1"] for each in answers]


@pytest.mark.parametrize(
    ("answers", "told"),
    [
        (["PREEMPTED", "PREEMPTED"], "RUNNING CANCELLED"),
        (["PREEMPTED", "PENDING", "PREEMPTED"], "RUNNING PENDING RUNNING"),
        (["PREEMPTED", {}, {}, {}], "RUNNING RUNNING RUNNING CANCELLED"),
        ([{}, {}, "RUNNING", {}, "COMPLETED"], "RUNNING RUNNING RUNNING RUNNING COMPLETED"),
        (["CANCELLED by 1000", "CANCELLED+"], "CANCELLED CANCELLED"),
        (["REVOKED", "UNKNOWN", "LAUNCH_FAILED"], "FAILED FAILED FAILED"),
        ([None, None, None, "COMPLETED"], "RUNNING RUNNING RUNNING COMPLETED"),
    ],
)
def test_every_job_that_has_ended_is_reported_and_no_other(answers, told):
    assert states_told(*answers) == told.split()


def test_a_scheduler_that_stays_silent_ends_the_wait():
    assert states_told(None, None, None, seconds=2000) == ["RUNNING", "RUNNING", "CANCELLED"]


def test_the_users_default_resources_stay_beside_ours():
    defaults = {"constraint": "ib|opa", "slurm_extra": "--nice=5", "slurm_account": "mine", "mem_mb": 1}
    settings = {"gpu_model": "v100-32", "gpu_constraint": "volta"}
    plan = Plan(
        load_config({"preset": "smoke", "name": "unused", "cluster": settings}),
        lambda: Request(["all"], on_cluster=True),
    )
    resources = ClusterResources(Graph(plan), lambda name, wildcards, **job: defaults.get(name)).resources

    def asked(kind):
        job = Namedlist(fromdict={"step": next(folder for folder in plan.steps if folder.startswith(kind))})
        return {name: resources[name](job, [], 1, 1, "rule") for name in defaults}

    assert asked("data/") | {"mem_mb": 1} == defaults and asked("data/")["mem_mb"] > 1
    assert asked("models/")["constraint"] == "(ib|opa)&volta"
    assert asked("models/")["slurm_extra"] == "--nice=5 --gpus-per-node=v100-32:1"


def group_of(each):
    return CLUSTER.group(SimpleNamespace(step=each.folder))


def test_small_models_share_a_job_and_its_gpu_but_never_with_a_parent():
    profile = yaml.safe_load((ROOT / "profiles/slurm/config.yaml").read_text())
    small = [each for each in PLAN.pending if isinstance(each, Model) and each.recipe.width == 128]
    joined = [each for each in small if profile["group-components"].get(group_of(each)) == MODEL_SLOTS]
    assert len(joined) > 0.9 * len(small) and profile["resources"] == {"model_slots": MODEL_SLOTS}
    assert {(request(each)["model_slots"], request(each)["gres"]) for each in small} == {(1, "gpu:h100:1")}
    assert all(group_of(each) != group_of(parent.model) for each in small for parent in each.parents)


def test_an_environment_for_another_driver_has_another_folder(monkeypatch):
    before = [specified(name)[1] for name in ("torch-cuda", "torch-cpu", "fairseq-cuda")]
    monkeypatch.setenv("CONDA_OVERRIDE_CUDA", "13.0")
    after = [specified(name)[1] for name in ("torch-cuda", "torch-cpu", "fairseq-cuda")]
    assert after[0] != before[0] and after[1:] == before[1:]


def test_every_download_has_a_checksum_or_a_fixed_version():
    for name, entry in manifest()["downloads"].items():
        if "url" in entry or "pip" in entry:
            assert entry.keys() & {"checksum", "text_checksum", "version"}, name
            assert "latest" not in entry.get("url", "")


@pytest.mark.parametrize("preset", ["laptop", "workstation", "thesis"])
def test_no_training_is_without_a_bound(preset):
    steps = all_steps(configured_targets(load_config({"preset": preset})).values()).values()
    assert all(each.recipe.updates or each.recipe.epochs for each in steps if isinstance(each, Model))


def test_a_fetched_hub_model_is_loaded_offline_but_fetching_stays_online(tmp_path, monkeypatch):
    monkeypatch.setenv("GOODLEARNER_CACHE", str(tmp_path))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    comet = next(each for each in PLAN.every_step.values() if each.environment == "comet")
    workspace = Workspace("results", scheduled=True, environments={"comet": str(tmp_path)})
    assert "HF_HUB_OFFLINE" not in prepare(comet, workspace)[1]
    fetched_mark(comet).touch()
    assert prepare(comet, workspace)[1]["HF_HUB_OFFLINE"] == "1"
    assert "HF_HUB_OFFLINE" not in prepare(comet, workspace, fetches=True)[1]


def test_arm_is_not_told_to_check_its_network(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    with pytest.raises(UserError, match=r"no fairseq for this processor \(aarch64\)"):
        environment("fairseq-cpu")


def test_a_models_tests_follow_it_in_its_own_job_and_within_its_time():
    tests = [each for each in PLAN.pending if isinstance(each, Evaluation | Fisher)]
    assert tests and all(group_of(each) == group_of(each.model) for each in tests)
    assert {request(each)["runtime"] for each in tests} == {0}


def test_czeng_is_sharded_and_queued_but_strings_are_neither():
    queued = CLUSTER.large_steps
    for name, count in [("czeng", 64), ("strings-copy", 1)]:
        for kind in ("tokens", "ids"):
            each = step(f"data/{name}-{kind}")
            assert (shards(each), bool(re.fullmatch("|".join(queued), each.folder))) == (count, count > 1)


def test_a_job_is_retried_while_it_gets_further(tmp_path):
    retries, log = Retries(), tmp_path / "log.txt"
    (tmp_path / "checkpoints").mkdir()
    for update in range(10):
        (tmp_path / f"checkpoints/{update}.pt").touch()
        assert not retries.is_hopeless(frozenset([log]))
    assert [retries.is_hopeless(frozenset([log])) for _ in range(4)] == [False, False, False, True]


@pytest.mark.parametrize(
    ("status", "is_final"), [(65, True), (66, True), (74, False), (1, False), (137, False)]
)
def test_a_failure_is_classified_by_its_exit_status_and_not_by_its_log(status, is_final, tmp_path):
    (log := tmp_path / "log.txt").write_text("Error: [Errno 116] Stale file handle\n")
    (tmp_path / "log.txt.status").write_text(f"{status}\n")
    assert Retries().is_hopeless(frozenset([log])) == is_final


def test_a_group_is_tried_again_if_any_of_its_failures_may_pass(tmp_path):
    for name, status in {"refused": 65, "crashed": 1, "finished": None}.items():
        (tmp_path / name).touch()
        if status:
            (tmp_path / f"{name}.status").write_text(f"{status}\n")
    assert Retries().is_hopeless(frozenset([tmp_path / "refused", tmp_path / "finished"]))
    assert not Retries().is_hopeless(frozenset([tmp_path / "refused", tmp_path / "crashed"]))


def test_the_status_of_an_earlier_attempt_does_not_count(tmp_path):
    (status := tmp_path / "log.txt.status").write_text("65\n")
    os.utime(status, (0, 0))
    log = tmp_path / "log.txt"
    assert exit_status_of(log) is None
    log.write_text("update 3 of 9\n")
    assert exit_status_of(log) is None


def pauses_after_refusals(queue, log, most=40):
    pauses = []
    refusals = Refusals(lambda: queue, lambda: sum(pauses))
    while len(pauses) < most and (pause := refusals.pause_after(log, "QOSMaxSubmitJobPerUserLimit")):
        pauses.append(pause)
    return pauses


def test_a_refused_job_waits_for_as_long_as_other_jobs_can_make_room(tmp_path, capsys):
    assert pauses_after_refusals("occupied", tmp_path / "log.txt") == [5, 10, 20, 40, 80] + 35 * [120]
    assert capsys.readouterr().err.count("QOSMaxSubmitJobPerUserLimit") == 1


@pytest.mark.parametrize(("queue", "seconds"), [("empty", 155), ("unanswered", 3635)])
def test_a_refusal_that_cannot_pass_ends_with_slurms_own_message(queue, seconds, tmp_path):
    assert sum(pauses_after_refusals(queue, log := tmp_path / "log.txt")) == seconds
    assert "QOSMaxSubmitJobPerUserLimit" in log.read_text() and Retries().is_hopeless(frozenset([log]))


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
