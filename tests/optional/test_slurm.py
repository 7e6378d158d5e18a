"""The SLURM profile, through real sbatch. Needs root, slurmctld, slurmd, slurm-client, munge and iproute2."""

import json
import random
import subprocess
import tempfile
from pathlib import Path

import yaml

from goodlearner.environments import environment
from making import GOODLEARNER, read_csv, write

NAMESPACES = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
ONE_MODEL = {"preset": "smoke", "device": "cpu", "consolidation": {"lambdas": {"copy": [1]}}}


def trains(job):
    """A model and its tests are one group, which is named after the model unless that is small."""
    return job.get("Comment", "").startswith(("rule_small_", "rule_models/"))


def submit(folder, target, config, beside="true", options=()):
    """What the run printed, and what SLURM knows about each job."""
    environment(f"fairseq-{config['device']}")  # the cluster has no network
    (folder / "mine.yaml").write_text(yaml.safe_dump(config))
    command = [GOODLEARNER, "run", target, "--profile", "profiles/slurm", "--configfile", "mine.yaml"]
    command += options
    with tempfile.TemporaryDirectory() as home:  # a socket needs a short path
        cluster = [
            "bash",
            Path(__file__).with_name("cluster.sh"),
            home,
            "sh",
            "-c",
            f'({beside}) & exec "$@"',
            "-",
        ]
        answer = subprocess.run([*NAMESPACES, *cluster, *command], cwd=folder, capture_output=True, text=True)
        lines = Path(home, "jobs").read_text().splitlines()
    assert "Traceback" not in answer.stderr, answer.stderr
    return answer, [
        dict(word.partition("=")[::2] for word in line.split()) for line in lines if "JobId" in line
    ]


def test_training_carries_on_past_the_time_limit(tmp_path):
    recipe = {"updates": 9000, "validate_every": 9000}
    config = ONE_MODEL | {"cluster": {"max_minutes": 1}}
    config["consolidation"] = config["consolidation"] | {"recipe": recipe}
    answer, jobs = submit(tmp_path, "figure_5_5", config)
    assert answer.returncode == 0, answer.stderr
    states = [job["JobState"] for job in jobs if trains(job)]
    assert (states[0], states[-1]) == ("TIMEOUT", "COMPLETED")
    (summary,) = tmp_path.glob("results/smoke/models/*/model.json")
    assert json.loads(summary.read_text())["updates"] == 9000
    log = summary.with_name("log.txt").read_text()  # the limit may also strike just after the last update
    assert "resuming after update" in log or "it would come out the same" in log
    assert len(states) == len(jobs), "neither tiny steps nor tests queue"


def test_only_training_gets_the_gpu_and_says_that_it_is_no_real_one(tmp_path):
    cluster = {"partition": "cpus", "gpu_partition": "cards", "gpu_model": "pretend-32", "local_pairs": 300}
    answer, jobs = submit(tmp_path, "figure_5_5", ONE_MODEL | {"device": "cuda", "cluster": cluster})
    assert answer.returncode != 0 and "PyTorch finds none that it can use" in answer.stderr
    (training,) = [job for job in jobs if trains(job)]  # and was not tried again
    assert (training["Partition"], training["TresPerNode"]) == ("cards", "gres:gpu:pretend-32:1")
    jobs.remove(training)
    assert jobs and all(job["Partition"] == "cpus" and "TresPerNode" not in job for job in jobs)


def test_a_large_corpus_is_prepared_in_shards(tmp_path):
    generator, name = random.Random(0), "it's $(a) `test`"
    lines = [" ".join(generator.choices(["alpha", "betas", "gamma", "delta"], k=17)) for _ in range(160_000)]
    files = [write(tmp_path / f"{name}.{language}", lines) for language in ("fi", "et")]
    length = {"corpus": "mine", "bins": [200], "subwords": {"moses": False, "size": 5}}
    corpora = {"mine": {"languages": ["fi", "et"], "train": files}}
    answer, jobs = submit(tmp_path, "table_4_2", ONE_MODEL | {"corpora": corpora, "length": length})
    assert answer.returncode == 0, answer.stderr
    assert sum("rule_shard" in job["Comment"] for job in jobs) == 4
    kept = json.loads((tmp_path / "results/smoke/corpora/mine/stats.json").read_text())["train"]["kept"]
    assert float(read_csv(tmp_path / "results/smoke/tables/table_4_2.csv")[0]["value"]) == kept


def test_a_refused_submission_waits_and_shows_slurms_own_message(tmp_path):
    reopen = "until [ -e results/smoke/format.json ]; do sleep 1; done; sleep 30; "
    reopen += "scontrol update Partition=closed State=UP"
    beside = f"scontrol create Partition=closed Nodes=ALL State=DRAIN; {reopen}"
    answer, jobs = submit(tmp_path, "figure_5_5", ONE_MODEL | {"cluster": {"partition": "closed"}}, beside)
    assert answer.returncode == 0, answer.stderr
    assert "will wait and try again: sbatch: error" in answer.stderr and "Failed" not in answer.stderr
    assert [job["JobState"] for job in jobs] == ["COMPLETED"]


def test_a_refusal_that_cannot_pass_ends_the_run(tmp_path):
    answer, jobs = submit(tmp_path, "figure_5_5", ONE_MODEL | {"cluster": {"partition": "nowhere"}})
    assert answer.returncode != 0 and not jobs and answer.stderr.count("Failed: ") == 1
    assert "Error: SLURM refused the job 6 times: sbatch: error: invalid partition" in answer.stderr


def test_a_group_that_the_plugin_cannot_submit_ends_the_run(tmp_path):
    answer, jobs = submit(tmp_path, "figure_5_5", ONE_MODEL, options=["--default-resources", "nodes=0"])
    assert answer.returncode != 0 and not jobs and "'nodes' must be an integer" in answer.stderr


def test_a_preempted_job_is_submitted_again(tmp_path):
    preempt = "until ls results/smoke/models/*/curve.csv; do sleep 1; done; sbatch -p urgent -c 2 --wrap true"
    config = ONE_MODEL | {
        "consolidation": {"lambdas": {"copy": [1]}, "recipe": {"updates": 1500, "validate_every": 99}}
    }
    answer, jobs = submit(tmp_path, "figure_5_5", config, beside=preempt)
    assert answer.returncode == 0, answer.stderr
    assert [job["JobState"] for job in jobs if trains(job)] == [
        "PREEMPTED",
        "COMPLETED",
    ]
    assert not any("rule_translate" in job.get("Comment", "") for job in jobs), "tests follow their model"
