"""Kills, full disks and runs that meet in the cache."""

import gzip
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from goodlearner.core.descriptions.corpora import Encoded, Subwords
from goodlearner.core.locks import holding
from goodlearner.core.workspace import Workspace
from making import GOODLEARNER, corpus_of, job_command, make, run, write

TEXT = gzip.compress("".join(f"věta {n}\tsentence {n}\n" for n in range(3000)).encode())


def killed(folder, arguments, once):
    """Kills a run and all its jobs `once` something holds, and unlocks as the next run asks."""
    with subprocess.Popen([GOODLEARNER, "run", *arguments], cwd=folder, start_new_session=True) as pipeline:
        while not once():
            assert pipeline.poll() is None
            time.sleep(0.01)
        os.killpg(pipeline.pid, signal.SIGKILL)
    assert "--unlock" in run(folder, *arguments, succeeds=False)
    run(folder, "--unlock")


class SlowHost(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(200)
        self.send_header("Content-Length", str(len(TEXT)))
        self.end_headers()
        self.wfile.write(TEXT[:999])
        self.server.may_finish.wait()
        self.wfile.write(TEXT[999:])


@pytest.fixture
def host(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), SlowHost)
    server.requests, server.may_finish, server.handle_error = 0, threading.Event(), lambda *_: None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("GOODLEARNER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    config = {
        "preset": "smoke",
        "downloads": {"news-commentary-en": f"http://127.0.0.1:{server.server_port}/a.gz"},
    }
    config["corpora"] = {
        "mine": {"languages": ["cs", "en"], "train": "download:news-commentary-en", "header": False}
    }
    config["cluster"] = {"local_pairs": 10**6}
    write(tmp_path / "mine.yaml", [yaml.safe_dump(config)])
    server.arguments = ["results/smoke/corpora/mine/stats.json", "--configfile", tmp_path / "mine.yaml"]
    yield server
    server.may_finish.set()
    server.shutdown()


def test_a_killed_download_starts_again_and_leaves_nothing_behind(host, tmp_path):
    killed(tmp_path, host.arguments, once=lambda: host.requests)
    host.may_finish.set()
    run(tmp_path, *host.arguments)
    (kept,) = (path for path in (tmp_path / "cache/downloads").iterdir() if path.suffix != ".lock")
    assert kept.read_bytes() == TEXT


def test_two_runs_download_a_file_once(host, tmp_path):
    folders = [tmp_path / name for name in "ab"]
    runs = [
        subprocess.Popen([GOODLEARNER, "run", "--directory", folder, *host.arguments]) for folder in folders
    ]
    while not any("waiting for" in log.read_text() for log in tmp_path.glob("?/results/*/data/*/log.txt")):
        assert all(each.poll() is None for each in runs)
        time.sleep(0.05)
    host.may_finish.set()
    assert [each.wait() for each in runs] == [0, 0] and host.requests == 1
    assert len({(folder / "results/smoke/corpora/mine/train.cs").read_text() for folder in folders}) == 1


def test_two_runs_build_an_environment_once_even_after_a_killed_build(tmp_path):
    (tmp_path / "env").mkdir()
    write(tmp_path / "env/builds", ["half"])
    program = """import time, pathlib, goodlearner.environments as e
def build(folder):
    time.sleep(0.5)
    with open(folder / "builds", "a") as file: print("whole", file=file)
assert (e.built_once(pathlib.Path("env"), build) / "builds").read_text() == "whole\\n"
"""
    builders = [subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path) for _ in range(2)]
    assert [each.wait() for each in builders] == [0, 0]


def test_a_failed_write_leaves_nothing_that_looks_finished(tmp_path):
    pairs = [(f"one {n}", f"jedna {n}") for n in range(3000)]
    ids, workspace = (
        Encoded.alone(corpus_of(tmp_path, train=pairs), Subwords("words")),
        Workspace(str(tmp_path)),
    )
    for step in [*ids.ancestors.values(), ids]:
        answer = subprocess.run(
            job_command(step, workspace),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)),
            capture_output=True,
            text=True,
        )
        assert answer.returncode and answer.stderr.startswith("Error: ")
        assert sorted(path.name for path in workspace.folder(step).iterdir()) == [".lock", "started.json"]
        make(step, tmp_path)
    assert workspace.summary(ids)["train"]["cs"] == {"sentences": 3000, "subwords": 6000}


def test_a_job_leaves_its_step_to_an_older_one_that_is_still_at_work(tmp_path):
    corpus, workspace = corpus_of(tmp_path, train=[("one", "jedna")]), Workspace(str(tmp_path))
    workspace.folder(corpus).mkdir(parents=True)
    with holding(workspace.lock(corpus)):
        job = subprocess.Popen(job_command(corpus, workspace), stderr=subprocess.PIPE, text=True)
        assert job.stderr.readline().startswith("waiting for")
        workspace.summary_path(corpus).write_text('{"by": "the older job"}')
    assert job.wait() == 0 and workspace.summary(corpus) == {"by": "the older job"}


def test_a_job_that_names_its_fault_is_not_retried(tmp_path):
    corpus = f"corpora={{mine: {{languages: [en, cs], train: {write(tmp_path / 'a.tsv', ['one column'])}}}}}"
    output = run(
        tmp_path,
        "results/laptop/corpora/mine/stats.json",
        "--retries",
        "3",
        "--config",
        corpus,
        succeeds=False,
    )
    assert output.count("Failed: ") == 1


def test_ctrl_c_is_not_blamed_on_a_limit(tmp_path):
    command = [
        GOODLEARNER,
        "run",
        "figure_5_5",
        "--config",
        "preset=smoke",
        "consolidation={recipe: {updates: 99999}}",
    ]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        start_new_session=True,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as pipeline:
        while not list(tmp_path.glob("results/smoke/models/*/curve.csv")):
            assert pipeline.poll() is None
            time.sleep(0.05)
        os.killpg(pipeline.pid, signal.SIGINT)
        said = pipeline.stderr.read()
    assert (
        "Interrupted. The same command carries on" in said and "limit" not in said and "Traceback" not in said
    )
