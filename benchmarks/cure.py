"""Cures a model from English into German, and scores it beside its parent on other text.

    python benchmarks/cure.py MODEL TEXT TEST OTHER SEED... [--minutes 15] [--only KIND --updates N]

The model learns from the English file TEXT, without references. TEST is a pair of files, English and German,
with consecutive sentences, and OTHER a pair in English and French. With `--only`, it measures what one kind
of training example does alone. A seed whose cure writes no model has a `status` of 3, and no scores.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

LINES = 128
# The rows of probes.csv that are reported: by probe, level and metric.
SCORES = {
    ("joined", "8", "length_ratio"): "length_of_8",
    ("joined", "8", "chrf"): "chrf_of_8",
    ("joined", "8", "length_ratio_split"): "length_of_8_split",
    ("joined", "8", "chrf_split"): "chrf_of_8_split",
    ("translation", "all", "chrf"): "chrf",
}


def goodlearner(folder: Path, *arguments: object) -> int:
    command = ["goodlearner", *map(str, arguments), "--directory", str(folder)]
    status = subprocess.run(command, stdout=sys.stderr).returncode
    if status not in (0, 3):
        sys.exit(status)
    return status


def probed(folder: Path, model: str, target: str, files: list[str], only: str) -> dict[tuple[str, ...], str]:
    given = "--languages", "en", target, "--source", files[0], "--reference", files[1], "--limit", LINES
    goodlearner(folder, "probe", model, *given, "--only", only, "--encoder", "none")
    with (folder / "results/probe/probes.csv").open(newline="") as file:
        return {(row["probe"], row["level"], row["metric"]): row["value"] for row in csv.DictReader(file)}


def scores(folder: Path, model: str, options: argparse.Namespace) -> Iterator[tuple[str, object]]:
    found = probed(folder, model, "de", options.test, options.only or "joined")
    yield from ((name, found[key]) for key, name in SCORES.items() if key in found)
    for (probe, level, metric), value in found.items():
        if probe == options.only and metric in ("kept", "copy_accuracy", "length_ratio"):
            yield f"{metric} at {level}", value
    yield (
        "chrf_french",
        probed(folder, model, "fr", options.other, "translation")["translation", "all", "chrf"],
    )


def cured(folder: Path, seed: int, options: argparse.Namespace) -> Iterator[tuple[str, object]]:
    out, started = folder / f"cured-{seed}", time.monotonic()
    given = ["--languages", "en", "de", "--source", options.text, "--out", out, "--minutes", options.minutes]
    for name in ("only", "updates"):
        given += [f"--{name}", getattr(options, name)] if getattr(options, name) else []
    yield "status", goodlearner(folder, "cure", f"hf:{options.model}", *given, "--seed", seed)
    yield "minutes", round((time.monotonic() - started) / 60, 1)
    if out.exists():
        record = json.loads((out / "cure.json").read_text())
        yield from (
            ("updates", record["updates"]),
            ("training_minutes", round(record["training_seconds"] / 60, 1)),
        )
        yield from scores(folder, f"hf:{out}", options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("text")
    parser.add_argument("test", nargs=2)
    parser.add_argument("other", nargs=2)
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--only")
    parser.add_argument("--updates", type=int)
    options, table = parser.parse_args(), csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["model", "seed", "metric", "value"])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        table.writerows(
            [options.model, "parent", *each] for each in scores(folder, f"hf:{options.model}", options)
        )
        for seed in options.seeds:
            table.writerows([options.model, seed, *each] for each in cured(folder, seed, options))
            sys.stdout.flush()


if __name__ == "__main__":
    main()
