"""The steps of docs/curing.md, on a tiny model that has only ever seen single sentences."""

import json
import re
import shlex

import pytest

import phrasebook
from goodlearner.core.locations import ROOT
from making import invoked, read_csv, write
from outside import beside_transformers


@pytest.mark.learning
def test_from_a_finding_to_a_release(tmp_path):
    for language in ("en", "de"):
        lines = phrasebook.sentences(496, language)
        write(tmp_path / f"text.{language}", lines[:400])
        write(tmp_path / f"test.{language}", lines[400:])
    beside_transformers(
        ROOT / "tests/cure/tiny_translator.py", *(tmp_path / each for each in ("tiny", "text.en", "text.de"))
    )
    before = (tmp_path / "tiny/model.safetensors").read_bytes()
    commands = re.findall(r"^goodlearner (.+)", (ROOT / "docs/curing.md").read_text(), re.M)[:3]
    probe, cure, compare = (
        [*shlex.split(each.replace("google-t5/t5-small", "./tiny")), "--only", "joined", "--threads", 1]
        for each in commands
    )

    assert "leaves text out" in invoked(tmp_path, *probe)[1]
    status, said = invoked(tmp_path, *cure)
    assert status == 0 and "Better: chrF in `joined`" in said
    assert json.loads((tmp_path / "cured/cure.json").read_text())["kept"] == [], "it knows no French"
    assert read_csv(tmp_path / "cured/comparison.csv") and not [*tmp_path.glob(".cured*")]
    status, said = invoked(tmp_path, *compare, "--margin", 3)
    assert status == 0 and "Verdict: better." in said, said

    status, said = invoked(tmp_path, *cure)
    assert status == 1 and "is in use" in said
    assert (tmp_path / "tiny/model.safetensors").read_bytes() == before
