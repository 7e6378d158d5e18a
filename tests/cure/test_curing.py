"""The steps of docs/curing.md, on a tiny model that has only ever seen single sentences."""

import json
import random
import re
import shlex

import pytest

import phrasebook
from goodlearner.core.locations import ROOT
from making import invoked, read_csv, write
from outside import beside_transformers


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cure")
    for language in ("en", "de"):
        lines = phrasebook.sentences(496, language)
        write(folder / f"text.{language}", lines[:400])
        write(folder / f"test.{language}", lines[400:])
    beside_transformers(
        ROOT / "tests/cure/tiny_translator.py", *(folder / each for each in ("tiny", "text.en", "text.de"))
    )
    return folder


@pytest.mark.learning
def test_a_cure_that_makes_the_model_worse_writes_none(folder):
    """Its references give each source's words in a new order, which a short training cannot learn."""
    lines = (line.split() for line in phrasebook.sentences(400, "de"))
    write(
        folder / "odd.de",
        (" ".join(random.Random(at).sample(each, len(each))) for at, each in enumerate(lines)),
    )
    options = ["--languages", "en", "de", "--source", "text.en", "--reference", "odd.de", "--keep", "de"]
    status, said = invoked(
        folder, "cure", "hf:./tiny", *options, "--only", "joined", "--updates", 150, "--out", "odd"
    )
    assert (
        status == 3 and "so it was not written" in said and not [*folder.glob("odd"), *folder.glob(".odd*")]
    )


def test_the_comparisons_folder_is_refused_at_the_start(folder):
    options = ["--languages", "en", "de", "--source", "text.en", "--out", "results/cure"]
    status, said = invoked(folder, "cure", "hf:./tiny", *options)
    assert status == 1 and "Name another `--out`" in said and "translating" not in said


def test_from_a_finding_to_a_release(folder):
    before = (folder / "tiny/model.safetensors").read_bytes()
    commands = re.findall(r"^goodlearner (.+)", (ROOT / "docs/curing.md").read_text(), re.M)[:3]
    probe, cure, compare = (
        [*shlex.split(each.replace("google-t5/t5-small", "./tiny")), "--only", "joined", "--threads", 1]
        for each in commands
    )

    assert "leaves text out" in invoked(folder, *probe)[1]
    status, said = invoked(folder, *cure)
    assert status == 0 and "It is better: on inputs of" in said, said
    assert json.loads((folder / "cured/cure.json").read_text())["kept"] == [], "it knows no French"
    assert read_csv(folder / "cured/comparison.csv") and not [*folder.glob(".cured*")]
    # Each processor trains another toy model, and some of those repeat themselves on a line.
    status, said = invoked(folder, *compare, "--margin", 3, "--allow", 2)
    assert status == 0 and "Verdict: better." in said, said

    status, said = invoked(folder, *cure)
    assert status == 1 and "is in use" in said
    assert (folder / "tiny/model.safetensors").read_bytes() == before
