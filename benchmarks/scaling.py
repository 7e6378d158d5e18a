"""Time and memory of each job that prepares a large corpus: `scaling.py PAIRS`.

The text is made up, with CzEng's sentence length and a vocabulary that grows as that of real text does.
"""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from goodlearner.config.corpora import CorpusEntry, CorpusLibrary
from goodlearner.core.descriptions.corpora import Encoded, Subwords
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.files import write_lines
from goodlearner.core.locations import JOB
from goodlearner.core.workspace import Workspace
from goodlearner.pipeline.planning.sizes import shards

WORDS, ZIPF = 12, 1.33
SYLLABLES = [first + second for first in "bcdhjklmnprstvzřš" for second in "aeiouyáí"]


def word(rank: int) -> str:
    return SYLLABLES[rank % len(SYLLABLES)] + (word(rank // 67) if rank > 40 else "")


def sentence(generator: np.random.Generator) -> str:
    first, *others = map(
        word, generator.zipf(ZIPF, 1 + generator.poisson(WORDS - 1)).clip(max=10**9).tolist()
    )
    return " ".join([first.capitalize() + ",", *others]) + "."


def measured(step: Step, workspace: Workspace, *arguments: str) -> tuple[float, float]:
    """CPU seconds, and the peak of memory in MB."""
    job = subprocess.Popen([sys.executable, "-P", JOB, workspace.job(step), *arguments], stdout=sys.stderr)
    _, status, usage = os.wait4(job.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(pairs: int, folder: Path) -> None:
    files = [str(folder / language) for language in ("en", "cs")]
    for seed, file in enumerate(files):
        generator = np.random.default_rng(seed)
        write_lines(Path(file), (sentence(generator) for _ in range(pairs)))
    corpus = CorpusLibrary(
        {"large": CorpusEntry.model_validate({"languages": ["en", "cs"], "train": files})}, {}
    )
    ids, workspace = (
        Encoded.alone(corpus.corpus("large"), Subwords("bpe", 30_000, True)),
        Workspace(str(folder)),
    )
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["step", "pairs", "jobs", "seconds", "memory_mb", "disk_mb"])
    for step in (ids.corpus, ids.tokens, ids.vocabularies[0], ids):
        workspace.folder(step).mkdir(parents=True)
        count = shards(step)
        jobs = [
            measured(step, workspace, "--shard", str(index), str(count))
            for index in range(count)
            if count > 1
        ]
        seconds, memory = zip(*jobs, measured(step, workspace), strict=True)
        disk = sum(path.stat().st_size for path in workspace.folder(step).iterdir()) / 1e6
        costs = map(round, [sum(seconds), max(memory), disk])
        table.writerow([type(step).__name__, pairs, len(seconds), *costs])
    print(f"{workspace.summary(ids.tokens)['distinct_words']} distinct words", file=sys.stderr)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]), Path(scratch))
