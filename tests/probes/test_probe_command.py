"""`goodlearner probe` and `translate`, on small commands with planted faults."""

import random
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from making import GOODLEARNER, goodlearner, read_csv, run, write

WORDS = [first + second for first in "bdklmnpst" for second in ("a", "ei", "ou", "ana", "ito")]
LINES = [" ".join(random.Random(seed).choices(WORDS, k=5 + seed % 14)) + "." for seed in range(96)]
GIVEN = ["--languages", "en", "de", "--source", "test.en"]


def planted(fault, level):
    return "cmd:" + shlex.join(
        [sys.executable, str(Path(__file__).with_name("planted.py")), fault, str(level)]
    )


def values(folder, system, probe, metric):
    return {
        row["level"]: float(row["value"])
        for row in read_csv(folder / "results/probe/probes.csv")
        if (row["system"], row["probe"], row["metric"]) == (system, probe, metric)
    }


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "test.en", LINES)
    return tmp_path


@pytest.mark.parametrize("reference", [[], ["--reference", "test.en"]], ids=["alone", "with a reference"])
def test_each_planted_fault_is_found_at_its_level_and_none_in_cat(folder, reference):
    systems = cat, cutter, repeater, mangler = (
        "cmd:cat",
        *map(planted, ["cuts", "repeats", "mangles"], [40, 2, 12]),
    )
    output = goodlearner(folder, "probe", *systems, *GIVEN, *reference)
    said = {name: output.partition(f"\n{name}\n")[2].partition("\n\n")[0] for name in systems}
    assert "faultless" in said[cat] and values(folder, cat, "joined", "chrf")["16"] == 100
    assert 36 <= values(folder, cutter, "joined", "safe_words")["all"] <= 40
    assert re.match(r"  - Above about \d+ words it leaves text out.*\n.*--max-words.*$", said[cutter])
    assert values(folder, cutter, "joined", "chrf_split")["16"] == 100
    assert values(folder, repeater, "fragments", "length_ratio") == {"1": 3, "2": 3, "4": 1}
    assert re.match(r"  - On inputs of up to 2 words it adds text.*$", said[repeater])
    assert list(values(folder, mangler, "names", "copy_accuracy").values()) == [100, 100, 0, 0, 0]
    assert re.match(r"  - It miscopies unknown names of 12 letters or more.*$", said[mangler])

    rows = read_csv(folder / "results/probe/probes.csv")
    assert list(rows[0]) == ["system", "probe", "level", "seed", "metric", "value"]
    assert {"copy_accuracy_low", "safe_words_high", "count"} <= {row["metric"] for row in rows}
    page = (folder / "results/probe/probes.html").read_text()
    assert page.count("<del>") > 1 and set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


def test_padding_at_every_length_is_found_and_is_not_taken_for_a_loss(folder):
    output = goodlearner(folder, "probe", planted("pads", 3), *GIVEN, "--reference", "test.en")
    assert "It says too much: 3." in output and "leaves text out" not in output


def test_a_bin_with_one_sentence_has_a_score_but_no_interval(tmp_path):
    write(tmp_path / "test.en", [*LINES, " ".join(WORDS[:35]) + "."])
    goodlearner(tmp_path, "probe", "cmd:cat", *GIVEN, "--only", "length")
    assert values(tmp_path, "cmd:cat", "length", "length_ratio")["40"] == 1
    assert list(values(tmp_path, "cmd:cat", "length", "length_ratio_low")) == ["5", "10", "15", "20"]


def test_a_script_without_spaces_is_probed_and_names_are_excused(tmp_path):
    lines = [
        "".join(random.Random(seed).choices("我们他是的不在有个这", k=12 + seed % 9)) + "。"
        for seed in range(64)
    ]
    write(tmp_path / "test.zh", lines)
    script = "import sys; [print(line.strip()[:60]) for line in sys.stdin]"
    cutter = "cmd:" + shlex.join([sys.executable, "-X", "utf8", "-c", script])
    output = goodlearner(tmp_path, "probe", cutter, "--languages", "zh", "ja", "--source", "test.zh")
    assert "leaves text out" in output and "would not keep a name's Latin letters" in output
    assert 24 <= values(tmp_path, cutter, "joined", "safe_words")["all"] <= 31


def test_a_system_that_knows_only_its_training_text_leans_on_it(folder):
    write(folder / "train.en", LINES[::4])
    system = "cmd:awk 'NR == FNR { seen[$0]; next } { print ($0 in seen ? $0 : toupper($0)) }' train.en -"
    options = ["--reference", "test.en", "--training", "train.en", "--only", "similarity"]
    assert "leans on sentences like its training text" in goodlearner(
        folder, "probe", system, *GIVEN, *options
    )
    assert values(folder, system, "similarity", "bleu")["4"] == 100


def test_a_finding_fails_only_when_asked_to(folder):
    def status(system):
        command = [GOODLEARNER, "probe", system, *GIVEN, "--only", "names", "--fail-on-finding"]
        return subprocess.run(command, cwd=folder, capture_output=True).returncode

    assert (status("cmd:cat"), status(planted("mangles", 4))) == (0, 3)


def test_a_broken_system_is_named_and_does_not_stop_the_others(folder):
    causes = {
        "cmd:head -n 5; echo no licence >&2; exit 7": "status 7 after 5 lines\nno licence",
        "cmd:sed 1d": "wrote 95 lines for 96",
        "cmd:sed p": "wrote more lines than it was given",
        "cmd:sleep 60": "was silent for 1 seconds",
    }
    options = [*GIVEN, "--only", "length", "--timeout", "1"]
    output = goodlearner(folder, "probe", *causes, "cmd:tac | tac", *options, succeeds=False)
    assert all(re.search(f"Error: {re.escape(name)}.*{cause}", output) for name, cause in causes.items())
    assert "cmd:tac | tac\n  - It is faultless" in output
    again = goodlearner(folder, "probe", *list(causes)[:2], *options, succeeds=False)
    assert re.findall(r"translating (\d+) inputs", again) == ["91", "96"], "misaligned lines are not kept"


def test_nothing_is_translated_twice_until_the_system_changes(folder):
    def translated(*options):
        output = goodlearner(folder, "probe", "cmd:sh mine.sh", *GIVEN, "--only", "length", *options)
        return sum(map(int, re.findall(r"translating (\d+) inputs", output)))

    write(folder / "mine.sh", ["cat"])
    assert [translated("--limit", "60"), translated()] == [60, 36]
    write(folder / "mine.sh", ["cut -c 1-9"])
    assert translated() == 96


def test_a_service_is_probed_through_files(folder):
    command = ["probe", "files:service", *GIVEN, "--only", "joined", "--prompt", "{target}: {text}"]
    assert "save them as service/outputs.txt" in goodlearner(folder, *command)
    inputs = (folder / "service/inputs.txt").read_text().splitlines()
    outputs = [" ".join(line.removeprefix("German: ").split()[:50]) for line in inputs]
    write(folder / "service/outputs.txt", outputs[1:])
    assert f"has {len(inputs) - 1} lines" in goodlearner(folder, *command, succeeds=False)
    (folder / "service/outputs.txt").write_text("\r\n".join(outputs), encoding="utf-8-sig")
    assert "leaves text out" in goodlearner(folder, *command)


def test_users_text_reaches_neither_the_shell_nor_the_page_as_code(tmp_path):
    write(tmp_path / "test.en", [f"$(touch ran) <script>{line}" for line in LINES[:48]])
    goodlearner(tmp_path, "probe", "cmd:cut -c 1-150", *GIVEN, "--only", "joined")
    page = (tmp_path / "results/probe/probes.html").read_text()
    assert "&lt;script&gt;" in page and "<script" not in page and not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--reference", "short.de"], "test.en has 96 lines, but short.de has 1"),
        (["--only", "name"], "The nearest is `names`"),
        (["--prompt", "translate"], "must hold {text}"),
    ],
)
def test_a_mistake_is_named(folder, options, cause):
    write(folder / "short.de", ["eins"])
    assert cause in goodlearner(folder, "probe", "cmd:cat", *GIVEN, *options, succeeds=False)


def test_splitting_wins_back_what_a_system_cuts_and_streams(folder):
    command = [GOODLEARNER, "translate", planted("cuts", 8), "--max-words", "8"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(long := " ".join(LINES[:20]).encode() + b"\n")
        assert process.stdout.readline() == long
        assert process.communicate(b"\r\nshort")[0] == b"\nshort\n" and not process.returncode


def test_the_probes_are_a_target(folder):
    corpus = "corpora={mine: {languages: [en, de], train: [test.en, test.de], test: [test.en, test.de]}}"
    write(folder / "test.de", LINES)
    config = ["--config", "preset=smoke", corpus, "probes={corpus: mine, only: [joined]}"]
    assert "leaves text out" in run(folder, "probes", *config, "systems={cutter: 'cmd:cut -c 1-150'}")
    assert {row["system"] for row in read_csv(folder / "results/smoke/probes.csv")} == {"cutter"}
