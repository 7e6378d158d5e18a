"""With nothing set but the corpus, a run fits its bins and its cap to that corpus, and warns of nothing."""

import json
import random
import re

import pytest
import yaml

from goodlearner.core.descriptions.models import Model
from goodlearner.pipeline.planning.surveys import awaited_surveys
from goodlearner.pipeline.targets import configured_targets
from goodlearner.studies.loading import load_config
from making import goodlearner, read_csv, run, write

WORDS = [first + second + third for first in "bdklm" for second in "aeiou" for third in "nrst"]


def own_corpus(folder, **more):
    """Sentences of about 25 words, and a few of 90."""
    generator, files = random.Random(0), {}
    for split, count in {"train": 1500, "valid": 20, "test": 300}.items():
        lengths = [90, *(round(generator.lognormvariate(3.1, 0.35)) for _ in range(count - 1))]
        lines = (" ".join(generator.choices(WORDS, k=length)) for length in lengths)
        files[split] = write(folder / f"{split}.tsv", (f"{line}\t{line.upper()}" for line in lines))
    corpus = {"languages": ["fi", "et"], "header": False, "shares": {"holdout": 0}} | files
    return {"preset": "smoke", "corpora": {"mine": corpus}, "length": {"corpus": "mine"} | more}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The folder, and what a dry run and then a real one printed."""
    folder = tmp_path_factory.mktemp("defaults")
    write(folder / "config.yaml", [yaml.safe_dump(own_corpus(folder))])
    dry = run(folder, "figure_4_4", "-n") + goodlearner(folder, "plan", "figure_4_4")
    assert not (folder / "results").exists()
    return folder, dry, run(folder, "figure_4_4", "table_4_2")


def test_the_bins_hold_the_corpus_and_the_rest_is_counted(finished):
    folder, dry, output = finished
    assert dry.count("follow from the corpus") == 2 and "Warning" not in output
    rows = [row for row in read_csv(folder / "results/smoke/tables/table_4_2.csv") if row["side"] == "target"]
    pairs = {int(row["bin"]): int(row["value"]) for row in rows if row["metric"] == "pairs"}
    (beyond,) = (int(row["value"]) for row in rows if row["metric"] == "beyond_last_bin")
    assert 4 <= len(pairs) <= 6 and sum(pairs.values()) + beyond == 1500 and 0 < beyond <= 75
    assert yaml.safe_load((folder / "results/smoke/config.yaml").read_text())["length"]["bins"] == list(pairs)
    assert "Nothing to be done" in run(folder, "figure_4_4") and "figure_4_4" in goodlearner(folder, "replot")


def test_one_cap_lies_above_every_reference_and_unended_outputs_are_a_result(finished):
    folder, _, output = finished
    paths = folder.glob("results/smoke/models/*/*/scores.json")
    tests = [json.loads(path.read_text())["checkpoints"]["chosen"]["test"] for path in paths]
    (cap,) = {test["cap"] for test in tests}
    assert cap > max(tests[0]["sentences"]["target_length"]) >= 90
    unended = sum(sum(test["sentences"]["capped"]) for test in tests)
    assert (f"Note: {unended:,} of {300 * len(tests):,} outputs never ended" in output) == bool(unended)


def test_the_passes_are_told_before_training_and_are_those_that_it_makes(finished):
    folder, _, output = finished
    before = output.partition("] Training")[0]
    assert "set `length.recipe.updates` to" in before
    for path in folder.glob("results/smoke/models/*/model.json"):
        model, name = json.loads(path.read_text()), path.parent.name.rpartition("-")[0]
        passes, pairs = re.search(rf"{name} gets ([\d.]+) passes over its ([\d,]+) pairs", before).groups()
        assert pairs == f"{model['pairs']['trained_on']:,}"
        assert model["target_tokens"] == pytest.approx(8 * 256, rel=0.1)
        if name == "mine":
            ids = json.loads(next(folder.glob("results/smoke/data/*/ids.json")).read_text())["train"]["et"]
            assert float(passes) == pytest.approx(8 * 256 / (ids["subwords"] + ids["sentences"]), rel=0.05)


def test_a_stated_cap_below_the_references_is_named_before_training(finished):
    changes = "length={full_updates: 3, decoding: {max_length: 9}}"
    before = run(finished[0], "baseline", "--config", changes).partition("] Training")[0]
    assert "Warning: the cap of 9 subwords is below" in before and "set `length.full_updates` to" in before


def test_stated_bins_and_those_of_the_thesis_stay(tmp_path):
    def settings(**changes):
        return load_config(own_corpus(tmp_path) | changes).length_settings("length")

    assert settings().bin_choice and settings(preset="workstation").bin_choice
    assert settings(length={"subwords": {"size": 99}}).bin_choice
    for kept, bins in [
        (settings(length={"corpus": "mine", "bins": [7, 9]}), [7, 9]),
        (settings(preset="thesis"), list(range(10, 101, 10))),
        (settings(preset="thesis-open"), list(range(10, 101, 10))),
        (settings(length={"subwords": {"size": "500"}}), [5, 10, 20]),
    ]:
        assert (kept.bins, kept.bin_choice) == (bins, None)


def test_the_study_of_names_keeps_the_long_pairs_of_another_corpus(tmp_path):
    config = load_config(own_corpus(tmp_path) | {"preset": "laptop", "entities": {"corpus": "mine"}})
    models = [
        each for each in configured_targets(config)["figure_4_17"].lineage.values() if isinstance(each, Model)
    ]
    assert {each.recipe.max_length for each in models} == {1024}


def test_only_a_target_with_bins_waits_for_the_corpus(tmp_path):
    everything = configured_targets(load_config(own_corpus(tmp_path)))
    names = ["table_4_1", "baseline", "corpus_overview", "figure_4_4"]
    assert [len(awaited_surveys(everything[name])) for name in names] == [0, 0, 0, 1]
