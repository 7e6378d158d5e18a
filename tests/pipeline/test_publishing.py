"""docs/publish.py makes what is out of date, and only that."""

import importlib

import pytest

from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.errors import UserError
from goodlearner.core.locations import ROOT

RUN = "- {targets: [table_4_1], seeds: 1, config: {preset: smoke, strings: {tasks: [copy], joint: false}}}"
NAME = "smoke-table_4_1"


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "published.yaml").write_text(RUN)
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
