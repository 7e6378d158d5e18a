"""Seconds that a user waits for each command, on a small and a large input, in the quickstart's folder."""

import csv
import shlex
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

from goodlearner.core.files import read_lines, write_lines

GOODLEARNER = shlex.quote(str(Path(sys.executable).with_name("goodlearner")))
CORPUS = "software-de-long"
LINES = {"small": 200, "large": 10_000}
THESIS = "--config preset=thesis 'seeds=[1,2,3]'"
TEXTS = "--languages en de --source {size}.en --reference {size}.de"
REPEATS = 3
# The arguments for the small input, and those for the large one if there is one.
COMMANDS = {
    "run": ["run"],
    "run -n": ["run -n", "run all -n --config 'seeds=[1,2,3]'"],
    "plan": ["plan", f"plan {THESIS}"],
    "list": ["list", f"list {THESIS}"],
    "replot": ["replot"],
    "export": [f"export {CORPUS} $(mktemp -dp .) --to ctranslate2"],
    "translate": 2 * [f"translate {CORPUS} < {{size}}.en"],
    "probe cmd:": 2 * [f"probe cmd:cat {TEXTS}"],
    "compare": 2 * [f"compare cmd:cat cmd:rev {TEXTS}"],
}


def timed(command: str, folder: Path) -> float:
    started = time.perf_counter()
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return time.perf_counter() - started


def typical(command: str, folder: Path) -> str:
    """Return the median of several runs, none of which finds translations that were kept."""
    fresh = f"rm -rf results/.translations; {command}"
    return f"{median(timed(fresh, folder) for _ in range(REPEATS)):.1f}"


def main(folder: Path) -> None:
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["command", *LINES])
    table.writerow(["quickstart", f"{timed(f'{GOODLEARNER} run', folder):.1f}", ""])
    for size, count in LINES.items():
        for language in ("en", "de"):
            text = read_lines(folder / f"results/laptop/corpora/{CORPUS}/train.{language}")
            write_lines(folder / f"{size}.{language}", islice(text, count))
    for name, arguments in COMMANDS.items():
        seconds = [
            typical(f"{GOODLEARNER} {each.format(size=size)}", folder)
            for size, each in zip(LINES, arguments, strict=False)
        ]
        table.writerow([name, *seconds, ""][:3])
    (folder / "Snakefile").write_text("rule nothing:\n    input: []\n")
    snakemake = shlex.quote(str(Path(sys.executable).with_name("snakemake")))
    table.writerow(["empty Snakefile", typical(f"{snakemake} -n", folder), ""])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
