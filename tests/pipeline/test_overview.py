"""A user's spreadsheet, from a first look to a figure."""

import json

import yaml

from making import goodlearner, read_csv, run, write


def test_quantile_bins_hold_equal_shares_and_the_overview_trains_nothing(tmp_path):
    def pair(number):
        return f"row {number} of {'many ' * (number % 3)}rows;{' '.join(['川'] * (number % 12 + 1))}"

    write(tmp_path / "train.csv", ["English;ja", *map(pair, range(240))])
    write(tmp_path / "test.csv", ["English;ja", *(pair(number).capitalize() for number in range(235, 259))])
    corpus = {
        "languages": ["eng", "jpn"],
        "train": "train.csv",
        "test": "test.csv",
        "shares": {"valid": 0, "holdout": 0},
    }
    corpus["valid"], length = "test.csv", {"corpus": "mine", "bins": {"quantiles": 3}}
    write(
        tmp_path / "config.yaml",
        [yaml.safe_dump({"preset": "smoke", "corpora": {"mine": corpus}, "length": length})],
    )
    results = tmp_path / "results/smoke"

    assert (
        "Training" not in run(tmp_path, "corpus_overview")
        and (results / "figures/corpus_overview.png").exists()
    )
    rows = read_csv(results / "tables/corpus_overview.csv")
    assert list(rows[0]) == ["split", "side", "seed", "metric", "value"]
    facts = {(row["split"], row["side"], row["metric"]): float(row["value"]) for row in rows}
    assert [facts["train", "target", name] for name in ("pairs", "bin_4", "bin_8", "bin_12")] == [
        240,
        80,
        80,
        80,
    ]
    assert (
        facts["test", "target", "ceiling_bleu"] == 100
        and round(facts["test", "source", "near_duplicates"]) == 21
    )

    run(tmp_path, "figure_4_10")
    scores = json.loads(next(results.glob("models/*/*/scores.json")).read_text())
    assert "tok:ja-mecab" in scores["checkpoints"]["chosen"]["test"]["signatures"]["bleu"]
    assert "figure_4_10" in goodlearner(tmp_path, "replot", "figure_4_10", "--config", "preset=smoke")
