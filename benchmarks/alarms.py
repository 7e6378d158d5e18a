"""How often `compare` calls one of two equally good systems worse, and how often it catches a real loss.

    python benchmarks/alarms.py en=test.en cs=reference.cs cs=system.cs [--lines 500] [--systems 20]

Each system is the given one with mistakes of its own, all made at the same rate. Every pair of them is
compared. Then each gets so many further mistakes that it loses 2 chrF, and is compared with its earlier self
and with the others. The second is harder, since their mistakes have nothing in common.
"""

import argparse
import csv
import random
import sys
from collections import Counter
from collections.abc import Iterable
from itertools import permutations
from pathlib import Path
from typing import get_args

from goodlearner.probes.catalogue import PROBES, TRANSLATION, probes_for
from goodlearner.probes.comparing.comparison import Comparison, Verdict
from goodlearner.probes.reading import lines_of, read_test_set
from goodlearner.probes.runner import Measured, ProbeRunner
from goodlearner.probes.systems.cache import TranslationCache
from zoo import Human, Planted

USUAL_RATE, LOSS, MARGIN = 0.15, 2, 0.5  # of wrong words; in chrF
System = tuple[ProbeRunner, Measured]


def with_mistakes(human: Human, rate: float, seed: int, probes: Iterable[str] = PROBES) -> System:
    """Some inputs go much worse than others, as they do in a real system."""
    generator, system, test_set = random.Random(seed), Planted({}), human.test_set
    vocabulary = " ".join(human.alone).split()
    runner = ProbeRunner(TranslationCache(system), test_set, probes_for(probes, test_set))
    for trial in runner.every_trial:
        own = rate * generator.expovariate(1)
        words = human.says(trial).split()
        # Every draw is made at any rate, so that a higher one only adds mistakes.
        draws = [(word, generator.choice(vocabulary), generator.random()) for word in words]
        mistaken = (wrong if draw < own else word for word, wrong, draw in draws)
        system.outputs.setdefault(trial.text, " ".join(mistaken))
    return runner, runner.measured()


def compared(old: System, new: System) -> Comparison:
    return Comparison((old[0], new[0]), old[1], new[1], MARGIN)


def mean_chrf(systems: list[System]) -> float:
    return sum(measured.levels[TRANSLATION][0].value("chrf") for _, measured in systems) / len(systems)


def rate_for_the_loss(human: Human) -> float:
    """chrF falls about in a line with the rate."""
    usual, higher = (
        mean_chrf([with_mistakes(human, rate, 1000 + seed, []) for seed in range(10)])
        for rate in (USUAL_RATE, 1.25 * USUAL_RATE)
    )
    return USUAL_RATE * (1 + 0.25 * LOSS / (usual - higher))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs=3, type=lambda given: given.split("=", 1))
    parser.add_argument("--lines", type=int, default=500)
    parser.add_argument("--systems", type=int, default=20)
    options = parser.parse_args()
    (language, source), (target, reference), (_, output) = options.files
    test_set = read_test_set(Path(source), Path(reference), (language, target), options.lines)
    outputs = lines_of(Path(output))[: options.lines]
    human = Human(test_set, outputs, outputs, outputs)

    equal = [with_mistakes(human, USUAL_RATE, seed) for seed in range(options.systems)]
    rate = rate_for_the_loss(human)
    worse = [with_mistakes(human, rate, seed) for seed in range(options.systems)]
    loss = mean_chrf(equal) - mean_chrf(worse)
    others = permutations(range(options.systems), 2)
    cases = [
        ("equally good", 0, list(permutations(equal, 2))),
        ("against itself", loss, list(zip(equal, worse, strict=True))),
        ("against others", loss, [(equal[old], worse[new]) for old, new in others]),
    ]
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["case", "chrf_lost", "pairs", *get_args(Verdict)])
    for case, lost, pairs in cases:
        verdicts = Counter(compared(*pair).verdict for pair in pairs)
        table.writerow([case, f"{lost:.2f}", len(pairs), *(verdicts[each] for each in get_args(Verdict))])


if __name__ == "__main__":
    main()
