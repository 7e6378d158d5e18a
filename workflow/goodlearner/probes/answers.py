"""A system's translations of the probes' inputs, and the statistics that the probes share."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from goodlearner.core.translator import Output
from goodlearner.metrics.bootstrap import Sample, resampled
from goodlearner.metrics.scores import sentence_statistics
from goodlearner.probes.checks.checker import LineChecker
from goodlearner.probes.material import Trial
from goodlearner.probes.meaning.encoder import Match
from goodlearner.probes.measures import WORD, size, word_count
from goodlearner.probes.splitting import joined, pieces_of
from goodlearner.probes.test_set import TestSet

PLAIN_SENTENCE = range(5, 11)  # words; too many to be padded, and too few to be cut
FEWEST_PLAIN = 20
MOST_UNITS = 1000  # of a resample; more inputs are pooled into so many, which leaves the variance as it is
SCORED_AT_ONCE = 200
SHORTEST_FORMULA, LONGEST_FORMULA = 8, 200  # characters
Samples = dict[str, Sample]  # by metric


def sampled(metric: str, rows: Sequence[Sequence[float]] | np.ndarray) -> Sample:
    """Return a metric's value and its bootstrap resamples, from a row of statistics for each input."""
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
    """Return the longest text with which over half of the different texts begin, unless it is very short."""
    different, start = set(texts), ""
    for length in range(SHORTEST_FORMULA, LONGEST_FORMULA):
        starts = Counter(text[:length] for text in different if len(text) > length).most_common(1)
        if not starts or starts[0][1] <= max(2, len(different) / 2):
            break
        start = starts[0][0]
    return start


def added_start(sources: Sequence[str], outputs: Sequence[str]) -> str:
    """Return the text with which most outputs begin, unless it may translate how most sources begin."""
    if common_start(sources):
        return ""
    different, start = set(sources), common_start(outputs)
    first_words = Counter(found[0] for source in different if (found := WORD.search(source)))
    for word, count in first_words.most_common(1):
        if 2 * count > len(different) and size(start) <= 3 * size(word) + SHORTEST_FORMULA:
            return ""
    return start


@dataclass(frozen=True)
class Meaning:
    """The encoder's view of a system's outputs, by the indices of the sentences that it was given."""

    to_sources: Mapping[int, Match]
    to_references: Mapping[int, Match]  # only for a comparison


@dataclass(frozen=True)
class Answers:
    """One system's outputs, with the test set that they are judged on."""

    test_set: TestSet
    outputs: Mapping[str, Output]  # by input
    on_scored: Callable[[int], None] = lambda count: None
    statistics: dict[tuple[str, str], np.ndarray] = field(default_factory=dict)  # by output and standard
    by_line: Sequence[str] | None = None  # of a finished translation, which may answer one source in two ways
    meaning: Meaning | None = None

    def of(self, trial: Trial) -> str:
        """Return the output for an input."""
        return self.by_line[trial.lines[0]] if self.by_line else self.outputs[trial.text].text

    @cached_property
    def checker(self) -> LineChecker:
        """The checks of the user's own sentences."""
        test_set = self.test_set
        return LineChecker(
            test_set.sources,
            [self.bare(trial) for trial in test_set.singles],
            test_set.languages,
            test_set.references,
            test_set.glossary,
            self.meaning.to_sources if self.meaning else None,
            test_set.line_numbers,
        )

    @cached_property
    def formula(self) -> tuple[str, str]:
        """The texts that the system adds before and after most outputs, such as a preamble."""
        outputs, sources = list(map(self.of, self.test_set.singles)), self.test_set.sources
        backwards = [[text[::-1] for text in texts] for texts in (sources, outputs)]
        return added_start(sources, outputs), added_start(*backwards)[::-1]

    def bare(self, trial: Trial) -> str:
        """Return the output for an input, without the formula."""
        return self.of(trial).removeprefix(self.formula[0]).removesuffix(self.formula[1])

    @cached_property
    def plain(self) -> list[Trial]:
        """The sentences that are least likely to be mistreated."""
        singles = self.test_set.singles
        by_length = sorted(singles, key=lambda trial: (trial.words < PLAIN_SENTENCE[0], trial.words))
        return by_length[: max(FEWEST_PLAIN, sum(trial.words in PLAIN_SENTENCE for trial in singles))]

    @cached_property
    def usual_ratio(self) -> float:
        """The number of output words that the system gives for a source word."""
        return sum(word_count(self.bare(each)) for each in self.plain) / sum(
            each.words for each in self.plain
        )

    @cached_property
    def usual_size_ratio(self) -> float:
        return sum(size(self.bare(each)) for each in self.plain) / sum(size(each.text) for each in self.plain)

    def alone(self, trial: Trial) -> list[str]:
        """Return the system's translations of an input's sentences, each given alone."""
        return [self.bare(self.test_set.singles[line]) for line in trial.lines]

    def one_by_one(self, trial: Trial) -> str:
        before, after = self.formula
        return before + joined(self.alone(trial), self.test_set.languages[1]) + after

    def standard(self, trial: Trial) -> str:
        """Return the text that an output is scored against: the reference, or else the system's own."""
        if (references := self.test_set.references) is None:
            return self.of(trial) if len(trial.lines) == 1 else self.one_by_one(trial)
        return joined([references[line] for line in trial.lines], self.test_set.languages[1])

    def after_splitting(self, trial: Trial, most: int) -> str:
        source, target = self.test_set.languages
        pieces = pieces_of(trial.text, most, source)
        return joined([self.outputs[piece.strip()].text for piece in pieces], target, pieces)

    def scored(self, outputs: Sequence[str], standards: Sequence[str]) -> Samples:
        """Return BLEU, chrF and the length ratio of some outputs."""
        bleu, chrf = self.bleu_and_chrf_rows(outputs, standards)
        by_metric = {"length_ratio": bleu, "bleu": bleu, "chrf": chrf}
        return {metric: sampled(metric, rows) for metric, rows in by_metric.items()}

    def precision(self) -> Sample:
        """Return the percentage of the outputs' character n-grams that the references have too."""
        singles = self.test_set.singles
        _, rows = self.bleu_and_chrf_rows([*map(self.of, singles)], [*map(self.standard, singles)])
        return 100 * ratio(rows[:, 2::3].sum(axis=1), rows[:, 0::3].sum(axis=1))

    def bleu_and_chrf_rows(self, outputs: Sequence[str], standards: Sequence[str]) -> list[np.ndarray]:
        """Return sacrebleu's statistics of each output. Those that were computed before are reused."""
        pairs = list(zip(outputs, standards, strict=True))
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self.statistics]
        for start in range(0, len(new), SCORED_AT_ONCE):
            part, language = new[start : start + SCORED_AT_ONCE], self.test_set.languages[1]
            given, expected = zip(*part, strict=True)
            rows = [sentence_statistics(each, given, expected, language).rows for each in ("bleu", "chrf")]
            self.statistics.update(zip(part, np.hstack(rows), strict=True))
            self.on_scored(len(part))
        return np.hsplit(np.array([self.statistics[pair] for pair in pairs]), [10])

    def quality(self, trials: Sequence[Trial], outputs: Sequence[str] = ()) -> Samples:
        return self.scored(outputs or list(map(self.of, trials)), list(map(self.standard, trials)))

    def against_the_usual(self, trials: Sequence[Trial]) -> Samples:
        """Return the outputs' length, as a multiple of what the system gives for plain sentences."""
        got = (word_count(self.of(trial)) for trial in trials)
        return {"length_ratio": ratio(got, (self.usual_ratio * trial.words for trial in trials))}
