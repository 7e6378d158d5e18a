"""`goodlearner probe` and `translate`, on small commands with planted faults."""

import os
import random
import re
import select
import shlex
import subprocess
import sys

import pytest

import phrasebook
from goodlearner.core.locations import ROOT
from making import GOODLEARNER, invoked, read_csv, run, write

LINES = phrasebook.sentences(96, "en")
GIVEN = ["--languages", "en", "de", "--source", "test.en"]
GATE = ["--reference", "test.de", "--fail-on-finding"]
SECRET = "sk-4f9a7c1e2b"


def planted(*fault):
    return "cmd:" + shlex.join([sys.executable, "-S", phrasebook.__file__, *map(str, fault)])


SOUND = planted()


def probe(folder, *arguments):
    return invoked(folder, "probe", *arguments, *GIVEN)


def values(folder, probe, metric, system=None):
    return {
        row["level"]: float(row["value"])
        for row in read_csv(folder / "results/probe/probes.csv")
        if (row["system"], row["probe"], row["metric"]) == (system or row["system"], probe, metric)
    }


def written_under(folder):
    return "".join(
        path.read_text(errors="ignore") + str(path) for path in folder.rglob("*") if path.is_file()
    )


@pytest.fixture
def folder(tmp_path):
    for language in ("en", "de", "cs"):
        write(tmp_path / f"test.{language}", phrasebook.sentences(96, language))
    return tmp_path


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("goodlearner.probes.page.plots", lambda outcomes, kinds: [])


@pytest.mark.parametrize("reference", [[], ["--reference", "test.de"]], ids=["alone", "with a reference"])
def test_each_planted_fault_is_found_at_its_level_and_none_in_a_sound_system(folder, reference):
    systems = {
        "sound": SOUND,
        "cutter": planted("cuts", 40),
        "repeater": planted("repeats", 2),
        "mangler": planted("mangles", 12),
    }
    labels = [word for label in systems for word in ("--label", label)]
    status, output = probe(folder, *systems.values(), *labels, *reference)
    said = {name: output.partition(f"\n{name}\n")[2].partition("\n  Tested")[0] for name in systems}
    said = {name: "\n".join(re.findall(r"^  (?:\d\.|-) (.*)", text, re.M)) for name, text in said.items()}
    assert status == 0 and re.findall(r"Verdict: (.*)\.", output) == ["passed", *3 * ["findings"]]
    assert "faultless" not in output and ("chrF is 100.0" in output) == bool(reference)
    assert values(folder, "joined", "chrf", "sound")["16"] == 100
    assert 32 <= values(folder, "joined", "safe_words", "cutter")["all"] <= 42
    assert re.match(r"Above about \d+ words it leaves text out.*\n.*--max-words.*$", said["cutter"])
    assert values(folder, "joined", "chrf_split", "cutter")["16"] == 100
    assert values(folder, "fragments", "length_ratio", "repeater")["1"] == pytest.approx(3, rel=0.2)
    assert re.match(r"On inputs of up to 2 words it adds text.*$", said["repeater"])
    assert list(values(folder, "names", "copy_accuracy", "mangler").values()) == [100, 100, 0, 0, 0]
    assert re.match(r"It miscopies unknown names of 12 letters or more.*$", said["mangler"])

    rows = read_csv(folder / "results/probe/probes.csv")
    assert list(rows[0]) == ["system", "probe", "level", "seed", "metric", "value"]
    assert {"copy_accuracy_low", "safe_words_high", "kept", "count"} <= {row["metric"] for row in rows}
    page = (folder / "results/probe/probes.html").read_text()
    assert page.count("<del>") > 1 and set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


@pytest.mark.usefixtures("no_plots")
class TestTheVerdict:
    def test_it_checks_for_a_translation_whatever_is_asked_for(self, folder):
        status, output = probe(folder, "cmd:cat", *GATE, "--only", "names")
        assert status == 3 and "96 of 96 lines have the source given back untranslated" in output
        assert set(values(folder, "names", "copy_accuracy").values()) == {100}

    def test_another_language_is_named(self, folder):
        status, output = probe(folder, "cmd:cat >/dev/null; cat test.cs", *GATE[2:], "--only", "length")
        assert status == 3 and "it looks like Czech" in output

    def test_the_statuses(self, folder):
        def status(*arguments):
            return probe(folder, *arguments, "--only", "names")[0]

        mangler = planted("mangles", 4)
        assert [status(SOUND, *GATE), status(mangler, *GATE), status(mangler)] == [0, 3, 0]
        assert [status(SOUND, *GATE, "--limit", 4), status(SOUND, "--limit", 4)] == [4, 0]
        assert status(SOUND, *GATE, "--limit", 32, "--only", "joined") == 4
        assert [status(mangler, "files:later", *GATE), status(mangler, "cmd:false", *GATE)] == [3, 1]

    def test_padding_at_every_length_is_found_and_is_not_taken_for_a_loss(self, folder):
        _, output = probe(folder, planted("pads", 30), *GATE, "--only", "length,joined")
        assert "It says too much: 3." in output and "leaves text out" not in output

    def test_a_bin_with_one_sentence_has_a_score_but_no_interval(self, folder):
        write(folder / "test.en", [*LINES, " ".join(LINES[:6])])
        probe(folder, SOUND, "--only", "length")
        assert values(folder, "length", "length_ratio")["80"] == pytest.approx(1, abs=0.1)
        assert values(folder, "length", "length_ratio_low").keys() == values(
            folder, "length", "count"
        ).keys() - {"80"}

    def test_a_script_without_spaces_is_probed_and_names_are_excused(self, tmp_path):
        lines = [
            "".join(random.Random(seed).choices("我们他是的不在有个这", k=12 + seed % 9)) + "。"
            for seed in range(64)
        ]
        write(tmp_path / "test.zh", lines)
        script = "import sys; [print(line.strip()[:60]) for line in sys.stdin]"
        command = [
            "probe",
            "cmd:" + shlex.join([sys.executable, "-X", "utf8", "-c", script]),
            "--source",
            "test.zh",
        ]
        _, output = invoked(tmp_path, *command, "--languages", "zh", "ja")
        assert "leaves text out" in output and "would not keep a name's Latin letters" in output
        assert 24 <= values(tmp_path, "joined", "safe_words")["all"] <= 31
        demanded = ["--languages", "zh", "zh", "--only", "names", "--fail-on-finding"]
        assert invoked(tmp_path, *command, *demanded)[0] == 4

    def test_a_system_that_knows_only_its_training_text_leans_on_it(self, folder):
        write(folder / "train.en", LINES[::4])
        system = "cmd:awk 'NR == FNR { seen[$0]; next } { print ($0 in seen ? $0 : toupper($0)) }' train.en -"
        write(folder / "test.de", LINES)
        _, output = probe(folder, system, *GATE, "--training", "train.en", "--only", "similarity")
        assert "leans on sentences like its training text" in output
        assert values(folder, "similarity", "bleu")["4"] == 100

    def test_a_glossarys_terms_are_looked_for(self, folder):
        write(folder / "terms.tsv", ["en\tde", "window\tFenster", "table\tTisch", "neighbour\tNachbar"])
        assert probe(folder, SOUND, *GATE, "--only", "terms", "--glossary", "terms.tsv")[0] == 0
        write(folder / "terms.tsv", ["en\tde", "window\tLuke", "table\tTisch", "neighbour\tAnwohner"])
        status, output = probe(folder, SOUND, *GATE, "--only", "terms", "--glossary", "terms.tsv")
        assert status == 3 and "It keeps only 33% of the glossary's terms" in output


@pytest.mark.usefixtures("no_plots")
class TestWhatIsKept:
    def translated(self, folder, *options, system="cmd:sh mine.sh"):
        _, output = probe(folder, system, "--only", "length", *options)
        return sum(map(int, re.findall(r"translating (\d+) inputs", output))), "were reused" in output

    def test_a_broken_system_is_named_and_does_not_stop_the_others(self, folder):
        causes = {
            "head -n 5; echo no key >&2; exit 7": "status 7 after 5 lines\nno key",
            "sed 1d": "wrote 95 lines for 96",
            "awk '{ print; print }'": "wrote more lines than it was given",
            "sleep 60": "was silent for 0.5 seconds",
        }
        systems = [f"cmd:{each}" for each in causes]
        status, output = probe(folder, *systems, f"{SOUND} | tac | tac", "--only", "length", "--timeout", 0.5)
        assert all(
            re.search(f"Error: cmd:{name.split()[0]}.*{cause}", output) for name, cause in causes.items()
        )
        assert status == 1 and "Verdict: passed" in output

    def test_a_command_runs_afresh_unless_it_has_a_version(self, folder):
        write(folder / "mine.sh", ["cat"])
        assert [self.translated(folder), self.translated(folder)] == 2 * [(96, False)]
        first = ["--system-version", "1"]
        assert [self.translated(folder, *first, "--limit", 60), self.translated(folder, *first)] == [
            (60, False),
            (36, True),
        ]
        assert self.translated(folder, "--system-version", "2") == (96, False)

    def test_nothing_is_kept_from_a_batch_that_failed(self, folder):
        write(folder / "mine.sh", ["sed 's/.*//'; exit 1"])
        self.translated(folder, "--system-version", "1")
        write(folder / "mine.sh", ["cat"])
        assert self.translated(folder, "--system-version", "1") == (96, False)

    def test_a_commands_text_is_written_nowhere(self, folder):
        systems = [f"cmd:KEY={SECRET} /bin/cat", f"cmd:sh -c cat {SECRET}", f"cmd:ls --key={SECRET}"]
        _, output = probe(folder, *systems, "--only", "length", "--system-version", "1")
        assert SECRET not in output + written_under(folder / "results") and "--key=…" in output
        assert {row["system"] for row in read_csv(folder / "results/probe/probes.csv")} == {
            "cmd:cat",
            "cmd:sh",
        }

    def test_a_service_is_probed_through_files(self, folder):
        command = ["files:service", "--only", "joined", "--prompt", "{target}: {text}", "--fail-on-finding"]
        status, output = probe(folder, *command)
        assert status == 4 and "save them as service/outputs.txt" in output
        inputs = (folder / "service/inputs.txt").read_text().splitlines()
        outputs = [
            " ".join(phrasebook.translated(line.removeprefix("German: ")).split()[:50]) for line in inputs
        ]
        write(folder / "service/outputs.txt", outputs[1:])
        assert f"has {len(inputs) - 1} lines" in probe(folder, *command)[1]
        (folder / "service/outputs.txt").write_text("\r\n".join(outputs), encoding="utf-8-sig")
        assert "leaves text out" in probe(folder, *command)[1]

    def test_answers_stay_with_the_inputs_that_they_were_for(self, folder):
        command = ["files:service", "--only", "names", "--fail-on-finding", "--seed"]
        probe(folder, *command, 1)
        first = (folder / "service/inputs.txt").read_text().splitlines()
        probe(folder, *command, 2)
        write(folder / "service/outputs.txt", map(phrasebook.translated, first))
        assert [probe(folder, *command, seed)[0] for seed in (1, 2)] == [0, 1]
        (folder / "service/inputs.txt").unlink()
        assert "are gone" in probe(folder, *command, 2)[1]

    def test_users_text_reaches_neither_the_shell_nor_the_page_as_code(self, folder):
        write(folder / "test.en", [f"$(touch ran) <script>{line}" for line in LINES[:48]])
        probe(folder, "cmd:cut -c 1-150", "--only", "joined")
        page = (folder / "results/probe/probes.html").read_text()
        assert "&lt;script&gt;" in page and "<script" not in page and not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--reference", "short.de"], "test.en has 96 lines, but short.de has 1"),
        (["--only", "name"], "The nearest is `names`"),
        (["--only", "terms"], "needs `--glossary`"),
        (["--prompt", "translate"], "must hold {text}"),
        (["--steering", "10"], "`--steering` applies only to our own models"),
        (["--beam", "4"], "`--beam` applies only to our own models and hf: models"),
        (["--label", "a", "--label", "b"], "once for each system"),
    ],
)
def test_a_mistake_is_named(folder, options, cause):
    write(folder / "short.de", ["eins"])
    status, output = probe(folder, "cmd:cat", *options)
    assert status == 1 and cause in output


def test_a_finished_file_gets_the_probes_that_it_can_answer(folder):
    status, output = probe(folder, "output:test.de", *GATE)
    assert status == 0 and "Tested: translation, length, on" in output
    assert probe(folder, "output:test.de", *GATE, "--only", "names")[0] == 4
    assert probe(folder, "output:test.cs", *GATE)[0] == 3
    assert {row["fault"] for row in read_csv(folder / "results/probe/lines.csv")} >= {"language"}
    assert probe(folder, "output:missing.de")[0] == 1 and not [*(folder / "results/probe").iterdir()]


def test_sigterm_ends_the_users_command_too(folder):
    os.mkfifo(folder / "alive")
    with subprocess.Popen([GOODLEARNER, "probe", "cmd:sleep 60 >alive | cat", *GIVEN], cwd=folder) as process:
        with (folder / "alive").open() as pipe:  # which opens once the command runs, and ends with it
            process.terminate()
            assert select.select([pipe], [], [], 20)[0]
        assert process.wait() == 143


def test_translate_refuses_an_option_that_its_system_would_ignore(folder):
    assert invoked(folder, "translate", "hf:any", "--whole-names") == (
        1,
        "Error: `--whole-names` applies only to our own models\n",
    )


def test_splitting_wins_back_what_a_system_cuts_and_streams(folder):
    command = [GOODLEARNER, "translate", "cmd:stdbuf -oL cut -d ' ' -f 1-8", "--max-words", "8"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(long := " ".join(LINES[:20]).encode() + b"\n")
        assert process.stdout.readline() == long
        assert process.communicate(b"\r\nshort")[0] == b"\nshort\n" and not process.returncode


@pytest.fixture
def settings(folder):
    for language in ("en", "de"):
        write(
            folder / f"train.{language}",
            [f"{line} {number}" for number, line in enumerate(phrasebook.sentences(99, language))],
        )
    corpus = (
        "{languages: [en, de], train: [train.en, train.de], test: [test.en, test.de], shares: {valid: 0}}"
    )
    return ["preset: smoke", f"corpora: {{mine: {corpus}}}"]


def test_the_target_runs_a_plugins_probe(folder, settings):
    own = f"plugins: [{ROOT / 'examples/own_probe.py'}]", "probes: {corpus: mine, only: [emphasis]}"
    write(folder / "mine.yaml", [*settings, *own, f"systems: [{SOUND} | tr -d '*']"])
    assert "It keeps only 0% of bold words" in run(folder, "probes", "--configfile", "mine.yaml")
    assert "Markdown" in (folder / "results/smoke/probes.html").read_text()


def test_the_target_runs_a_command_afresh_and_never_writes_it_down(folder, settings):
    settings += ["probes: {corpus: mine, only: [joined]}"]
    write(folder / "mine.yaml", [*settings, f"systems: ['cmd:KEY={SECRET} sh mine.sh']"])
    write(folder / "mine.sh", [SOUND.removeprefix("cmd:")])
    assert "Verdict: passed" in run(folder, "probes", "--configfile", "mine.yaml")
    write(folder / "mine.sh", [planted("cuts", 30).removeprefix("cmd:")])
    assert "leaves text out" in run(folder, "probes", "--configfile", "mine.yaml")
    assert {row["system"] for row in read_csv(folder / "results/smoke/probes.csv")} == {"cmd:sh"}
    assert SECRET not in written_under(folder / "results") + written_under(folder / ".snakemake")
