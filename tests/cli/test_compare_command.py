"""`goodlearner compare`, on small commands with planted faults."""

import shlex
import sys

import pytest

import phrasebook
from goodlearner.core.locations import ROOT
from making import invoked, read_csv, write

GATE = ["--reference", "test.de", "--fail-on-regression"]


def planted(*fault):
    return "cmd:" + shlex.join([sys.executable, "-S", phrasebook.__file__, *map(str, fault)])


SOUND, CUTS = planted(), planted("cuts", 40)


@pytest.fixture
def compare(tmp_path):
    for language in ("en", "de"):
        write(tmp_path / f"test.{language}", phrasebook.sentences(96, language))
    return lambda *given: invoked(
        tmp_path, "compare", *given, "--languages", "en", "de", "--source", "test.en"
    )


def differences(folder):
    rows = read_csv(folder / "results/compare/comparison.csv")
    assert list(rows[0]) == ["probe", "level", "seed", "metric", "value"]
    return {(row["probe"], row["level"], row["metric"]): float(row["value"]) for row in rows}


def test_a_fault_that_both_have_is_no_regression(compare, tmp_path):
    status, said = compare(CUTS, CUTS, *GATE, "--only", "joined")
    assert status == 0 and "still has a fault" in said and "Verdict: the same within the margin." in said
    assert set(differences(tmp_path).values()) == {0}


def test_a_new_fault_is_a_regression_and_its_cure_an_improvement(compare, tmp_path):
    status, said = compare(SOUND, CUTS, *GATE, "--only", "joined")
    assert status == 3 and "Verdict: worse." in said
    assert "1. Above about" in said and "What to do: Split long inputs" in said
    lost = differences(tmp_path)
    assert lost["joined", "1", "chrf"] == 0 and lost["joined", "8", "length_ratio_high"] < -0.5
    status, said = compare(CUTS, SOUND, *GATE, "--only", "joined")
    assert status == 0 and "Verdict: better." in said
    assert differences(tmp_path)["joined", "8", "chrf"] == -lost["joined", "8", "chrf"]


def test_a_regression_outweighs_an_improvement(compare):
    status, said = compare(CUTS, planted("mangles", 12), *GATE, "--only", "joined,names")
    assert status == 3 and "It is better: on inputs of" in said and "1. It miscopies unknown names" in said


def test_without_the_flag_a_regression_ends_with_0_and_a_failure_with_1(compare, tmp_path):
    status, said = compare(SOUND, "cmd:cat", "--only", "names")
    assert status == 0 and "Verdict: worse." in said
    assert compare(SOUND, "cmd:false")[0] == 1 and not [*(tmp_path / "results/compare").iterdir()]


def test_changed_outputs_cannot_pass_without_a_reference(compare):
    gate = "--fail-on-regression", "--only", "names"
    status, said = compare(SOUND, f"{SOUND} | sed s/kaufte/fand/", *gate)
    assert status == 4 and "Only a `--reference`" in said
    assert compare(SOUND, SOUND, *gate)[0] == 0


def test_without_a_margin_a_system_is_still_the_same_as_itself(compare):
    status, said = compare(CUTS, CUTS, *GATE, "--only", "joined", "--margin", 0)
    assert status == 0 and "Verdict: the same within the margin." in said


def test_a_few_lines_cannot_pass(compare):
    assert compare(SOUND, SOUND, *GATE, "--limit", 2)[0] == 4


def test_two_finished_files_are_compared(compare, tmp_path):
    write(tmp_path / "short.de", (line.rpartition(" ")[0] + "." for line in phrasebook.sentences(96, "de")))
    assert compare("output:test.de", "output:short.de", *GATE)[0] == 3
    assert compare("output:short.de", SOUND, *GATE)[0] == 0


def test_two_folders_get_their_inputs_in_one_run(compare, tmp_path):
    assert compare("files:old", "files:new", *GATE)[0] == 4
    assert (tmp_path / "old/inputs.txt").read_text() == (tmp_path / "new/inputs.txt").read_text()


def test_the_page_shows_what_changed_as_text_and_no_command(compare, tmp_path):
    compare(SOUND, f"{SOUND} | sed 's/kaufte/<script>/' # sk-4f9a7c", "--only", "names")
    page = (tmp_path / "results/compare/comparison.html").read_text()
    assert "<del>kaufte </del>" in page and "<ins>&lt;script&gt; </ins>" in page and "sk-4f9a7c" not in page


def test_a_plugins_probe_is_run_and_compared(compare, tmp_path):
    own = "--plugin", ROOT / "examples/own_probe.py", "--only", "emphasis"
    careless = f"{SOUND} | tr -d '*'"
    assert compare(SOUND, careless, *GATE, *own)[0] == 3
    assert differences(tmp_path)["emphasis", "bold", "kept"] == -100
    _, said = invoked(tmp_path, "probe", careless, *own, "--languages", "en", "de", "--source", "test.en")
    assert "It keeps only 0% of bold words" in said
    assert "Markdown" in (tmp_path / "results/probe/probes.html").read_text()
