"""An exported model gives our translations in stock fairseq and in CTranslate2."""

import os
import re
import subprocess

import pytest
import yaml

from goodlearner.environments import environment
from making import goodlearner, run, write

# Moses parts these in ways that its own detokeniser cannot undo.
PAIRS = {
    "It goes 30 km/h and/or stops.": "Es fährt 30 km/h und/oder „hält“.",
    "A well-known café [A&B].": "Ein 1:1-Café (A&B).",
    "Stop here.": "Halte hier.",
}
SUBWORDS = {
    "fairseq": {"method": "lossless", "size": 40},
    "ctranslate2": {"method": "bpe", "size": 40, "moses": True},
}


def trained(folder, subwords):
    files = {
        split: write(folder / f"{split}.tsv", map("\t".join, 20 * [*PAIRS.items()]))
        for split in ("train", "test")
    }
    write(folder / "test.tsv", ["Go there.\tGeh dorthin."])
    corpus = {"languages": ["en", "de"], "header": False, "valid": files["test"], "shares": {"holdout": 0}}
    recipe = {"width": 32, "updates": 150, "validate_every": 150, "dropout": 0, "pre_norm": True}
    length = {"corpus": "mine", "subwords": subwords, "recipe": recipe}
    write(
        folder / "config.yaml",
        [yaml.safe_dump({"preset": "smoke", "corpora": {"mine": corpus | files}, "length": length})],
    )
    run(folder, "baseline")


@pytest.mark.parametrize("toolkit", SUBWORDS)
def test_its_readme_gives_our_translations_without_goodlearner(toolkit, tmp_path):
    trained(tmp_path, SUBWORDS[toolkit])
    ours = goodlearner(tmp_path, "translate", "mine", stdin="\n".join(PAIRS).encode())
    assert ours.splitlines() == list(PAIRS.values())
    goodlearner(tmp_path, "export", "mine", "--to", toolkit, "out")
    write(tmp_path / "out/input.txt", PAIRS)
    commands = "\n".join(re.findall(r"^    (.*)", (tmp_path / "out/README.md").read_text(), re.M))
    prefix = environment("fairseq-cpu")
    variables = {"PATH": f"{prefix}/bin:/bin:/usr/bin", "PYTHONPATH": ""}
    subprocess.run(["sh", "-ec", commands], cwd=tmp_path / "out", env=os.environ | variables, check=True)
    assert (tmp_path / "out/output.txt").read_text() == ours


def test_what_they_cannot_express_is_refused_and_no_folder_is_overwritten(tmp_path):
    anchored = "length={recipe: {positions: anchored}, bins: [10]}"
    run(tmp_path, "figure_4_8", "--config", "preset=smoke", anchored)
    refusal = goodlearner(tmp_path, "export", "django-target-10", "--to", "fairseq", "new", succeeds=False)
    assert "`anchored` positions act inside attention" in refusal and not (tmp_path / "new").exists()
    run(tmp_path, "figure_4_8", "--config", "preset=smoke", "length={bins: [20]}")
    refusal = goodlearner(
        tmp_path, "export", "django-target-20", "--to", "fairseq", "results", succeeds=False
    )
    assert "is in the way" in refusal
