"""Time to a given quality, and the cost around the jobs."""

import os
import re
import resource
import shutil
import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from bench import HERE, Bench, Contest
from goodlearner.core.descriptions.models import Model
from goodlearner.core.errors import UserError
from goodlearner.data.select.selection import plain_text
from goodlearner.metrics.scores import score, sentence_statistics
from goodlearner.studies.loading import load_config
from model_contests import LAPTOP, UNCHECKED, detokenized

STOCK_SECONDS = 240
FIRST_SEED = 11  # the recipes were tuned on seeds 1 and 2
BUDGETS = [600, 800, 1000, 1300, 1700, 2200, 3000, 4000]  # updates
RELEASE = "716b9d0"


def processor_time(work: Callable[[], object]) -> float:
    """Return the processor's seconds for the processes that `work` waits for, with their start-up."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_to_quality(bench: Bench) -> Contest:
    """Time both sides until one greedy BLEU on the validation set. Each repeat has a new seed.

    A linear schedule must know its length, so ours is the time of the shortest run that gets there.
    """
    settings, seeds, reached = LAPTOP["length"], count(FIRST_SEED), []
    train, valid = settings.text("train"), settings.text("valid")
    recipe = load_config({}).sections["length"].recipe  # type: ignore[attr-defined]
    bench.binarise(train=train, valid=valid)
    references, runs = plain_text(valid, "target", bench.workspace), []

    def run_stock() -> None:
        seed, limit = next(seeds), f"--stop-time-hours {STOCK_SECONDS / 3600}"
        shutil.rmtree(bench.folder / "checkpoints", ignore_errors=True)
        # It saves only at the end, and does not validate.
        command = (
            f"fairseq-train bin {bench.training_flags(settings.recipe)} {UNCHECKED} --save-interval 9999"
        )
        seconds = processor_time(lambda: bench.shell(f"{command} --seed {seed} {limit}"))
        search = bench.search_flags(replace(settings.decoding, beam=1))
        bench.shell(
            f"fairseq-generate bin --gen-subset valid --path checkpoints/checkpoint_last.pt {search} >out"
        )
        found = re.findall(r"^H-(\d+)\t\S+\t(.*)", (bench.folder / "out").read_text(), re.MULTILINE)
        outputs = detokenized(
            [text for _, text in sorted(found, key=lambda each: int(each[0]))], valid.target
        )
        runs.append(
            (
                seed,
                seconds,
                score("bleu", sentence_statistics("bleu", outputs, references, valid.target).rows),
            )
        )

    def ours() -> float:
        run_stock()  # ours needs its score
        seed, _, wanted = runs[-1]
        for updates in BUDGETS:
            model = Model((train,), (valid,), replace(recipe, updates=updates, validate_every=updates), seed)
            seconds = processor_time(lambda: bench.redo(model))  # noqa: B023
            bleu = bench.workspace.summary(model)["curve"][-1]["bleu"]
            print(
                f"  seed {seed}: {bleu:.1f} of {wanted:.1f} BLEU after {updates} updates, {seconds:.0f} s",
                flush=True,
            )
            if bleu >= wanted:
                reached.append(f"{wanted:.1f} BLEU in {updates} updates")
                return seconds
        raise UserError(f"no run of up to {BUDGETS[-1]} updates reached {wanted:.1f} BLEU")

    return Contest(lambda: runs[-1][1], ours, lambda: "reached " + ", ".join(reached))


def overhead(bench: Bench) -> Contest:
    """On all cores, and with a full cache. It needs a git clone, which has the release."""
    bench.shell(f'mkdir release && git -C "$1" archive {RELEASE} | tar -x -C release', HERE.parent)
    old = {"PYTHONPATH": str(bench.folder / "release/workflow")}

    def timed(name: str, variables: dict[str, str], *targets: str) -> float:
        shutil.rmtree(bench.folder / name, ignore_errors=True)
        command = [sys.executable, "-c", "from goodlearner.cli.app import app; app()", "run", *targets]
        settings = ["--directory", name, "--config", "preset=smoke", f"device={bench.workspace.device}"]
        return bench.timed([*command, *settings], os.environ | variables)

    def check() -> str:
        tables = [
            {path.name for path in bench.folder.glob(f"{name}/results/smoke/*/*.csv")}
            for name in ("old", "new")
        ]
        assert tables[0] <= tables[1]
        return f"ours made all {len(tables[0])} tables and figures of the release"

    timed("warm-up", {}, "figure_4_14", "figure_4_16")  # fills the cache
    targets = ["chapter_4", "chapter_5", "chapter_6", "slides", "positions", "report"]
    return Contest(lambda: timed("old", old, "all"), lambda: timed("new", {}, *targets), check)
