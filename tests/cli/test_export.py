"""An exported model gives our translations in stock fairseq and in CTranslate2."""

import json
import os
import re
import subprocess

import pytest
import sentencepiece

from goodlearner.environments import environment
from goodlearner.runtime.overlays import FOR_CTRANSLATE2, overlay_for
from making import goodlearner, run, write

RECIPE = "{width: 32, updates: 150, validate_every: 150, dropout: 0, pre_norm: true}"
CONFIG = [
    "--config",
    "preset=smoke",
    f"length={{recipe: {RECIPE}, bins: [20], decoding: {{max_length: 200}}}}",
]
MODEL, LINES = (
    "django-target-20",
    ["Enter a valid date.", "Delete", "Change password", "This field is required."],
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    run(folder := tmp_path_factory.mktemp("export"), "figure_4_8", *CONFIG)
    return folder


@pytest.fixture(scope="module")
def expected(folder):
    lines = goodlearner(folder, "translate", MODEL, stdin="\n".join(LINES).encode()).splitlines()
    assert len(set(lines)) > 1
    return lines


def as_its_readme_says(folder, toolkit):
    """The commands, and the function that joins subwords."""
    goodlearner(folder, "export", MODEL, "--to", toolkit, toolkit)
    source, target = (
        sentencepiece.SentencePieceProcessor(str(next((folder / toolkit).glob(f"{side}.*.model"))))
        for side in ("source", "target")
    )
    write(folder / toolkit / "test.source", map(" ".join, source.encode(LINES, out_type=str)))
    return "\n".join(
        re.findall(r"^    (.*)", (folder / toolkit / "README.md").read_text(), re.M)
    ), target.decode


def printed(command, folder, overlay=""):
    variables = os.environ | {"PATH": f"{environment('fairseq-cpu')}/bin:/bin", "PYTHONPATH": str(overlay)}
    return subprocess.run(
        command, cwd=folder, env=variables, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def test_stock_fairseq(folder, expected):
    commands, join = as_its_readme_says(folder, "fairseq")
    found = re.findall(r"^H-(\d)\t\S+\t(.*)", printed(["sh", "-ec", commands], folder / "fairseq"), re.M)
    assert [join(subwords.split()) for _, subwords in sorted(found)] == expected


def test_ctranslate2(folder, expected):
    code, join = as_its_readme_says(folder, "ctranslate2")
    code += "\nimport json; print(json.dumps([each.hypotheses[0] for each in results]))"
    overlay = overlay_for(environment("fairseq-cpu"), FOR_CTRANSLATE2)
    assert (
        list(map(join, json.loads(printed(["python", "-c", code], folder / "ctranslate2", overlay))))
        == expected
    )


def test_what_they_cannot_express_is_refused_and_no_folder_is_overwritten(folder):
    anchored = "length={recipe: {positions: anchored}, bins: [10]}"
    run(folder, "figure_4_8", "--config", "preset=smoke", anchored)
    refusal = goodlearner(folder, "export", "django-target-10", "--to", "fairseq", "new", succeeds=False)
    assert "`anchored` positions act inside attention" in refusal and not (folder / "new").exists()
    assert "is in the way" in goodlearner(
        folder, "export", MODEL, "--to", "fairseq", "results", succeeds=False
    )
