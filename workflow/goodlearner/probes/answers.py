"""A system's translations of the material, and the statistics that the probes share."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from goodlearner.core.translator import Output
from goodlearner.metrics.bootstrap import Sample, resampled
from goodlearner.metrics.scores import sentence_statistics
from goodlearner.probes.material import Trial
from goodlearner.probes.systems.measures import size, word_count
from goodlearner.probes.systems.splitting import joined, pieces_of
from goodlearner.probes.test_set import TestSet

PLAIN_SENTENCE = range(5, 11)  # words; too many to be padded, and too few to be cut
FEWEST_PLAIN = 20
MOST_UNITS = 1000  # of a resample; more inputs are pooled into so many, which leaves the variance as it is
SCORED_AT_ONCE = 200
SHORTEST_FORMULA, LONGEST_FORMULA = 8, 200  # characters
Samples = dict[str, Sample]  # by metric


def sampled(metric: str, rows: Sequence[Sequence[float]] | np.ndarray) -> Sample:
    """From each input's statistics."""
    table = np.array(rows, dtype=float)
    if len(table) > MOST_UNITS:
        filled = np.pad(table, [(0, -len(table) % MOST_UNITS), (0, 0)])
        table = filled.reshape(-1, MOST_UNITS, table.shape[1]).sum(0)
    return resampled(metric, table, "")


def percentage(hits: Iterable[bool]) -> Sample:
    return sampled("accuracy", [[hit, 1] for hit in hits])


def ratio(got: Iterable[float], expected: Iterable[float]) -> Sample:
    return sampled("length_ratio", list(zip(got, expected, strict=True)))


def common_start(texts: Sequence[str]) -> str:
    """The longest with which over half of the different texts begin, if it is more than a word."""
    different, start = set(texts), ""
    for length in range(SHORTEST_FORMULA, LONGEST_FORMULA):
        starts = Counter(text[:length] for text in different if len(text) > length).most_common(1)
        if not starts or starts[0][1] <= max(2, len(different) / 2):
            break
        start = starts[0][0]
    return start


@dataclass(frozen=True)
class Answers:
    test_set: TestSet
    outputs: Mapping[str, Output]  # by input
    on_scored: Callable[[int], None] = lambda count: None
    statistics: dict[tuple[str, str], np.ndarray] = field(default_factory=dict)  # by output and standard

    def of(self, trial: Trial) -> str:
        return self.outputs[trial.text].text

    @cached_property
    def formula(self) -> tuple[str, str]:
        """What the system puts before and after most outputs, although the sources have no such thing."""
        outputs, sources = list(map(self.of, self.test_set.singles)), self.test_set.sources
        before = "" if common_start(sources) else common_start(outputs)
        backwards = [[text[::-1] for text in texts] for texts in (sources, outputs)]
        return before, "" if common_start(backwards[0]) else common_start(backwards[1])[::-1]

    def bare(self, trial: Trial) -> str:
        """Its output without the formula."""
        return self.of(trial).removeprefix(self.formula[0]).removesuffix(self.formula[1])

    @cached_property
    def plain(self) -> list[Trial]:
        """The sentences that are least likely to be mistreated."""
        singles = self.test_set.singles
        by_length = sorted(singles, key=lambda trial: (trial.words < PLAIN_SENTENCE[0], trial.words))
        return by_length[: max(FEWEST_PLAIN, sum(trial.words in PLAIN_SENTENCE for trial in singles))]

    @cached_property
    def usual_ratio(self) -> float:
        """Output words for a source word."""
        return sum(word_count(self.bare(each)) for each in self.plain) / sum(
            each.words for each in self.plain
        )

    @cached_property
    def usual_size_ratio(self) -> float:
        return sum(size(self.bare(each)) for each in self.plain) / sum(size(each.text) for each in self.plain)

    def alone(self, trial: Trial) -> list[str]:
        """Its sentences as the system translates each alone."""
        return [self.bare(self.test_set.singles[line]) for line in trial.lines]

    def one_by_one(self, trial: Trial) -> str:
        before, after = self.formula
        return before + joined(self.alone(trial), self.test_set.languages[1]) + after

    def standard(self, trial: Trial) -> str:
        """What an output is scored against."""
        if (references := self.test_set.references) is None:
            return self.of(trial) if len(trial.lines) == 1 else self.one_by_one(trial)
        return joined([references[line] for line in trial.lines], self.test_set.languages[1])

    def after_splitting(self, trial: Trial, most: int) -> str:
        source, target = self.test_set.languages
        pieces = pieces_of(trial.text, most, source)
        return joined([self.outputs[piece.strip()].text for piece in pieces], target, pieces)

    def scored(self, outputs: Sequence[str], standards: Sequence[str]) -> Samples:
        pairs = list(zip(outputs, standards, strict=True))
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self.statistics]
        for start in range(0, len(new), SCORED_AT_ONCE):
            part, language = new[start : start + SCORED_AT_ONCE], self.test_set.languages[1]
            given, expected = zip(*part, strict=True)
            rows = [sentence_statistics(each, given, expected, language).rows for each in ("bleu", "chrf")]
            self.statistics.update(zip(part, np.hstack(rows), strict=True))
            self.on_scored(len(part))
        bleu, chrf = np.hsplit(np.array([self.statistics[pair] for pair in pairs]), [10])
        by_metric = {"length_ratio": bleu, "bleu": bleu, "chrf": chrf}
        return {metric: sampled(metric, rows) for metric, rows in by_metric.items()}

    def quality(self, trials: Sequence[Trial], outputs: Sequence[str] = ()) -> Samples:
        return self.scored(outputs or list(map(self.of, trials)), list(map(self.standard, trials)))

    def against_the_usual(self, trials: Sequence[Trial]) -> Samples:
        got = (word_count(self.of(trial)) for trial in trials)
        return {"length_ratio": ratio(got, (self.usual_ratio * trial.words for trial in trials))}
