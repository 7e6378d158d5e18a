"""docs/publish.py makes what is out of date, and only that."""

import importlib

import pytest
import yaml

from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.errors import UserError
from goodlearner.core.locations import ROOT

RUN = {
    "targets": ["table_4_1"],
    "seeds": 1,
    "config": {"preset": "smoke", "strings": {"tasks": ["copy"], "joint": False}},
}
NAME = "smoke-table_4_1"


def list_in(folder, runs=(), **commands):
    benchmarks = {name: {"command": command, "revisions": ["Probing"]} for name, command in commands.items()}
    (folder / "published.yaml").write_text(yaml.safe_dump({"runs": [*runs], "benchmarks": benchmarks}))


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    monkeypatch.chdir(tmp_path)
    list_in(tmp_path, [RUN])
    module = importlib.import_module("publish")
    monkeypatch.setattr(module, "write_pages", lambda gallery: None)  # they quote the real runs
    return module


def test_a_run_is_published_once_for_each_revision(script, tmp_path, monkeypatch):
    script.publish(script.Gallery(tmp_path), [], [])
    gallery = script.Gallery(tmp_path)
    entry, made = gallery.entries[NAME], tmp_path / "results/smoke/tables/table_4_1.csv"
    assert (gallery.folder / entry["csv"]).read_bytes() == made.read_bytes()
    assert {(row["task"], row["seed"]) for row in gallery.rows(entry["csv"])} == {("copy", "11")}
    assert (entry["models"], entry["revisions"]["Model"]) == (1, REVISIONS["Model"])

    monkeypatch.setattr(script, "make", lambda *_: pytest.fail("it is up to date"))
    script.publish(gallery, [], [])
    monkeypatch.setitem(REVISIONS, "Model", REVISIONS["Model"] + 1)
    assert not script.Gallery(tmp_path).is_current(NAME)


def test_a_misspelt_name_gets_the_nearest(script, tmp_path):
    with pytest.raises(UserError, match=NAME):
        script.publish(script.Gallery(tmp_path), ["smoke-table_41"], [])


def test_a_benchmark_is_run_again_for_a_new_command_or_revision(script, tmp_path, monkeypatch):
    data = tmp_path / "my data"
    data.mkdir()

    def published(lines):
        (data / "counts").write_text(f"lines\n{lines}\n")
        script.publish(script.Gallery(tmp_path), [], [], data)
        return script.Gallery(tmp_path).column("counts", "lines")

    list_in(tmp_path, counts='cat "$DATA/counts"')
    assert published(1) == published(2) == [1]
    list_in(tmp_path, counts='head "$DATA/counts"')
    assert published(3) == [3]
    monkeypatch.setitem(REVISIONS, "Probing", REVISIONS["Probing"] + 1)
    with pytest.raises(UserError, match="out of date"):
        script.Gallery(tmp_path).column("counts", "lines")
    assert published(4) == [4]


def test_a_benchmark_that_fails_halfway_leaves_its_table(script, tmp_path):
    list_in(tmp_path, counts="echo lines; echo 1")
    script.publish(script.Gallery(tmp_path), [], [])
    list_in(tmp_path, counts="echo lines; false | cat; echo 2")
    with pytest.raises(UserError, match="counts failed"):
        script.publish(script.Gallery(tmp_path), [], [])
    assert (tmp_path / "gallery/counts.csv").read_text() == "lines\n1\n"


def test_missing_data_is_named_before_anything_is_trained(script, tmp_path):
    list_in(tmp_path, [RUN], counts='cat "$DATA/counts"')
    with pytest.raises(UserError, match="give --data for counts"):
        script.publish(script.Gallery(tmp_path), [], [])
    assert not (tmp_path / "results").exists()
