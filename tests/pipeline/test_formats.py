"""Released formats open whole. Each format-N.tar.xz is its release's Figure 4.4, on made-up text."""

import shutil
import tarfile
from pathlib import Path

import pytest

from goodlearner import FORMAT
from making import goodlearner, read_csv, run


def scores_in(table):
    return [row for row in read_csv(table) if not row["metric"].endswith(("_low", "_high"))]


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_format(version, tmp_path):
    with tarfile.open(Path(__file__).with_name(f"format-{version}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    results = tmp_path / "results/smoke"
    table, before = results / "figures/figure_4_4.csv", scores_in(results / "figures/figure_4_4.csv")
    table.unlink()
    goodlearner(tmp_path, "replot", "figure_4_4")
    assert scores_in(table) == before
    run(tmp_path, "report", "--configfile", results / "config.yaml")
    assert "We train" in (results / "methods.md").read_text()
    table.unlink()
    (tmp_path / "config.yaml").unlink()
    output = run(tmp_path, "figure_4_4", "--configfile", results / "config.yaml")
    assert (
        not any(word in output for word in ("Preparing", "Training", "Testing"))
        and scores_in(table) == before
    )

    (translations,) = results.glob("models/mine-target-8-*/*/test.chosen.txt")
    command = ["translate", "mine-target-8", "--beam", "2", "--max-length", "12"]
    assert (
        goodlearner(tmp_path, *command, stdin=(tmp_path / "test.fi").read_bytes()) == translations.read_text()
    )

    # New steps read the old text, tokens and ids.
    saved = ["--configfile", shutil.copy(results / "config.yaml", tmp_path / "saved.yaml")]
    assert (
        run(tmp_path, "figure_4_4", *saved, "--config", "length={full_updates: 9}").count("] Training") == 1
    )
    for subwords in ("{size: 9}", "{moses: false}"):
        run(tmp_path, "table_4_2", *saved, "--config", f"length={{subwords: {subwords}}}")
        assert int(read_csv(results / "tables/table_4_2.csv")[0]["value"]) > 0
