"""Snakemake's own tools work on the workflow, and say the same before and after a run."""

import base64
import re
import shutil
import subprocess
import sys
import tarfile

import pytest
import yaml
from sacrebleu import corpus_chrf

from goodlearner.core.locations import ROOT
from making import goodlearner, read_csv, run, write
from stand_ins import own_length_study

FIGURE = "results/smoke/figures/figure_4_4.pdf"


def graph_of(folder, *arguments):
    """Return the edges between the labels of Snakemake's drawing."""
    drawing = run(folder, *arguments)
    labels = dict(re.findall(r'(\d+)\[label = "(.*?)"', drawing))
    return {(labels[one], labels[other]) for one, other in re.findall(r"(\d+) -> (\d+)", drawing)}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A folder with Figure 4.4 on a user's own corpus, and the graph from before the run."""
    folder = tmp_path_factory.mktemp("tools")
    (folder / "config.yaml").write_text(yaml.safe_dump({"preset": "smoke"} | own_length_study(folder)))
    before = graph_of(folder, FIGURE, "--dag")
    assert not (folder / "results").exists()
    run(folder, FIGURE)
    return folder, before


@pytest.fixture
def folder(finished):
    return finished[0]


def test_the_graph_is_the_same_after_the_run(finished):
    folder, before = finished
    assert graph_of(folder, FIGURE, "--dag") == before
    rules = [(one.partition("\\")[0], other.partition("\\")[0]) for one, other in before]
    assert (rules.count(("train", "translate")), rules.count(("translate", "draw_figure_4_4"))) == (3, 3)


def test_the_longest_training_starts_first_and_each_model_is_tested_at_once(tmp_path):
    config = {"preset": "smoke"} | own_length_study(tmp_path, full_updates=9)
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    jobs = re.findall(r"\] (Training|Testing) models/mine(-target)?", run(tmp_path, FIGURE, "--cores", "1"))
    assert [verb for verb, _ in jobs] == ["Training", "Testing"] * 3
    assert jobs[0] == ("Training", "")


def test_the_manual_shows_the_graph_that_snakemake_draws(tmp_path):
    drawing = run(tmp_path, "figure_4_4", "--rulegraph", "mermaid-js", "--config", "preset=smoke")

    def edges(text):
        rules = dict(re.findall(r"(id\d+)\[(.+)\]", text))
        return {(rules[one], rules[other]) for one, other in re.findall(r"(id\d+) --> (id\d+)", text)}

    assert edges(drawing) == edges((ROOT / "docs/architecture.md").read_text()) != set()


def test_the_summary_has_every_output_and_none_has_changed(folder):
    lines = [line.split("\t") for line in run(folder, FIGURE, "--summary").splitlines() if "\t" in line][1:]
    assert sum(line[0].endswith("/model.json") for line in lines) == 3
    assert {(line[-2], line[-1]) for line in lines} == {
        ("ok", "no update"),
        ("removed temp file", "no update"),
    }
    assert "results/" not in run(folder, FIGURE, "--list-changes", "input")
    # `--list-changes params` lists every output of any workflow, so the trigger itself is asked.
    assert "Nothing to be done" in run(folder, FIGURE, "-n", "--rerun-triggers", "params", "code", "input")


def test_the_report_has_the_workflow_its_times_and_a_caption(folder, tmp_path):
    run(folder, FIGURE, "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert {"train", "translate", "encode"} <= set(re.findall(r'"rule": "(\w+)", "runtime": \d', page))
    assert "models trained on one target length" in page
    assert base64.b64encode((folder / FIGURE).read_bytes()).decode() in page


def test_the_archive_has_the_users_corpus(folder, tmp_path):
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    run(folder, FIGURE, "--archive", tmp_path / "archive.tar")
    with tarfile.open(tmp_path / "archive.tar") as archive:
        assert {"train.tsv", "valid.tsv", "test.tsv"} <= set(archive.getnames())


def test_the_linter_finds_nothing(tmp_path):
    assert "good condition" in run(tmp_path, "--lint")


def test_a_dry_run_does_not_read_the_corpus_to_choose_its_bins(tmp_path):
    config = {"preset": "smoke"} | own_length_study(tmp_path, bins={"quantiles": 3})
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    assert "checkpoint" in run(tmp_path, "figure_4_4", "-n") and not (tmp_path / "results").exists()


def test_a_figure_does_not_outlive_its_bins_even_without_snakemakes_records(folder, tmp_path):
    shutil.copytree(folder / "results", tmp_path / "results")
    shutil.copy(folder / "config.yaml", tmp_path)
    run(tmp_path, FIGURE, "--config", "length={bins: {quantiles: 1}}")
    assert len({row["test_bin"] for row in read_csv(tmp_path / FIGURE.replace(".pdf", ".csv"))}) == 1
    assert "Training" not in run(tmp_path, FIGURE)
    assert {row["test_bin"] for row in read_csv(tmp_path / FIGURE.replace(".pdf", ".csv"))} == {"4", "8"}


def test_a_copy_with_new_times_is_checked_and_trains_nothing(folder, tmp_path):
    shutil.copytree(folder / "results", tmp_path / "results")
    shutil.copy(folder / "config.yaml", tmp_path)
    for weights in tmp_path.glob("results/smoke/models/*/checkpoints"):
        shutil.rmtree(weights)
    next(tmp_path.glob("results/smoke/data/*/stats.json")).touch()
    said = run(tmp_path, FIGURE)
    assert said.count("Keeping models/") == 6 and "Training" not in said
    assert "Nothing to be done" in run(tmp_path, FIGURE)


def test_a_touched_corpus_starts_nothing(folder):
    (folder / "train.tsv").touch()
    assert "Nothing to be done" in run(folder, FIGURE)


def test_a_damaged_checkpoint_is_named_and_only_its_model_is_trained_again(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    weights = next(tmp_path.glob("results/smoke/models/mine-target-4-*/checkpoints/*.pt"))
    weights.write_bytes(weights.read_bytes()[:99])
    said = run(tmp_path, FIGURE)
    assert said.count("] Training") == 1 and f"{weights.name} is cut off or damaged" in said
    assert "Nothing to be done" in run(tmp_path, FIGURE)


def test_another_workflow_gets_the_same_rules(tmp_path):
    table = "results/smoke/figures/figure_5_5.md"
    module = f"module goodlearner:\n  snakefile: {str(ROOT / 'Snakefile')!r}\n  config: {{'preset': 'smoke'}}"
    own = f"rule mine:\n  input: {table!r}\n  output: 'mine.md'\n  shell: 'cp {{input}} {{output}}'"
    write(tmp_path / "Snakefile", [own, module, "use rule * from goodlearner as gl_*"])
    snakemake = [sys.executable, "-m", "snakemake"]
    drawing = subprocess.run([*snakemake, "--dag"], cwd=tmp_path, check=True, capture_output=True, text=True)
    assert {"mine", "gl_draw_figure_5_5", "gl_train", "gl_encode"} <= set(
        re.findall(r'label = "(\w+)', drawing.stdout)
    )
    subprocess.run([*snakemake, "--cores", "1"], cwd=tmp_path, check=True)
    assert "copy" in (tmp_path / "mine.md").read_text() and "figure_5_5" in goodlearner(tmp_path, "replot")


def test_trace_leads_from_a_cell_to_its_model_and_its_text(folder, tmp_path):
    said = goodlearner(folder, "trace", "figure_4_4", "train_bin=4", "test_bin=8", "--export", tmp_path)
    (model,) = re.findall(r"^results/smoke/models/(\S+)", said, re.M)
    assert model.startswith("mine-target-4-") and "76 pairs" in said and "24 of its 48 lines" in said
    assert "tok:13a" in said and "not recorded" not in said
    assert "pytorch-2." in (folder / re.search(r"environment +(\S+)", said)[1]).read_text()
    assert max(len(line.split()) for line in (tmp_path / model / "train.et").read_text().splitlines()) == 4
    outputs, references = (
        next((tmp_path / model).glob(f"*.{each}")).read_text().splitlines()
        for each in ("outputs", "references")
    )
    rows = read_csv(folder / FIGURE.replace(".pdf", ".csv"))
    (chrf,) = (
        row["value"]
        for row in rows
        if (row["train_bin"], row["test_bin"], row["metric"]) == ("4", "8", "chrf")
    )
    assert corpus_chrf(outputs, [references]).score == pytest.approx(float(chrf))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["figure_4_4", "trian_bin=4"], "The nearest is `train_bin`"),
        (["figure_4_4", "train_bin=5"], "are 4, 8, full"),
        (["table_4_1"], "Run that target first"),
        (["chapter_4"], "one table or figure"),
    ],
)
def test_trace_names_a_mistake(folder, arguments, cause):
    assert cause in goodlearner(folder, "trace", *arguments, succeeds=False)
