"""Makes steps without Snakemake, and runs the command line as a user would."""

import csv
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

from typer.testing import CliRunner

from goodlearner.cli.app import app
from goodlearner.core.descriptions.steps import lineage
from goodlearner.core.locations import JOB
from goodlearner.core.workspace import Workspace
from goodlearner.data.texts import read_text
from goodlearner.job import perform
from goodlearner.studies.loading import load_config

GOODLEARNER = Path(sys.executable).with_name("goodlearner")
WARM_CLI = [sys.executable, Path(__file__).with_name("warm_cli.py")]


def job_command(step, workspace):
    return [sys.executable, "-P", JOB, workspace.job(step)]


def make(step, folder):
    """The step's summary, after making all that it needs under `folder`, in fp32 on any processor."""
    workspace = Workspace(str(folder), precision="fp32")
    for member in lineage([step]).values():
        if workspace.summary_path(member).exists():
            continue
        if member.environment:
            subprocess.run(job_command(member, workspace), check=True)
        else:
            perform(member, workspace)
    return workspace.summary(step)


def own_corpus(edition=2, **entry):
    corpora = {"mine": {"languages": ["en", "cs"]} | entry}
    return load_config({"preset": "smoke", "corpora": corpora, "text_edition": edition}).library.corpus(
        "mine"
    )


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return str(path)


def corpus_of(folder, edition=2, languages=("en", "cs"), **splits):
    """A corpus with exactly these pairs."""
    files = {split: write(folder / f"{split}.tsv", map("\t".join, pairs)) for split, pairs in splits.items()}
    return own_corpus(
        edition,
        **files,
        languages=list(languages),
        header=False,
        quoted=False,
        shares={"valid": 0, "test": 0, "holdout": 0},
    )


def pairs_in(corpus, folder, split="train"):
    sides = (read_text(folder / corpus.folder, f"{split}.{language}") for language in corpus.languages)
    return list(zip(*sides, strict=True))


def goodlearner(folder, *arguments, succeeds=True, stdin=b""):
    """What the command prints in `folder`."""
    answer = subprocess.run(
        [*WARM_CLI, *arguments], cwd=folder, input=stdin, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    output = answer.stdout.decode()
    assert (answer.returncode == 0) == succeeds and "Traceback" not in output, output
    return output


def invoked(folder, *arguments):
    """The status of a command that starts no pipeline, and what it prints. It needs no new process."""
    with chdir(folder):
        answer = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return answer.exit_code, answer.output


def run(folder, *arguments, succeeds=True):
    return goodlearner(folder, "run", *arguments, succeeds=succeeds)


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
