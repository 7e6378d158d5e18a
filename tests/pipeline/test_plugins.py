import json
import re
import shutil

import pytest

from goodlearner.core.errors import UserError
from goodlearner.core.locations import ROOT
from goodlearner.pipeline.targets import configured_targets
from goodlearner.runtime.plugins import installed_plugins
from goodlearner.studies.loading import load_config
from making import goodlearner, read_csv, run, write

EXAMPLE = ROOT / "examples/plugin.py"
DIAGONAL = """
def diagonal(recipe):
    import torch
    from goodlearner.nn.positions import Sinusoidal

    class Diagonal(Sinusoidal):
        def biased_to_source(self, bias, places, source_lengths):
            return bias - (places[:, None] - torch.arange(bias.size(-1))).abs()

    return Diagonal(recipe)

def register(registry):
    registry.add_positions("diagonal", diagonal)
"""


def test_the_example_and_a_position_scheme_train_and_outlive_their_files(tmp_path):
    shutil.copy(EXAMPLE, tmp_path)
    write(tmp_path / "diagonal.py", [DIAGONAL])
    config = [
        "preset=smoke",
        "plugins=[plugin.py, diagonal.py]",
        "positions={schemes: [sinusoidal, diagonal]}",
    ]
    run(tmp_path, "noise", "positions", "--config", *config)
    results = tmp_path / "results/smoke"
    assert {row["method"] for row in read_csv(results / "tables/noise.csv")} == {
        "plain",
        "small embeddings",
        "dropout 0.1",
    }
    assert {row["positions"] for row in read_csv(results / "figures/positions.csv")} == {
        "sinusoidal",
        "diagonal",
    }
    summaries = {path.parent: json.loads(path.read_text()) for path in results.glob("models/*/model.json")}
    assert len({each["curve"][-1]["loss"] for each in summaries.values()}) == len(summaries) == 7
    listed = [
        line.split("|")[-2].strip()
        for line in goodlearner(tmp_path, "list", "models").splitlines()
        if "BLEU" in line
    ]
    assert len(set(listed)) == 3 and "" in listed

    for name in ("plugin.py", "diagonal.py", "results/smoke/tables/noise.csv"):
        (tmp_path / name).unlink()
    assert "noise.md" in goodlearner(tmp_path, "replot", "noise")
    folder = next(
        folder for folder, each in summaries.items() if "@" in each["settings"]["recipe"]["positions"]
    )
    assert goodlearner(tmp_path, "translate", folder, "--max-length", "3", stdin=b"a\n").strip()


def folders(tmp_path, source):
    write(tmp_path / "mine.py", [source])
    return set(configured_targets(load_config({"plugins": [str(tmp_path / "mine.py")]}))["noise"].lineage)


def test_a_plugins_code_names_what_it_makes_but_its_comments_do_not(tmp_path):
    source = EXAMPLE.read_text()
    before = folders(tmp_path, source)
    assert folders(tmp_path, source.replace("Hides some", "Masks some") + "# a note") == before
    assert len(before - folders(tmp_path, source.replace("< rate", "> rate"))) == 4


def test_a_recipe_names_methods_with_checked_options():
    def recipe(**methods):
        return (
            load_config({"plugins": [str(EXAMPLE)], "length": {"recipe": methods}}).sections["length"].recipe
        )

    assert recipe(transforms={"source_dropout": {"rate": "0.3"}}).transforms[0].options == (("rate", 0.3),)
    for methods, message in [
        ({"transforms": {"source_dropout": {"rat": 1}}}, "The nearest is `rate`"),
        ({"regularizers": {"small_embeddings": {"strength": "nan"}}}, "finite"),
        ({"regularizers": ["l3"]}, "has no `l3`"),
        ({"positions": {"rotary": {"base": 2}}}, "has no option `base`"),
        ({"positions": {"rotary": {}, "alibi": {}}}, "must name one scheme"),
        ({"positions": "rotory"}, "The nearest is `rotary`"),
    ]:
        with pytest.raises(UserError, match=message):
            recipe(**methods)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def register(registry): registry.add_positions('rotary', print)", "`rotary` is taken twice"),
        ("import no_such_library", "inside the function that needs it"),
        ("x = 1", r"needs a function `register\(registry\)`"),
        ("def", "not valid Python"),
        (EXAMPLE.read_text().replace('Target("noise"', 'Target("table_4_1"'), "`table_4_1` is taken twice"),
    ],
    ids=range(5),
)
def test_a_faulty_plugin_is_named(source, message, tmp_path):
    with pytest.raises(UserError, match=message):
        folders(tmp_path, source)


def test_an_installed_package_is_found_through_its_entry_point(tmp_path, monkeypatch, request):
    for folder in ("noisy", "noisy-1.dist-info"):
        (tmp_path / folder).mkdir()
    write(tmp_path / "noisy/__init__.py", ["from noisy.inner import register as add"])
    shutil.copy(EXAMPLE, tmp_path / "noisy/inner.py")
    write(tmp_path / "noisy-1.dist-info/METADATA", ["Name: noisy", "Version: 1"])
    write(
        tmp_path / "noisy-1.dist-info/entry_points.txt",
        ["[goodlearner.plugins]", "noisy = noisy:add"],
    )
    monkeypatch.syspath_prepend(tmp_path)
    installed_plugins.cache_clear()
    request.addfinalizer(installed_plugins.cache_clear)
    config = load_config({})
    assert "noise" in configured_targets(config) and config.plugins[0].files == (
        "noisy/__init__.py",
        "noisy/inner.py",
    )


def test_a_scheme_from_the_manual_is_swept_and_judged(tmp_path):
    section = (ROOT / "docs/extending.md").read_text().partition("## Does my method win?")[2]
    code, config, command = re.findall(r"```\w+\n(.+?)```", section, re.S)[:3]
    assert code in (ROOT / "examples/own_positions.py").read_text()
    write(tmp_path / "own_positions.py", [code])
    write(tmp_path / "own_positions.yaml", [config, "preset: smoke"])
    goodlearner(tmp_path, *command.split()[1:])
    tables = tmp_path / "results/smoke/tables"
    rows = [
        row for row in read_csv(tables / "baseline.csv") if row["metric"] in ("bleu", "chrf", "length_ratio")
    ]
    assert len(rows) == 3 * 3 * 3
    losses = {
        json.loads(path.read_text())["curve"][-1]["loss"]
        for path in tables.parent.glob("models/*/model.json")
    }
    assert len(losses) == 9, "the option reaches the model"
    lead = [line.split("|") for line in (tables / "baseline.md").read_text().splitlines() if "|" in line][2:5]
    assert [line[1].strip() for line in lead] == ["sinusoidal", "diagonal (slope 0.1)", "diagonal (slope 1)"]
    assert all(re.match(r" (better|worse|undecided)", line[5]) for line in lead[1:])
    assert (tables / "baseline.tex").read_text().count(r"\toprule") == 2
