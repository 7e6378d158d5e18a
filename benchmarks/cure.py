"""Cures a model from English into German, and scores it beside its parent on other text.

    python benchmarks/cure.py MODEL TEXT TEST OTHER SEED... [--minutes 15] [--only KIND... --updates N]

The model learns from the English file TEXT, without references. TEST is a pair of files, English and German,
with consecutive sentences, and OTHER a pair in English and French. With `--only`, it measures what each of
those kinds of training example does alone. A seed whose cure writes no model has a `status` of 3, and no
scores.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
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
Measures = Iterator[tuple[str, object]]


@dataclass(frozen=True)
class Trial:
    """Cures with one `kind` of training example, or with those that the cure chooses if that is empty."""

    options: argparse.Namespace
    folder: Path
    kind: str

    def goodlearner(self, *arguments: object) -> int:
        command = ["goodlearner", *map(str, arguments), "--directory", str(self.folder)]
        status = subprocess.run(command, stdout=sys.stderr).returncode
        if status not in (0, 3):
            sys.exit(status)
        return status

    def rows(self, name: str) -> list[dict[str, str]]:
        with (self.folder / "results/probe" / name).open(newline="", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def probed(self, model: str, target: str, files: list[str], only: str) -> dict[tuple[str, ...], str]:
        text = "--languages", "en", target, "--source", files[0], "--reference", files[1], "--limit", LINES
        self.goodlearner("probe", model, *text, "--only", only, "--encoder", "none")
        return {(row["probe"], row["level"], row["metric"]): row["value"] for row in self.rows("probes.csv")}

    def scores(self, model: str) -> Measures:
        found = self.probed(model, "de", self.options.test, self.kind or "joined")
        yield from ((name, found[key]) for key, name in SCORES.items() if key in found)
        yield "faulty_lines", len({row["line"] for row in self.rows("lines.csv")})
        for (probe, level, metric), value in found.items():
            if probe == self.kind and metric in ("kept", "copy_accuracy", "length_ratio"):
                yield f"{metric} at {level}", value
        if not self.kind:
            french = self.probed(model, "fr", self.options.other, "translation")
            yield "chrf_french", french["translation", "all", "chrf"]

    def cured(self, seed: int) -> Measures:
        options, out, started = self.options, self.folder / f"cured-{self.kind}-{seed}", time.monotonic()
        given = ["--source", options.text, "--out", out, "--minutes", options.minutes, "--seed", seed]
        given += ["--only", self.kind] if self.kind else []
        given += ["--updates", options.updates] if options.updates else []
        yield "status", self.goodlearner("cure", f"hf:{options.model}", "--languages", "en", "de", *given)
        yield "minutes", round((time.monotonic() - started) / 60, 1)
        if out.exists():
            record = json.loads((out / "cure.json").read_text())
            yield "updates", record["updates"]
            yield "training_minutes", round(record["training_seconds"] / 60, 1)
            yield from self.scores(f"hf:{out}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("text")
    parser.add_argument("test", nargs=2)
    parser.add_argument("other", nargs=2)
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--only", nargs="+", default=[""])
    parser.add_argument("--updates", type=int)
    options, table = parser.parse_args(), csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["model", "examples", "seed", "metric", "value"])
    with tempfile.TemporaryDirectory() as scratch:
        for kind in options.only:
            trial, start = Trial(options, Path(scratch), kind), [options.model, kind or "chosen"]
            table.writerows([*start, "parent", *each] for each in trial.scores(f"hf:{options.model}"))
            for seed in options.seeds:
                table.writerows([*start, seed, *each] for each in trial.cured(seed))
                sys.stdout.flush()


if __name__ == "__main__":
    main()
