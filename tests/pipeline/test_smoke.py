"""The whole pipeline under the smoke preset, as a user runs it."""

import importlib
import lzma
import math
import re
import shutil
import subprocess

import pytest
import yaml
from openpyxl import load_workbook

from goodlearner.core.locations import ROOT
from goodlearner.core.workspace import Workspace
from goodlearner.metrics.scored_text import Scored
from goodlearner.pipeline.targets import configured_targets
from goodlearner.publication.gallery import Gallery
from goodlearner.studies.loading import load_config
from making import GOODLEARNER, goodlearner, read_csv, run

SMOKE = ["--config", "preset=smoke", "device=cpu"]
DOCUMENTED = yaml.safe_load((ROOT / "docs/reference.yaml").read_bytes())["targets"]
KEYS = {
    "tables/table_4_1": "task,test_bin",
    "figures/figure_4_4": "train_bin,test_bin",
    "figures/figure_4_9": "train_bin,test_bin",
    "figures/figure_4_12": "method,side,removed",
    "figures/figure_5_6": "task,normalization,penalty,lambda,test_set",
    "tables/table_5_4": "system,direction",
    "figures/figure_6_3": "blocks,controller,sampling,budget",
    "figures/figure_6_7": "setting,blocks,controller,budget",
    "tables/table_6_1": "system,direction",
    "figures/positions": "positions,task,test_bin",
    "tables/slides_length": "task,test_bin",
    "tables/slides_forgetting": "trained_on,tested_on",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smoke") / "my experiments"
    folder.mkdir()
    run(folder, "all", *SMOKE)
    return folder


def test_every_target_is_written_in_long_form_and_labelled(folder):
    in_all = (
        each
        for each in configured_targets(load_config({"preset": "smoke"})).values()
        if each.target.in_groups
    )
    for configured in in_all:
        table, shown, _ = (folder / file for file in configured.files)
        rows = read_csv(table)
        keys, metrics, *_ = DOCUMENTED[configured.target.name]
        assert list(rows[0]) == [*keys.split(), "seed", "metric", "value"]
        assert {re.sub(r"_low$|_high$", "", re.sub(r"_\d+$", "_N", row["metric"])) for row in rows} <= {
            *metrics.split()
        }
        assert len({tuple(row.values())[:-1] for row in rows}) == len(rows), f"{table} repeats a key"
        if shown.suffix == ".md":
            assert "the numbers mean nothing" in shown.read_text()
        else:
            assert shown.read_bytes().startswith(b"%PDF")
            assert all(math.isfinite(float(row["value"])) for row in rows)


@pytest.mark.parametrize("name", KEYS)
def test_documented_key_columns(name, folder):
    assert (folder / f"results/smoke/{name}.csv").read_text().startswith(f"{KEYS[name]},seed,metric,value\n")


def test_a_metric_that_was_not_computed_is_left_out(folder):
    metrics = {row["metric"] for row in read_csv(folder / "results/smoke/tables/table_5_3.csv")}
    assert metrics == {
        name + end for name in ("bleu", "chrf", "bleu_last", "chrf_last") for end in ("", "_low", "_high")
    }


def test_monolingual_text_is_disjoint_from_the_parallel_text(folder):
    corpora = folder / "results/smoke/corpora"
    for language in ("eu", "en"):
        parallel = {line for path in corpora.glob(f"django-eu/*.{language}") for line in path.open()}
        monolingual = set((corpora / f"django-{language}-mono/train.{language}").open())
        assert parallel and monolingual and parallel.isdisjoint(monolingual)


def test_a_judgement_sheet_is_exported_and_tallied(folder, tmp_path):
    folder = shutil.copytree(folder / "results", tmp_path / "results").parent
    assert "needs people's judgements" in run(folder, "table_6_3", *SMOKE)
    assert not (folder / "results/smoke/tables/table_6_3.csv").exists()
    (path,) = folder.glob("results/smoke/judgements/table_6_3-*.xlsx")
    book = load_workbook(path)
    # Made-up marks: each sentence's three translations get the same one.
    for row, mark in enumerate(["good"] * 6 + ["bad"] * 3, 2):
        book.active.cell(row, 4, mark)
    book.save(folder / "filled.xlsx")
    run(folder, "table_6_3", *SMOKE, "judgements={table_6_3: [filled.xlsx]}")
    counts = [row["value"] for row in read_csv(folder / "results/smoke/tables/table_6_3.csv")]
    assert counts == ["0", "2", "1"] * 3
    assert "another table's sheet" in run(
        folder, "table_6_4", *SMOKE, "judgements={table_6_4: [filled.xlsx]}", succeeds=False
    )
    assert "the report leaves out table_6_4" in run(folder, "report", *SMOKE)


def test_a_second_run_does_nothing_even_with_an_empty_cache(folder, monkeypatch, tmp_path):
    monkeypatch.setenv("GOODLEARNER_CACHE", str(tmp_path))
    assert "Nothing to be done" in run(folder, "all", *SMOKE)


def test_a_deleted_figure_is_redrawn_alone(folder):
    (folder / "results/smoke/figures/figure_4_4.png").unlink()
    output = run(folder, "all", *SMOKE)
    assert output.count("Drawing") == 1 and "Training" not in output and "Testing" not in output


def test_a_deleted_model_is_trained_again_alone(folder, tmp_path):
    shutil.copytree(folder / "results", tmp_path / "results")
    step = next(iter(configured_targets(load_config({"preset": "smoke"}))["figure_4_4"].steps.values()))
    shutil.rmtree(tmp_path / "results/smoke" / step.model.folder)
    assert run(tmp_path, "chapter_4", "-n", *SMOKE).count(": Training ") == 1


def test_scores_alone_are_enough_to_draw(folder, tmp_path):
    heavy = shutil.ignore_patterns("checkpoints", "*-ids-*", "*-tokens-*", "figures", "tables", "model.json")
    shutil.copytree(folder / "results", tmp_path / "results", ignore=heavy)
    assert "Training" not in run(tmp_path, "results/smoke/figures/figure_4_5.png", *SMOKE)
    assert read_csv(tmp_path / "results/smoke/figures/figure_4_5.csv") == read_csv(
        folder / "results/smoke/figures/figure_4_5.csv"
    )


def test_a_changed_setting_plans_only_the_model_it_touches(folder):
    output = run(folder, "all", "-n", *SMOKE, "length={full_updates: 9}")
    assert (
        output.count(": Training ") == 1
        and ": Drawing figure_4_4" in output
        and "Drawing table_4_1" not in output
    )


def test_a_changed_setting_is_noticed_in_a_copy_of_the_results(folder, tmp_path):
    shutil.copytree(folder / "results", tmp_path / "results")
    assert "Nothing to be done" in run(tmp_path, "figure_4_4", *SMOKE)
    assert ": Drawing figure_4_4" in run(tmp_path, "figure_4_4", "-n", *SMOKE, "length={decoding: {beam: 3}}")


def test_a_file_asked_for_by_path_follows_the_config(folder, tmp_path):
    shutil.copytree(folder / "results", tmp_path / "results")
    run(tmp_path, table := "results/smoke/tables/table_4_1.csv", *SMOKE, "strings={bins: [15]}")
    assert {row["test_bin"] for row in read_csv(tmp_path / table)} == {"15"}
    assert "Training" not in run(tmp_path, table, *SMOKE)
    assert (tmp_path / table).read_bytes() == (folder / table).read_bytes()


def test_forced_training_starts_over_and_keeps_the_old_log(folder, tmp_path):
    shutil.copytree(folder / "results", tmp_path / "results")
    output = run(tmp_path, "figure_5_5", "--forcerun", "train", *SMOKE)
    (model,) = re.findall(r"\] Training (\S+) again", output)
    log, kept = (tmp_path / "results/smoke" / model / name for name in ("log.txt", "log.1.txt"))
    assert kept.read_bytes() == (folder / log.relative_to(tmp_path)).read_bytes()
    assert "update 4 of 8" in log.read_text() and "resuming" not in log.read_text()
    assert "again: it was forced" in output and "Keeping models/" in output


def test_another_name_shares_the_models(folder):
    assert "Training" not in run(folder, "figure_4_10", *SMOKE, "name=other")
    weights = list(folder.glob("results/other/models/*/checkpoints/*.pt"))
    assert weights and all(path.samefile(str(path).replace("/other/", "/smoke/")) for path in weights)
    shutil.rmtree(folder / "results/other")


def test_translate_answers_a_pipe_at_once_and_keeps_the_lines_before_a_bad_one(folder):
    model = min(folder.glob("results/smoke/models/strings-copy-reverse-*"))
    command = [GOODLEARNER, "translate", model, "--max-length", "1"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=folder, bufsize=0, **pipes) as process:
        process.stdin.write(b"copy - | a b\n")
        first = process.stdout.readline()
        process.stdin.write(b"copy - | a b\n\xff\n")
        assert process.wait() == 1 and process.stdout.read() == first != b""
        said = process.stderr.read().decode()
    assert "Raise `--max-length`" in said and "line 3: the text is not utf-8" in said


def test_a_second_clean_run_gives_identical_numbers(folder, tmp_path):
    output = run(tmp_path, "figure_4_10", *SMOKE)
    assert "Figure 4.10: results/smoke/figures/figure_4_10.png" in output
    names = ["figures/figure_4_10.csv", "corpora/django/train.cs"]
    assert [(tmp_path / "results/smoke" / name).read_bytes() for name in names] == [
        (folder / "results/smoke" / name).read_bytes() for name in names
    ]
    for curve in tmp_path.glob("results/smoke/models/*/curve.csv"):
        losses = (
            [point["loss"] for point in read_csv(root / curve.relative_to(tmp_path))]
            for root in (tmp_path, folder)
        )
        assert next(losses) == next(losses)


def test_all_ends_with_a_report_that_needs_no_other_file(folder):
    claims = read_csv(folder / "results/smoke/claims.csv")
    assert ",".join(claims[0]) == "claim,verdict,evidence,corpus,provisional,open_because,part,kind"
    assert sum((row["part"], row["kind"]) == ("", "thesis") for row in claims) == 13
    assert [row["part"] for row in claims if row["claim"] == "RQ1.1"] == ["", *"abccde"]
    assert {row["provisional"] for row in claims if row["verdict"] != "not run"} == {"true"}
    assert {row["verdict"] for row in claims if "BLEU" in row["evidence"]} == {"inconclusive"}
    page = (folder / "results/smoke/report.html").read_text()
    assert all(f'id="{name.partition("/")[2]}"' in page for name in KEYS)
    assert "62.6" in page and "tok:13a" in page and "the numbers mean nothing" in page
    assert set(re.findall(r'(?:src|href)="(#|\w+)', page)) == {"#", "data"}


def test_strings_of_each_length_count_together_in_a_doubt(folder):
    page = (folder / "results/smoke/report.html").read_text()
    assert 'id="length_remedies"' in page and "rests on only 1 " not in page


def test_statistics_without_text_give_every_score_of_the_results(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(ROOT / "docs")
    monkeypatch.setattr("goodlearner.publication.gallery.FIRST_SEED", 1)
    runs = [{"targets": ["all"], "seeds": 1, "config": {"preset": "smoke"}}]
    (tmp_path / "published.yaml").write_text(yaml.safe_dump({"runs": runs, "benchmarks": {}}))
    script, gallery = importlib.import_module("publish"), Gallery(tmp_path)
    entries = [entry for entry in gallery.entries.values() if entry.has_scores]
    for entry in entries:
        script.keep_statistics(gallery, entry, script.in_results(gallery, entry, 1))
    for entry in entries:
        values = [float(row["value"]) for row in read_csv(entry.configured.stem.with_suffix(".csv"))]
        assert [row["value"] for row in entry.configured.rows()] == pytest.approx(values, rel=1e-6, abs=1e-4)
    published = b"".join(lzma.decompress(path.read_bytes()) for path in tmp_path.glob("statistics/*"))
    sentences = (folder / "results/smoke/corpora/django/test.en").read_text().splitlines()
    assert not [each for each in [str(folder), *sentences] if len(each) > 20 and each.encode() in published]


def test_replot_needs_only_the_summaries(folder, tmp_path):
    for path in folder.glob("results/smoke/*/**/*.json"):
        if path.name in ("scores.json", "census.json", "stats.json", "fisher.json", "model.json"):
            (tmp_path / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, tmp_path / path.relative_to(folder))
    goodlearner(tmp_path, "replot")
    tables = [
        path.relative_to(folder)
        for path in folder.glob("results/smoke/[ft]*/*.csv")
        if "6_3." not in path.name
    ]
    assert len(tables) > 40 and all(
        (tmp_path / each).read_bytes() == (folder / each).read_bytes() for each in tables
    )


def test_plan_counts_what_is_done_and_measures_the_rest(folder):
    output = goodlearner(folder, "plan", "figure_4_4", *SMOKE, "length={full_updates: 5000}")
    assert re.search(r"\| figure_4_4 +\| +3 \| +0 \| +1 \| +5,000 \| +[\d.]+ \| measured ", output), output


def test_translate_gives_the_tested_translations_of_a_multilingual_model(folder):
    steps = configured_targets(load_config({"preset": "smoke"}))["table_5_3"].steps.values()
    joint = next(step for step in steps if len(step.model.train) > 1)
    expected = Scored.of(Workspace(str(folder / "results/smoke")).summary(joint), "en-br")
    command = ["translate", joint.model.folder.partition("/")[2], "--beam", "2", "--max-length", "12"]
    assert "en→de, en→br" in goodlearner(folder, *command, succeeds=False)
    saved = "\ufeff" + "\r\n".join([expected["source"][0], " ", *expected["source"][1:]])
    output = goodlearner(folder, *command, "--to", "br", stdin=saved.encode())
    assert output.partition("Warning: ")[0].splitlines() == [
        expected["output"][0],
        "",
        *expected["output"][1:],
    ]
