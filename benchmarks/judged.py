"""How well the checks and `compare` agree with people, on real systems' outputs.

    python benchmarks/judged.py JUDGED NTREX [--half tuning] [--encoder NAME]

JUDGED is a folder with these sets, which other people made and labelled:
- `wmt23/PAIR/`, with `source.en`, `refA.*`, `systems/*` and the clusters of the human ranking in `human.tsv`
  (Kocmi et al., 2023), and `wmt24/en-de/` likewise, without a ranking (Kocmi et al., 2024);
- `mqm23-en-de/segments.tsv`, with the number of raters who marked an omission (Freitag et al., 2021);
- `hallucinations-de-en/annotated_half.csv` (Guerreiro, Voita and Martins, 2023).

Every limit and weight was chosen on the tuning half of each set, and the other half is reported. A set is
halved by document. Where it names none, it is halved by source sentence, or else in blocks of 50 lines.
"""

import argparse
import csv
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, permutations
from pathlib import Path

import numpy as np
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from goodlearner.core.descriptions.languages import standard
from goodlearner.core.lines import tidy
from goodlearner.metrics.bootstrap import interval
from goodlearner.probes.catalogue import TRANSLATION
from goodlearner.probes.checks.checker import LineChecker
from goodlearner.probes.comparing.comparison import Comparison
from goodlearner.probes.faults import Fault
from goodlearner.probes.linting import Linting
from goodlearner.probes.meaning.encoder import SentenceEncoder, encoder_named
from goodlearner.probes.reading import all_lines_of, make_test_set
from goodlearner.probes.runner import Measured
from goodlearner.probes.suite import Suite
from goodlearner.probes.systems.finished import FinishedTranslation

BLOCK = 50  # lines
MARGIN = 0.5  # chrF, as `compare` has by default
RATERS = 2  # of three, who must have marked an omission
SHORT = 0.8  # of the usual length, under which a bare length ratio calls an omission
HALLUCINATIONS = ("repetitions", "strong-unsupport", "full-unsupport")
NTREX = {"deu": "de", "ces": "cs", "zho-CN": "zh"}
Row = tuple[str, str, float]  # what is measured, by which method, and its value


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            return list(csv.DictReader(file))
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def length_ratios(checker: LineChecker) -> np.ndarray:
    """Return each output's length in characters over its source's, as a multiple of the median."""
    ratios = np.array([len(line.output) / len(line.source) for line in checker.lines])
    return np.asarray(ratios / np.median(ratios))


@dataclass(frozen=True)
class Benchmark:
    folder: Path
    is_tuning: bool
    encoder: SentenceEncoder | None

    @property
    def methods(self) -> dict[str, SentenceEncoder | None]:
        return ({"with the encoder": self.encoder} if self.encoder else {}) | {"without an encoder": None}

    def rows_of(self, path: Path, key: str) -> list[dict[str, str]]:
        return [row for row in table(path) if (zlib.crc32(row[key].encode()) % 2 == 0) == self.is_tuning]

    def lines_of(self, path: Path) -> list[str]:
        return [
            line for at, line in enumerate(all_lines_of(path)) if (at // BLOCK % 2 == 0) == self.is_tuning
        ]

    def checkers(self, sources: Sequence[str], outputs: Sequence[str], *codes: str) -> dict[str, LineChecker]:
        """Return the checker that `lint` uses, by method."""
        checker = LineChecker(
            [*map(tidy, sources)], [*map(tidy, outputs)], (standard(codes[0]), standard(codes[1]))
        )
        return {method: Linting("", checker, encoder).checker for method, encoder in self.methods.items()}

    def detection(
        self, name: str, fault: Fault, labels: list[bool], checkers: dict[str, LineChecker]
    ) -> Iterator[Row]:
        """Yield the AUROC of each method's score, and the precision and recall of its flags."""
        found = {
            method: (
                [getattr(each, fault.value) for each in checker.coverages],
                [fault in each for each in checker.faults],
            )
            for method, checker in checkers.items()
        }
        ratios = length_ratios(checkers["without an encoder"])
        if fault is Fault.OMISSION:
            found["length ratio"] = list(-ratios), list(ratios < SHORT)
        else:
            found["length ratio"] = (
                list(abs(np.log(ratios + 1e-3))),
                list((ratios < SHORT) | (ratios > 1 / SHORT)),
            )
            for method, checker in checkers.items():  # the labels count a repetition as a hallucination
                flags = [bool({fault, Fault.REPETITION} & each.keys()) for each in checker.faults]
                found[method] = found[method][0], flags
        yield f"{name}: lines", "labels", len(labels)
        yield f"{name}: faulty lines", "labels", sum(labels)
        for method, (scores, flags) in found.items():
            yield f"{name}: AUROC", method, 100 * roc_auc_score(labels, scores)
            yield f"{name}: precision", method, 100 * precision_score(labels, flags, zero_division=0)
            yield f"{name}: recall", method, 100 * recall_score(labels, flags)

    def hallucinations(self) -> Iterator[Row]:
        rows = self.rows_of(self.folder / "hallucinations-de-en/annotated_half.csv", "src")
        rows = [row for row in rows if row["omission"] in ("0", "1")]
        checkers = self.checkers([row["src"] for row in rows], [row["mt"] for row in rows], "de", "en")
        labels = [any(row[kind] == "1" for kind in HALLUCINATIONS) for row in rows]
        yield from self.detection("hallucinations", Fault.HALLUCINATION, labels, checkers)
        yield from self.detection(
            "omissions", Fault.OMISSION, [row["omission"] == "1" for row in rows], checkers
        )

    def mqm(self) -> Iterator[Row]:
        rows = sorted(
            self.rows_of(self.folder / "mqm23-en-de/segments.tsv", "doc"), key=lambda row: int(row["seg"])
        )
        checkers = self.checkers([row["source"] for row in rows], [row["target"] for row in rows], "en", "de")
        yield from self.detection(
            "MQM omissions", Fault.OMISSION, [int(row["omission"]) >= RATERS for row in rows], checkers
        )

    def human_translations(self, ntrex: Path) -> Iterator[Row]:
        texts = {
            f"WMT{year} en-{code}": (each / "source.en", each / f"refA.{code}", code)
            for year, code in [(23, "cs"), (23, "de"), (24, "de")]
            for each in [self.folder / f"wmt{year}/en-{code}"]
        } | {
            f"NTREX en-{code}": (
                ntrex / "newstest2019-src.eng.txt",
                ntrex / f"newstest2019-ref.{name}.txt",
                code,
            )
            for name, code in NTREX.items()
        }
        flagged: dict[str, list[bool]] = defaultdict(list)
        for name, (source, translation, code) in texts.items():
            for method, checker in self.checkers(
                self.lines_of(source), self.lines_of(translation), "en", code
            ).items():
                flagged[method] += map(bool, checker.faults)
                yield (
                    f"human lines flagged: {name}",
                    method,
                    100 * float(np.mean([*map(bool, checker.faults)])),
                )
        yield from (
            ("human lines flagged", method, 100 * float(np.mean(flags))) for method, flags in flagged.items()
        )

    def verdicts(self, code: str) -> Iterator[tuple[str, str]]:
        """Yield each method with what it makes of each pair of systems that people ranked clearly apart."""
        folder = self.folder / f"wmt23/en-{code}"
        clusters = {row["system"]: int(row["cluster"]) for row in table(folder / "human.tsv")}
        sources, references = self.lines_of(folder / "source.en"), self.lines_of(folder / f"refA.{code}")
        test_set = make_test_set(sources, references, ("en", code))
        systems = [
            FinishedTranslation(path.stem, self.lines_of(path), test_set)
            for path in sorted(folder.glob("systems/*"))
        ]
        pairs = [
            pair
            for pair in permutations((each.name for each in systems), 2)
            if clusters[pair[0]] < clusters[pair[1]]
        ]
        for method, encoder in self.methods.items():
            runners = {
                each.name: Suite(test_set, encoder=encoder).runner(each, rival=each) for each in systems
            }
            if encoder:  # side by side, each source and reference is encoded only once
                lines = zip(
                    *(each.pairs_to_match(each.unjudged_answers()) for each in runners.values()), strict=True
                )
                encoder.matches([pair for line in lines for pair in chain(*line)])
            measured = {name: runner.measured() for name, runner in runners.items()}
            for better, worse in pairs:
                down, up = (
                    Comparison((runners[old], runners[new]), measured[old], measured[new], MARGIN)
                    for old, new in [(better, worse), (worse, better)]
                )
                yield method, "passes the worse system" if down.report.passed else "stops the worse system"
                if down.verdict == "worse":
                    yield method, "names the better system"
                if up.verdict == "worse":
                    yield method, "calls the better system worse"
                if up.report.passed:
                    yield method, "passes the better system"
                if not encoder:
                    yield from bare_verdicts(measured[better], measured[worse])

    def rankings(self) -> Iterator[Row]:
        counts = Counter(chain(self.verdicts("cs"), self.verdicts("de")))
        outcomes = dict.fromkeys(outcome for _, outcome in sorted(counts))
        for method in dict.fromkeys(method for method, _ in counts):
            yield from ((f"compare {outcome}", method, counts[method, outcome]) for outcome in outcomes)


def bare_verdicts(better: Measured, worse: Measured) -> Iterator[tuple[str, str]]:
    """Judge a pair by the paired bootstrap of one score, under the same margin."""
    for metric, method in [("chrf", "chrF"), ("bleu", "BLEU")]:
        lead = better.levels[TRANSLATION][0].samples[metric] - worse.levels[TRANSLATION][0].samples[metric]
        low, high = interval(lead)
        yield method, "passes the worse system" if high <= MARGIN else "stops the worse system"
        if low > 0 and lead[0] > MARGIN:
            yield method, "names the better system"
        if high < 0 and lead[0] < -MARGIN:
            yield method, "calls the better system worse"
        if low >= -MARGIN:
            yield method, "passes the better system"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("judged", type=Path)
    parser.add_argument("ntrex", type=Path)
    parser.add_argument("--half", choices=["tuning", "reported"], default="reported")
    parser.add_argument("--encoder")
    options = parser.parse_args()
    benchmark = Benchmark(options.judged, options.half == "tuning", encoder_named(options.encoder))
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["measure", "method", "value"])
    parts = (
        benchmark.hallucinations(),
        benchmark.mqm(),
        benchmark.human_translations(options.ntrex),
        benchmark.rankings(),
    )
    for measure, method, value in chain(*parts):
        writer.writerow([measure, method, f"{round(value, 1):g}"])
        sys.stdout.flush()


if __name__ == "__main__":
    main()
