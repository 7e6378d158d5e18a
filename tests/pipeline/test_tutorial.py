"""The tutorial's own commands at the size of `smoke`, and then the upkeep of the folder that they leave."""

import csv
import os
import random
import re
import shutil
import subprocess

import pytest

from goodlearner.core.locations import ROOT
from goodlearner.core.locks import holding
from goodlearner.core.workspace import RUNNING
from making import GOODLEARNER, goodlearner, read_csv, run

WORDS = [first + second for first in "bdklmnpst" for second in ("a", "ei", "ou", "%", "_&")]
KEY = "length.recipe.dropout"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    lines = [" ".join(random.Random(seed).choices(WORDS, k=3 + seed % 6)) + ", too." for seed in range(600)]
    with (folder / "corpus.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("en", "de"), *((line, line.upper()) for line in lines)])
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S))
    script = re.sub(r"(updates|every): \d+", r"\1: 8", script).replace("name: ", "preset: smoke\nname: ")
    if not shutil.which("pdflatex"):
        script = script.partition("\npdflatex")[0]
    variables = os.environ | {"PATH": f"{GOODLEARNER.parent}:{os.environ['PATH']}"}
    subprocess.run(["sh", "-ec", script], cwd=folder, env=variables, stdin=subprocess.DEVNULL, check=True)
    return folder


@pytest.fixture
def copy(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "copy")


def test_a_swept_key_is_a_column_and_the_data_is_shared(folder):
    rows = read_csv(folder / "results/dropout/figures/figure_4_4.csv")
    assert list(rows[0]) == [KEY, "train_bin", "test_bin", "seed", "metric", "value"]
    assert {(row[KEY], row["seed"]) for row in rows} == {
        (rate, seed) for rate in ("0", "0.2") for seed in "12"
    }
    assert len(list(folder.glob("results/dropout/models/*"))) == 2 * 2 * 4
    assert len(list(folder.glob("results/dropout/data/mine-ids-*"))) == 1


def test_each_curve_is_named_by_its_data_its_setting_and_its_seed(folder):
    names = {
        path.parent.name.rpartition(" · ")[0] for path in folder.glob("results/dropout/curves/*/events*")
    }
    assert len(names) == 16 and "mine · dropout 0.2 · seed 2" in names


def test_a_difference_is_that_of_the_two_settings_and_lies_in_its_interval(folder):
    def values(name, rate, metric):
        rows = read_csv(folder / f"results/dropout/{name}.csv")
        return [float(row["value"]) for row in rows if (row[KEY], row["metric"]) == (rate, metric)]

    first, second = (values("figures/figure_4_4", rate, "length_ratio") for rate in ("0", "0.2"))
    found, low, high = (
        values("tables/figure_4_4_differences", "0.2", f"length_ratio{end}") for end in ("", "_low", "_high")
    )
    assert found == pytest.approx([b - a for a, b in zip(first, second, strict=True)], abs=1e-6) and any(
        found
    )
    cells = len(found) // 2
    assert all(
        low[at] - 1e-6 <= (found[at] + found[cells + at]) / 2 <= high[at] + 1e-6 for at in range(cells)
    )


def test_the_figure_has_the_columns_width_and_embedded_fonts(folder):
    pdf = (folder / "results/dropout/figures/figure_4_4.pdf").read_bytes()
    assert float(re.search(rb"MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(7.7 / 2.54 * 72, abs=0.1)
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_the_methods_say_what_ran_and_every_citation_has_an_entry(folder):
    text, entries = (
        (folder / "results/dropout" / name).read_text() for name in ("methods.tex", "references.bib")
    )
    assert all(part in text for part in ("We train 16 ", "dropout 0 or 0.2", "seeds 1 and 2", "tok:13a"))
    assert set(re.findall(r"citep{(\w+)}", text)) == set(re.findall(r"^@\w+{(\w+)", entries, re.M))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_paper_compiles(folder):
    assert (folder / "paper.pdf").exists() and "undefined" not in (folder / "paper.log").read_text("latin-1")


def test_list_shows_states_and_models(folder):
    output = goodlearner(folder, "list")
    assert re.search(r"figure_4_4 +\| done", output) and re.search(r"table_4_1 +\| not started", output)
    assert len(re.findall(r"\| mine +\| +\d+ \| +[12] \| BLEU ", output)) == 16


def test_clean_removes_only_what_no_config_needs_and_only_when_told(copy):
    def models():
        return len(list(copy.glob("results/dropout/models/*")))

    assert "Nothing to remove" in goodlearner(copy, "clean")
    run(copy, "figure_4_4", "--config", "seeds=[1]")
    assert "No saved config needs these 8 folders" in goodlearner(copy, "clean") and models() == 16
    with holding(copy / "results/dropout" / RUNNING):
        assert "a run is at work" in goodlearner(copy, "clean", "--yes") and models() == 16
    assert "Removed 8 folders" in goodlearner(copy, "clean", "--yes") and models() == 8
    assert "Nothing to be done" in run(copy, "figure_4_4", "--config", "seeds=[1]")


def test_snakemakes_habits(copy):
    assert "figure_4_4" in run(copy, "--list-target-rules").split()
    assert re.search(r"figure_4_4.pdf\t.*\tno update", run(copy, "figure_4_4", "--summary"))
