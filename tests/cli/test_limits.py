"""Inputs and folders that are large, odd or read-only."""

import os
from pathlib import Path

import pytest
import yaml

from goodlearner.cli.preflight import leave_read_only_home
from goodlearner.core.descriptions.languages import standard
from goodlearner.core.errors import UserError
from goodlearner.core.storage import checksum
from goodlearner.environments import environment
from goodlearner.pipeline.planning.plan import Plan, Request
from goodlearner.probes.languages import other_language
from goodlearner.studies.loading import load_config
from making import invoked, read_csv, run, write

LAUGHS = ["a0: &a0 [x, x]", *(f"a{n}: &a{n} [{', '.join(9 * [f'*a{n - 1}'])}]" for n in range(1, 12))]


def test_a_corpus_may_have_hundreds_of_files(tmp_path):
    files = [
        write(
            tmp_path / f"part-{part}.tsv", [f"word{part} number {line}\tslovo{part} {line}" for line in "abc"]
        )
        for part in range(400)
    ]
    corpus = {"languages": ["fi", "et"], "header": False, "train": [{"files": [each]} for each in files]}
    config = {"preset": "smoke", "corpora": {"mine": corpus}, "length": {"corpus": "mine", "bins": [99]}}
    write(tmp_path / "config.yaml", [yaml.safe_dump(config)])
    run(tmp_path, "corpus_overview")
    rows = read_csv(tmp_path / "results/smoke/tables/corpus_overview.csv")
    assert (
        sum(int(row["value"]) for row in rows if (row["side"], row["metric"]) == ("source", "pairs")) == 1200
    )


def test_a_plan_describes_only_the_targets_that_are_asked_for():
    plan = Plan(load_config({"name": "unused", "seeds": list(range(100))}), lambda: Request(["table_4_1"]))
    assert len(plan.tasks) > 1400 and not plan.configured_targets["figure_4_4"].described


@pytest.mark.parametrize("command", ["plan", "run"])
@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (LAUGHS, "over 100,000 values"),
        ([f"a: {5000 * '['}{5000 * ']'}"], "nested more"),
        (["a: &a [*a]"], "nested more"),
    ],
)
def test_a_config_that_would_never_be_read_is_refused(command, lines, message, tmp_path):
    status, output = invoked(tmp_path, command, "--configfile", write(tmp_path / "wild.yaml", lines))
    assert status == 1 and message in output and output.count("\n") == 1


def test_a_word_of_a_megabyte_has_a_language():
    assert other_language(10**6 * "ж", standard("de"))


def test_a_folder_that_snakemake_cannot_work_in_is_named(tmp_path):
    (folder := tmp_path / "run{1}").mkdir()
    assert "Rename it, without the braces" in run(folder, "table_4_1", succeeds=False)


@pytest.fixture
def read_only(tmp_path, monkeypatch):
    """Root may write anywhere, so the answer is pretended."""
    (folder := tmp_path / "read-only").mkdir()
    access = os.access
    monkeypatch.setattr(
        "os.access",
        lambda path, mode: access(path, mode) and not (mode == os.W_OK and Path(path).is_relative_to(folder)),
    )
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return folder


def test_a_read_only_cache_serves_all_that_needs_nothing_new(read_only, tmp_path, monkeypatch):
    monkeypatch.setenv("GOODLEARNER_CACHE", str(read_only))
    assert checksum(Path(write(tmp_path / "text", []))).startswith("sha256:e3b0c442")
    assert not [path for path in read_only.rglob("*") if path.is_file()]
    with pytest.raises(UserError, match="Set GOODLEARNER_CACHE"):
        environment("torch-cpu")


def test_snakemakes_cache_leaves_a_read_only_home(read_only, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(read_only))
    monkeypatch.setenv("XDG_CACHE_HOME", "")
    monkeypatch.setenv("GOODLEARNER_CACHE", str(tmp_path / "cache"))
    leave_read_only_home()
    assert Path(os.environ["XDG_CACHE_HOME"]).parent == tmp_path / "cache"
