import os
import random
import re
from pathlib import Path

import pytest
import yaml

from goodlearner.cli.preflight import prepare_for_snakemake
from goodlearner.core.errors import UserError
from making import goodlearner, read_csv, run, write


def test_a_mistyped_target_or_key_is_named(tmp_path):
    assert "no target `figure_44`. The nearest is `figure_4_4`" in run(tmp_path, "figure_44", succeeds=False)
    assert "`devise`. The nearest is `device`" in run(tmp_path, "--config", "devise=cpu", succeeds=False)
    assert "The nearest is `figure_4_4`" in run(tmp_path, "figure4.4", succeeds=False)
    write(tmp_path / "twice.yaml", ["length: {bins: [5]}", "length: {end_bin: 5}"])
    assert "given twice" in run(tmp_path, "--configfile", "twice.yaml", succeeds=False)
    assert not (tmp_path / "results").exists()


def test_snakemakes_habits_that_cannot_work_say_so(tmp_path):
    smoke = ["table_4_1", "--config", "preset=smoke", "name=1.10"]
    assert "`--touch` cannot" in run(tmp_path, "--touch", *smoke, succeeds=False)
    assert "until you delete results/1.10" in run(tmp_path, "--delete-all-output", *smoke)


def test_a_damaged_record_of_the_folder_is_named(tmp_path):
    (tmp_path / "results/laptop").mkdir(parents=True)
    write(tmp_path / "results/laptop/format.json", ['{"form'])
    assert "results/laptop/format.json is cut off" in run(tmp_path, succeeds=False)


def test_a_read_only_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "os.access", lambda path, mode: Path(path).exists() and (mode == os.F_OK or path != tmp_path)
    )
    with pytest.raises(UserError, match=f"{tmp_path} is read-only"):
        prepare_for_snakemake(["all", "-d", str(tmp_path)])


def test_the_thesis_is_planned_without_a_login_but_not_started(tmp_path, monkeypatch):
    for name in ("GOODLEARNER_CACHE", "NETRC"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.delenv("CZENG_PASSWORD", raising=False)
    trained = re.findall(r": Training (\S+)", run(tmp_path, "chapter_4", "-n", "--config", "preset=thesis"))
    # Strings 7; length 8 + 8 + 1 + 3 + 1; similarity 7 rankings of 5 sizes + 1; entities 2 × 7.
    # Four of the rankings, and all thresholds, have a control.
    assert len(set(trained)) == len(trained) == 7 + 21 + 36 + 14 + 20 + 14

    # Loopback addresses, so that a broken check could not reach a real host.
    mirrors = ", ".join(f"wmt{year}: 'http://127.0.0.1:9/{year}'" for year in range(13, 21))
    output = run(
        tmp_path, "figure_4_4", "--config", "preset=thesis", f"downloads={{{mirrors}}}", succeeds=False
    )
    assert "CZENG_USER" in output and "opus-cs" in output and not (tmp_path / "results").exists()
    planned = goodlearner(tmp_path, "plan", "chapter_4", "--config", "preset=thesis")
    assert "Missing: `czeng20` needs your login" in planned and re.search(
        r"\| total +\| +0 \| +0 \| +112 ", planned
    )


def test_no_target_means_the_quickstart(tmp_path):
    assert set(re.findall(r": Drawing (\w+)", run(tmp_path, "-n"))) == {"table_4_1", "figure_4_4"}


def test_a_report_trains_nothing(tmp_path):
    assert "Report: results/laptop/report.html" in run(tmp_path, "report")
    assert {row["verdict"] for row in read_csv(tmp_path / "results/laptop/claims.csv")} == {"not run"}
    assert not (tmp_path / "results/laptop/models").exists()


def test_a_missing_gpu_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "no GPU is visible" in run(tmp_path, "--config", "preset=smoke", "device=cuda", succeeds=False)


def test_results_of_a_newer_format_are_left_alone(tmp_path):
    (tmp_path / "results/laptop").mkdir(parents=True)
    write(tmp_path / "results/laptop/format.json", ['{"format": 99}'])
    assert "newer goodlearner" in run(tmp_path, succeeds=False)


@pytest.fixture
def own(tmp_path):
    """A corpus with a troublesome path, and a function that runs a target on it."""
    generator = random.Random(0)
    sentences = [" ".join(generator.choices(["ab", "cd", "ef", "gh"], k=n % 8 + 1)) for n in range(300)]
    name = "it's {a} $(test); ž"
    files = [write(tmp_path / f"{name}.{language}", sentences) for language in ("fi", "et")]
    tested = [write(tmp_path / f"test.{language}", sentences[100:180]) for language in ("fi", "et")]
    corpus = {"languages": ["fi", "et"], "train": files, "test": tested}

    def run_on_it(target, succeeds=True, **length):
        config = {
            "preset": "smoke",
            "name": "mine",
            "corpora": {"mine": corpus},
            "length": {"corpus": "mine"} | length,
        }
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump(config))
        return run(tmp_path, target, "--configfile", "mine.yaml", succeeds=succeeds)

    return run_on_it, tested


def test_an_empty_bin_stops_the_run_before_any_training(own, tmp_path):
    output = own[0]("figure_4_4", succeeds=False, bins=[4, 8, 50])
    assert "Change `length.bins`" in output and re.search(r"Log: results/mine/data/\S+/log.txt", output)
    assert not (tmp_path / "results/mine/models").exists()


def test_another_systems_output_is_a_line_of_figure_4_4(own, tmp_path):
    run_on_it, files = own
    short = write(tmp_path / "short.txt", ["ab"])
    assert "has 1 lines" in run_on_it("figure_4_4", succeeds=False, bins=[8], systems={"perfect": short})
    run_on_it("figure_4_4", bins=[8], systems={"perfect": files[1]})
    rows = read_csv(tmp_path / "results/mine/figures/figure_4_4.csv")
    assert {row["train_bin"] for row in rows} == {"8", "full", "perfect"}
    scores = (row for row in rows if not row["metric"].endswith(("_low", "_high")))
    assert {row["metric"]: float(row["value"]) for row in scores if row["train_bin"] == "perfect"} == {
        "bleu": 100,
        "chrf": 100,
        "ter": 0,
        "length_ratio": 1,
        "sentences": 80,
    }


def test_cleaned_text_follows_the_users_files(own, tmp_path):
    run_on_it, files = own
    shown = tmp_path / "results/mine/corpora/mine/test.fi"
    run_on_it(str(shown.relative_to(tmp_path)))
    for file in files:
        write(tmp_path / file, [f"uusi {n}" for n in range(200)])
    run_on_it("table_4_2", bins=[20])
    assert shown.read_text().startswith("uusi 0\n")
