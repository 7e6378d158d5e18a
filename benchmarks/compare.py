"""Times goodlearner beside the stock tools, in turns, and writes the medians to results/benchmarks.csv."""

import argparse
import csv
from pathlib import Path
from statistics import median

from bench import Bench
from goodlearner.core.errors import without_traceback
from goodlearner.core.locks import holding
from model_contests import (
    decode,
    figure_4_4,
    fisher,
    modular,
    search_ctranslate2,
    train_desktop,
    train_laptop,
    train_strings,
)
from pipeline_contests import overhead, time_to_quality
from text_contests import encode, encode_lossless, learn_bpe

STAGES = (
    encode,
    encode_lossless,
    learn_bpe,
    train_laptop,
    train_desktop,
    train_strings,
    decode,
    search_ctranslate2,
    fisher,
    modular,
)
CONTESTS = {each.__name__: each for each in (*STAGES, figure_4_4, time_to_quality, overhead)}
TABLE = Path("results/benchmarks.csv")


def record(name: str, baseline: float, ours: float) -> None:
    """The rows of other benchmarks stay."""
    with holding(TABLE.with_name(".benchmarks.lock")):
        old = list(csv.reader(TABLE.read_text().splitlines()))[1:] if TABLE.exists() else []
        rows = {row[0]: row for row in old} | {
            name: [name, *(f"{x:.3f}" for x in (baseline, ours, baseline / ours))]
        }
        with TABLE.open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(
                [["benchmark", "baseline", "ours", "speedup"], *rows.values()]
            )
    print(f"{name}: {baseline:.2f} s against our {ours:.2f} s, {baseline / ours:.2f}×", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"by default all: {', '.join(CONTESTS)}")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(CONTESTS):
        parser.error(f"there is no benchmark {unknown.pop()}")
    for name in arguments.names or CONTESTS:
        contest = CONTESTS[name](Bench(name, arguments.device))
        runners = {"ours": contest.ours, name: contest.baseline}
        runners |= {f"{name}_{peer}": run for peer, run in contest.peers.items()}
        seconds: dict[str, list[float]] = {runner: [] for runner in runners}
        for _ in range(arguments.repeats):
            for runner, run in runners.items():
                seconds[runner].append(run())
            print(" ", ", ".join(f"{runner} {each[-1]:.2f}" for runner, each in seconds.items()), flush=True)
        print(" ", contest.check(), flush=True)
        for runner in list(runners)[1:]:
            record(runner, median(seconds[runner]), median(seconds["ours"]))


if __name__ == "__main__":
    with without_traceback():
        main()
