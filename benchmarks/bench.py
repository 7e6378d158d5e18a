"""Runs and times our steps and the stock commands, on one thread, in a benchmark's own folder."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from goodlearner.core.descriptions.data import SIDES, DatasetView
from goodlearner.core.descriptions.models import Decoding, Recipe
from goodlearner.core.descriptions.steps import Step, lineage
from goodlearner.core.errors import UserError
from goodlearner.core.files import write_lines
from goodlearner.core.locations import JOB
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.arrays import Sentences
from goodlearner.data.encode.subwords import DICTIONARY, read_symbols
from goodlearner.data.select.selection import selected_lines, sentences_of
from goodlearner.environments import activated, environment

HERE = Path(__file__).resolve().parent
# fairseq's checkpoints are pickles, and these are made here.
STOCK = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"}


@dataclass(frozen=True)
class Contest:
    """Our way and a peer's, which each return their seconds. `check` fails unless their results agree."""

    baseline: Callable[[], float]
    ours: Callable[[], float]
    check: Callable[[], str]
    peers: dict[str, Callable[[], float]] = field(default_factory=dict)


def spelled(sentences: Sentences, lines: list[int], vocabulary: Path) -> list[str]:
    symbols = read_symbols(vocabulary)
    return [" ".join(symbols[token] for token in sentences[line]) for line in lines]


class Bench:
    def __init__(self, name: str, device: str) -> None:
        self.workspace = Workspace(str(Path("results/benchmarks").absolute()), device)
        self.folder = Path(self.workspace.results, name)
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self.variables = activated(environment(f"fairseq-{device}")) | STOCK
        self.variables["PYTHONPATH"] = f"{HERE.parent / 'workflow'}:peers"
        self.variables["CUDA_VISIBLE_DEVICES"] = self.variables.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
        self.on_device = "--cpu" if device == "cpu" else ""

    def timed(self, command: list[str], variables: dict[str, str] | None = None) -> float:
        started = time.perf_counter()
        with (self.folder / "log.txt").open("a") as log:
            if subprocess.run(command, cwd=self.folder, env=variables, stdout=log, stderr=log).returncode:
                raise UserError(f"a command failed; see {log.name}")
        return time.perf_counter() - started

    def shell(self, script: str, *arguments: object) -> float:
        """Run a command in the fairseq environment, which has all the stock tools."""
        return self.timed(
            ["bash", "-euo", "pipefail", "-c", script, "-", *map(str, arguments)], self.variables
        )

    def redo(self, *steps: Step) -> float:
        """Make some steps again from nothing, each as a whole process."""
        for step in steps:
            shutil.rmtree(self.workspace.folder(step), ignore_errors=True)
        return sum(self.timed([sys.executable, "-P", str(JOB), self.workspace.job(step)]) for step in steps)

    def make(self, *steps: Step) -> None:
        for step in lineage(steps).values():
            if not self.workspace.summary_path(step).exists():
                self.redo(step)

    def binarise(self, **texts: DatasetView) -> None:
        """Our texts, by fairseq's names for splits, as its folder `bin`."""
        self.make(*(text.ids for text in texts.values()))
        for split, text in texts.items():
            vocabulary, lines = (
                self.workspace.folder(text.vocabulary("target")),
                selected_lines(text, self.workspace),
            )
            for side in SIDES:
                sentences = sentences_of(text, side, self.workspace)
                write_lines(self.folder / f"{split}.{side}", spelled(sentences, lines.tolist(), vocabulary))
        splits = " ".join(f"--{split}pref {split}" for split in texts)
        command = f"fairseq-preprocess -s source -t target {splits} --joined-dictionary --destdir bin"
        self.shell(f'{command} --srcdict "$1"', vocabulary / DICTIONARY)

    def training_flags(self, recipe: Recipe) -> str:
        """What `fairseq-train` needs for the same model and optimiser."""
        flags = [
            f"--arch transformer --share-all-embeddings --dropout {recipe.dropout} {self.on_device}",
            f"--criterion label_smoothed_cross_entropy --label-smoothing {recipe.label_smoothing}",
            f"--optimizer adam --adam-betas 0.9,0.98 --weight-decay {recipe.weight_decay}",
            f"--lr {recipe.learning_rate} --lr-scheduler inverse_sqrt --warmup-updates {recipe.warmup}",
            f"--clip-norm {recipe.clip_norm} --max-tokens {recipe.batch_tokens} --num-workers 0",
            "--log-format json --no-epoch-checkpoints"
            + " --no-scale-embedding" * (not recipe.scale_embedding),
        ]
        for stack in ("encoder", "decoder"):
            flags.append(f"--{stack}-embed-dim {recipe.width} --{stack}-ffn-embed-dim {recipe.ffn_width}")
            flags.append(f"--{stack}-layers {recipe.layers} --{stack}-attention-heads {recipe.heads}")
            flags += [f"--{stack}-normalize-before"] * recipe.pre_norm
        return " ".join(flags)

    def search_flags(self, decoding: Decoding) -> str:
        """What `fairseq-generate` needs for the same search, in batches of our size."""
        search = (
            f"--beam {decoding.beam} --lenpen {decoding.length_penalty} --max-len-b {decoding.max_length}"
        )
        return f"{search} --batch-size 128 --num-workers 0 {self.on_device}"
