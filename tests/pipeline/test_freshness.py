"""When a step is made again, and when it is not."""

import random
import shutil
from pathlib import Path

import pytest

from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.errors import UserError
from goodlearner.core.locations import PACKAGE
from goodlearner.core.yaml_files import from_file
from goodlearner.job import work_on
from goodlearner.pipeline import configured_target
from goodlearner.pipeline.drawing.render import render
from goodlearner.pipeline.drawing.replot import configs_here, replot
from goodlearner.pipeline.drawing.reporting import report
from goodlearner.pipeline.running import startup
from goodlearner.pipeline.running.graph import Graph
from goodlearner.pipeline.saved import saved_config
from making import read_csv
from stand_ins import Pipeline, jobs_to_run, own_length_study

RESULTS, CHAIN = Path("results/smoke"), "slides_forgetting"
FIGURE = RESULTS / "figures/figure_4_4.csv"


@pytest.fixture
def pipeline(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Pipeline(monkeypatch)


def only(pattern):
    (path,) = RESULTS.glob(pattern)
    return path


def first_model(plan):
    return plan.workspace.folder(plan.configured_targets[CHAIN].steps_for(1)["copy"].model)


def test_a_second_run_has_nothing_to_do(pipeline):
    pipeline.run(CHAIN)
    plan = pipeline.plan(CHAIN)
    assert not plan.tasks and not jobs_to_run(Graph(plan))


def test_a_replaced_parent_takes_its_children_with_it(pipeline, capsys):
    shutil.rmtree(first_model(pipeline.run(CHAIN)))
    pipeline.code = "second"
    pipeline.run(CHAIN)
    assert [name.count("after") for name in pipeline.trained] == [0, 1]
    assert "again: models/strings-copy-" in capsys.readouterr().out


def test_a_parent_replaced_for_another_target_is_noticed_later(pipeline):
    pipeline.run(CHAIN)
    pipeline.code = "second"
    plan = pipeline.run("table_4_1", forced=["model.json"])
    report(plan.config)
    assert f"{CHAIN} is left out: models/strings-copy-" in (RESULTS / "report.html").read_text()
    with pytest.raises(UserError, match="has been replaced"):
        replot(configs_here(), [CHAIN])
    assert all("has been replaced" in str(task) for task in pipeline.run(CHAIN).tasks.values())
    assert len(pipeline.trained) == 1


def test_a_parent_that_comes_out_the_same_keeps_its_children(pipeline):
    shutil.rmtree(first_model(pipeline.run(CHAIN)))
    pipeline.run(CHAIN)
    assert len(pipeline.trained) == 1


def test_a_model_that_lost_only_its_summary_gets_it_back(pipeline):
    summary = first_model(pipeline.run(CHAIN)) / "model.json"
    before, pipeline.code = summary.read_bytes(), "second"
    summary.unlink()
    pipeline.run(CHAIN, forced=["scores.json"])
    assert summary.read_bytes() == before and not pipeline.trained


def test_unfinished_work_goes_on_only_from_the_same_parent(pipeline):
    plan = pipeline.run(CHAIN)
    child = plan.configured_targets[CHAIN].steps_for(1)["reverse"].model
    shutil.rmtree(plan.workspace.folder(child))
    partial = plan.workspace.folder(child) / "half.pt"
    for is_replaced in (None, False, True):
        if is_replaced:
            pipeline.code = "second"
            pipeline.run("table_4_1", forced=["model.json"])
        with work_on(child, plan.workspace) as lifecycle:
            lifecycle.begin()
        assert partial.exists() == (is_replaced is False)
        partial.touch()


def test_a_lost_vocabulary_is_made_again_and_trains_nothing(pipeline):
    pipeline.run(CHAIN)
    shutil.rmtree(only("data/*-vocabulary-*"))
    assert not any(
        "models/" in task.step.folder and task.is_work for task in pipeline.run(CHAIN).tasks.values()
    )
    assert only("data/*-vocabulary-*/dict.txt").exists() and not pipeline.trained


def test_new_data_for_a_copy_of_the_scores_retrains_none_of_their_models(pipeline):
    pipeline.run(CHAIN)
    for path in [path for path in RESULTS.rglob("*") if path.is_file() and path.suffix != ".json"]:
        path.unlink()
    assert not pipeline.run(CHAIN).tasks
    pipeline.run(CHAIN, seeds=[1, 2])
    assert len(pipeline.trained) == 3


@pytest.mark.parametrize(
    "pattern",
    [
        "data/*-vocabulary-*/dict.txt",
        "data/*-tokens-*/train.fi.00000.gz",
        "data/*-ids-*/train.et.ids",
        "data/*-ids-*/record.json",
        "models/mine-target-4-*/*/scores.json",
        "models/mine-target-4-*/checkpoints/weights",
    ],
)
def test_a_damaged_file_is_named_and_made_again(pattern, pipeline, tmp_path):
    study = own_length_study(tmp_path)
    pipeline.run("figure_4_4", **study)
    before, whole = FIGURE.read_text(), (path := only(pattern)).read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(UserError, match=f"{path.name} is cut off or damaged"):
        replot(configs_here(), ["figure_4_4"])
    assert FIGURE.read_text() == before
    assert any(str(path) in str(task) for task in pipeline.run("figure_4_4", **study).tasks.values())
    assert path.read_bytes() == whole and FIGURE.read_text() == before
    assert len(pipeline.trained) == ("weights" in pattern)


def test_a_lost_block_of_tokens_is_not_encoded_as_a_shorter_text(pipeline, tmp_path):
    study = own_length_study(tmp_path)
    before = pipeline.run("figure_4_4", **study) and FIGURE.read_text()
    only("data/*-tokens-*/train.fi.00000.gz").unlink()
    for folder in (only("data/*-ids-*"), RESULTS / "models"):
        shutil.rmtree(folder)
    pipeline.run("figure_4_4", **study)
    assert FIGURE.read_text() == before


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("*-vocabulary-*/dict.txt", r"dict\.txt is cut off"), ("*-tokens-*/test.fi.*", "lost test lines")],
)
def test_damage_from_before_there_were_records_is_named(pattern, message, pipeline, tmp_path):
    study = own_length_study(tmp_path)
    pipeline.run("table_4_2", **study)
    for record in RESULTS.rglob("record.json"):
        record.unlink()
    path = only(f"data/{pattern}")
    path.write_text("BA 1\n") if path.suffix == ".txt" else path.unlink()
    shutil.rmtree(only("data/*-ids-*"))
    with pytest.raises(UserError, match=message):
        pipeline.run("figure_4_4", **study)


@pytest.mark.parametrize(
    ("change", "name"), [({"name": "yours"}, "smoke"), ({"ending": "\r\n"}, "smoke"), ({}, "other")]
)
def test_the_same_text_and_settings_train_nothing(change, name, pipeline, tmp_path):
    pipeline.run("figure_4_4", **own_length_study(tmp_path))
    before, study = FIGURE.read_text(), own_length_study(tmp_path, **change) | {"name": name}
    plan = pipeline.run("figure_4_4", **study)
    assert not pipeline.trained and Path("results", name, "figures", FIGURE.name).read_text() == before
    assert "ending" in change or not any(step.is_learned for step in plan.pending)
    if name != "smoke":
        shutil.rmtree(RESULTS)
        assert not pipeline.plan("figure_4_4", **study).tasks
        assert len(list(Path("results").glob("other/models/*/checkpoints/weights"))) == 3


def test_forcing_one_name_leaves_the_other_whole(pipeline):
    pipeline.run(CHAIN)
    pipeline.run(CHAIN, name="other")
    pipeline.code = "second"
    pipeline.run(CHAIN, name="other", forced=["model.json"])
    assert len(pipeline.trained) == 3 and not pipeline.plan(CHAIN).tasks


def test_an_older_revision_is_reported_and_kept(pipeline, capsys):
    old = first_model(plan := pipeline.run(CHAIN))
    table = (RESULTS / f"tables/{CHAIN}.csv").read_text()
    REVISIONS["Model"] += 1
    replot(configs_here(), [CHAIN])
    report(plan.config)
    assert (RESULTS / f"tables/{CHAIN}.csv").read_text() == table
    assert "older revision (Model)" in capsys.readouterr().err
    assert "older revision (Model)" in (RESULTS / "report.html").read_text()
    tasks = pipeline.run(CHAIN).tasks.values()
    assert any(f"{old.name} is of an older revision" in str(task) for task in tasks)
    assert len(pipeline.trained) == 3 and (old / "checkpoints/weights").exists()


def test_a_saved_config_goes_on_with_models_that_differ_only_in_their_arithmetic(pipeline):
    REVISIONS["Model"] = 1
    pipeline.run(CHAIN)
    REVISIONS["Model"] = 2
    saved = from_file(RESULTS / "config.yaml")
    plan = pipeline.run(CHAIN, **saved | {"seeds": [1, 2]})
    assert len(pipeline.trained) == 3 and "older revision" in plan.configured_targets[CHAIN].revision_note
    replot(configs_here(), [CHAIN])
    assert {row["seed"] for row in read_csv(RESULTS / f"tables/{CHAIN}.csv")} == {"1", "2"}
    pipeline.run(CHAIN)
    assert len(pipeline.trained) == 3


def test_a_raised_revision_of_data_that_comes_out_the_same_trains_nothing(pipeline, monkeypatch):
    pipeline.run(CHAIN)
    monkeypatch.setitem(REVISIONS, "Tokenized", 9)
    assert pipeline.run(CHAIN).pending and not pipeline.trained


def test_a_report_keeps_each_target_under_the_config_that_made_it(pipeline):
    pipeline.run("table_4_1", strings={"tasks": ["copy"]}, seeds=[1, 2])
    table = (path := RESULTS / "tables/table_4_1.csv").read_text()
    pipeline.run(CHAIN)
    startup.start(Graph(plan := pipeline.plan("report")))
    report(plan.config)
    page = (RESULTS / "report.html").read_text()
    assert 'id="table_4_1"' in page and f'id="{CHAIN}"' in page and "seeds 1, 2" in page
    path.unlink()
    replot(configs_here(), [])
    assert path.read_text() == table
    replot([pipeline.plan(seeds=[2]).config], ["table_4_1"])
    assert {row["seed"] for row in read_csv(path)} == {"2"}


def test_a_report_leaves_the_saved_config_alone(pipeline):
    pipeline.run("table_4_1", seeds=[2])
    startup.start(Graph(pipeline.plan("report")))
    assert saved_config(RESULTS).general.seeds == [2]


def test_the_previous_table_survives_a_failed_drawing(pipeline, monkeypatch):
    configured = pipeline.run(CHAIN).configured_targets[CHAIN]
    before = [Path(file).read_bytes() for file in configured.outputs]
    monkeypatch.setattr("goodlearner.report.tables.latex", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        render(configured)
    assert [Path(file).read_bytes() for file in configured.outputs] == before


@pytest.mark.parametrize(
    "edited",
    ["studies/length.py", "data/select/copied_names.py", "studies/claims/verdicts.py", "report/page.html"],
)
def test_any_code_that_can_compute_a_row_is_in_the_stamps(edited, tmp_path, monkeypatch):
    shutil.copytree(PACKAGE, tmp_path / "package")
    monkeypatch.setattr(configured_target, "PACKAGE", tmp_path / "package")
    before = configured_target.shared_code.__wrapped__()
    (tmp_path / "package" / edited).write_text("")
    assert configured_target.shared_code.__wrapped__() != before


def test_the_shown_corpus_follows_the_config(pipeline, tmp_path):
    shown = RESULTS / "corpora/mine/train.fi"
    for version in (0, 1, 0):
        pipeline.run("table_4_2", **own_length_study(tmp_path, version))
        assert (
            shown.read_text().split("\n")[7]
            == (tmp_path / "train.tsv").read_text().split("\n")[7].split("\t")[0]
        )
    pipeline.run(CHAIN, **own_length_study(tmp_path, 1))
    assert not shown.exists()


@pytest.mark.parametrize("seed", range(6))
def test_any_history_ends_with_the_numbers_of_a_run_from_nothing(seed, pipeline, tmp_path, monkeypatch):
    generator, wanted = random.Random(seed), ["figure_4_4", CHAIN]
    choices = {
        "version": [0, 1],
        "name": ["mine", "yours"],
        "ending": ["\n", "\r\n"],
        "full_updates": [8, 9],
        "results": ["smoke", "other"],
        "seeds": [[1], [2], [1, 2]],
        "tasks": [["copy", "reverse"], ["reverse", "copy"]],
    }
    state = {key: values[0] for key, values in choices.items()}

    def overrides():
        corpus = {key: state[key] for key in ("version", "name", "ending", "full_updates")}
        general = {"name": state["results"], "seeds": state["seeds"], "strings": {"tasks": state["tasks"]}}
        return own_length_study(tmp_path, **corpus) | general

    def some(pattern, is_file):
        found = sorted(
            path for home in ("data", "models") for path in Path().glob(f"results/*/{home}/{pattern}")
        )
        found = [path for path in found if path.is_file() == is_file and not path.name.startswith(".")]
        return generator.sample(found, min(2, len(found)))

    pipeline.run(*wanted, **overrides())
    for _ in range(12):
        match generator.choice(
            ["edit", "edit", "run", "run", "interrupt", "delete", "lose", "cut", "revise"]
        ):
            case "edit":
                key = generator.choice(list(choices))
                state[key] = generator.choice(choices[key])
            case "run":
                pipeline.run(generator.choice(wanted), **overrides())
            case "interrupt":
                pipeline.run(*wanted, jobs=generator.randrange(8), **overrides())
            case "delete":
                for folder in some("*", is_file=False):
                    shutil.rmtree(folder)
            case "lose":
                for path in some("**/*", is_file=True):
                    path.unlink()
            case "cut":
                for path in some("**/*", is_file=True):
                    path.write_bytes(path.read_bytes()[:-9])
            case "revise":
                REVISIONS["Model"] += 1

    def tables():
        return [Path(each.files[0]).read_text() for each in pipeline.run(*wanted, **overrides()).requested]

    after_history = tables()
    (tmp_path / "clean").mkdir()
    monkeypatch.chdir(tmp_path / "clean")
    assert after_history == tables()
