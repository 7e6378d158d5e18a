"""docs/publish.py makes what is out of date, and `verify` notices a number that was edited."""

import importlib
import shutil
from contextlib import chdir

import pytest
import yaml

from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.errors import UserError
from goodlearner.core.locations import ROOT
from making import invoked, read_csv

RUN = {
    "targets": ["slides_forgetting", "figure_4_3"],
    "seeds": 2,
    "config": {"preset": "smoke", "strings": {"joint": False}},
}
NAME = "slides_forgetting"


def list_in(folder, runs=(), **commands):
    benchmarks = {name: {"command": command, "revisions": ["Probing"]} for name, command in commands.items()}
    (folder / "published.yaml").write_text(yaml.safe_dump({"runs": [*runs], "benchmarks": benchmarks}))


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    monkeypatch.chdir(tmp_path)
    list_in(tmp_path, [RUN])
    return importlib.import_module("publish")


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    templates = shutil.copytree(ROOT / "docs/templates", folder / "docs/templates")
    for name in ("measurements.md", "performance.md", "outlooks.md"):  # they quote the real runs
        (templates / f"{name}.jinja").unlink()
    list_in(folder / "docs", [RUN])
    with pytest.MonkeyPatch.context() as patch, chdir(folder):
        patch.syspath_prepend(ROOT / "docs")
        script = importlib.import_module("publish")
        script.publish(script.Gallery(folder / "docs"), [], [])
    return folder


@pytest.fixture
def docs(published, tmp_path):
    """A copy without any results folder."""
    return shutil.copytree(published / "docs", tmp_path / "docs")


def test_the_gallery_has_the_scores_of_each_seed(published, script):
    entry = script.Gallery(published / "docs").index[NAME]
    rows = read_csv(published / "docs/gallery" / entry["csv"])
    assert {row["seed"] for row in rows} == {"101", "102"}
    assert rows[len(rows) // 2 :] == read_csv(published / f"results/smoke/tables/{NAME}.csv")
    assert (entry["models"], entry["revisions"]["Model"]) == (4, REVISIONS["Model"])
    assert "On strings, with 2 seeds" in (published / "docs/reproduction.md").read_text()


def test_only_a_new_revision_or_a_new_seed_is_trained(docs, script, monkeypatch):
    trained = []
    monkeypatch.setattr(script, "make", lambda gallery, entries, seed, _: trained.append(seed))
    script.publish(script.Gallery(docs), [NAME], [])
    assert not trained
    list_in(docs, [RUN | {"seeds": 3}])
    script.publish(script.Gallery(docs), [NAME], [])
    assert trained == [103]
    monkeypatch.setitem(REVISIONS, "Model", REVISIONS["Model"] + 1)
    assert not script.Gallery(docs).is_current("figure_4_3")


def test_a_step_that_another_entry_has_published_is_not_asked_for_again(published, docs, script, tmp_path):
    gallery = script.Gallery(docs)
    entry = gallery.entries[NAME]
    *_, lacking = entry.configured.steps_for(101).values()
    del gallery.statistics.holders[lacking.folder]
    (file,) = script.to_make(gallery, entry, 101)
    assert not script.in_results(gallery, entry, 101).is_computed
    shutil.copytree((published / file).parent, (tmp_path / file).parent)
    rows = script.in_results(gallery, entry, 101).rows()
    assert rows == [row for row in script.Gallery(docs).entries[NAME].configured.rows() if row["seed"] == 101]


@pytest.mark.parametrize("targets", [[], [NAME], ["slides"]])
def test_verify_passes_on_what_was_published(docs, targets):
    status, said = invoked(docs.parent, "verify", *targets)
    assert status == 0 and "Checked 8 values" in said and "1 verdicts" in said


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        (
            f"gallery/{NAME}.csv",
            "copy,reverse,102,accuracy,",
            "copy,reverse,102,accuracy,1",
            "tested_on=reverse, seed=102",
        ),
        (f"gallery/{NAME}.csv", "\ncopy,copy,101,accuracy,", "\n\0", "slides_forgetting.csv"),
        (f"gallery/{NAME}.md", " ± ", "1 ± ", f"{NAME}.md: line 5"),
        ("gallery/claims.csv", "T1,inconclusive", "T1,supported", "claim=T1"),
        ("reproduction.md", "**inconclusive**", "**supported**", "reproduction.md: line"),
        ("published.yaml", "seeds: 2", "seeds: 1", "would train other models"),
    ],
)
def test_verify_names_what_was_edited(docs, file, old, new, named):
    text = (docs / file).read_text()
    (docs / file).write_text(text.replace(old, new, 1))
    status, said = invoked(docs.parent, "verify")
    assert old in text and status == 1 and named in said


@pytest.mark.parametrize(
    "damage", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:99])]
)
def test_verify_fails_without_whole_statistics(docs, damage):
    damage(next(docs.glob("statistics/*.npz.xz")))
    status, said = invoked(docs.parent, "verify")
    assert status == 1 and "statistics" in said


def test_verify_does_not_pass_a_target_that_it_has_not_checked(docs):
    assert invoked(docs.parent, "verify", "figure_4_4")[0] == 1


def test_a_misspelt_name_gets_the_nearest(script, tmp_path):
    with pytest.raises(UserError, match=NAME):
        script.publish(script.Gallery(tmp_path), ["slide_forgeting"], [])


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
