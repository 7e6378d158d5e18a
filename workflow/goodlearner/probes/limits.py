"""Finds the input length at which a system starts to leave text out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import isotonic_regression

from goodlearner.core.translator import truncation_notes
from goodlearner.metrics.bootstrap import Sample
from goodlearner.probes.answers import Answers, ratio
from goodlearner.probes.base import FEWEST_INPUTS, Evidence, Finding, under
from goodlearner.probes.faults import Fault
from goodlearner.probes.material import Trial
from goodlearner.probes.measures import size

RESAMPLES = 200
MOST_CREDITED = 1.5  # times the expected size; more is padding
OMITTING = 0.05  # the share of the lines with an omission from which their length is not safe


def longest_tested(trials: Iterable[Trial]) -> int:
    """Return the length in words that enough inputs reach. One long input says nothing of its length."""
    return sorted(trial.words for trial in trials)[-FEWEST_INPUTS:][0]


def before_omissions(answers: Answers) -> float:
    """Return the longest length in words at which the user's own sentences seldom have an omission.

    A clause that is left out of a paragraph hardly changes a mean length, so the lines' checks must say.
    """
    omits = np.array([Fault.OMISSION in faults for faults in answers.checker.faults])
    words = [trial.words for trial in answers.test_set.singles]
    lengths, places, counts = np.unique(words, return_inverse=True, return_counts=True)
    is_safe = isotonic_regression(np.bincount(places, omits) / counts, weights=counts).x <= OMITTING
    if omits[~is_safe[places]].sum() < FEWEST_INPUTS:
        return np.inf
    return float(lengths[is_safe].max(initial=max(1, lengths[0] - 1)))


@dataclass(frozen=True)
class OutputSizes:
    """The size of each input's output, and the size that it should have had."""

    trials: Sequence[Trial]
    got: np.ndarray
    expected: np.ndarray
    tolerance: float  # the share of the expected size that a sound translation may lack

    @cached_property
    def words(self) -> np.ndarray:
        return np.array([trial.words for trial in self.trials])

    @cached_property
    def places(self) -> np.ndarray:
        """The rank of each input's length among the lengths that occur."""
        return np.unique(self.words, return_inverse=True)[1]

    def kept(self, counts: np.ndarray) -> np.ndarray:
        """Return the share of the text that is kept at each input's length, by isotonic regression.

        `counts` says how often a resample has drawn each input.
        """
        credited = np.minimum(self.got, MOST_CREDITED * self.expected)
        got, expected = (np.bincount(self.places, counts * each) + 1e-9 for each in (credited, self.expected))
        return np.asarray(
            isotonic_regression(got / expected, weights=expected, increasing=False).x[self.places]
        )

    def safe_words(self, size_a_word: float) -> Sample:
        """Return the longest input length before the loss sets in, and no more than any output reaches."""
        inputs, generator, found = len(self.trials), np.random.default_rng(0), []
        for resample in range(RESAMPLES + 1):
            counts = np.bincount(generator.integers(inputs, size=inputs), minlength=inputs)
            is_safe = self.kept(counts if resample else np.ones(inputs)) >= 1 - self.tolerance / 2
            found.append(self.words[is_safe].max(initial=self.words.min() - 1))
        return np.minimum(found, max(1, int(self.got.max() / max(size_a_word, 1e-9)))).astype(float)

    def findings(self, answers: Answers) -> Iterator[Finding]:
        if not self.trials:
            return
        loses = self.kept(np.ones(len(self.trials))) < 1 - self.tolerance
        if loses.sum() < FEWEST_INPUTS:  # fewer may be free translations
            return
        kept = ratio(self.got[loses], self.expected[loses])
        if evidence := under(kept, 1 - self.tolerance / 2):
            plain = answers.plain
            size_a_word = sum(size(answers.bare(each)) for each in plain) / sum(each.words for each in plain)
            safe = np.minimum(self.safe_words(size_a_word), before_omissions(answers))
            longer = [trial for trial in self.trials if trial.words > safe[0]]
            sentence = f"Above about {safe[0]:.0f} words it leaves text out: "
            sentence += f"long inputs keep {kept[0]:.0%} of their length."
            cut = [answers.outputs[trial.text]._replace(unread="") for trial in longer]
            said = " ".join([sentence, *truncation_notes(cut).values()])
            yield Finding(
                said, longer, evidence, safe if evidence is Evidence.CLEAR else None, Fault.LENGTH_LIMIT
            )


def sizes_of(texts: Iterable[str]) -> np.ndarray:
    return np.array(list(map(size, texts)), dtype=float)


def of_single_sentences(answers: Answers) -> OutputSizes:
    """Expect of each sentence the lesser of the system's usual size and the reference's, or the source's."""
    test_set = answers.test_set
    sources = sizes_of(test_set.sources)
    bound = sizes_of(test_set.references) if test_set.references else sources
    expected = np.minimum(answers.usual_size_ratio * sources, bound)
    return OutputSizes(
        test_set.singles, sizes_of(map(answers.bare, test_set.singles)), expected, tolerance=0.25
    )


def of_joined_sentences(answers: Answers) -> OutputSizes:
    """Expect of each passage the size of the system's own translations of its sentences alone."""
    trials = [trial for trial in answers.test_set.runs if len(trial.lines) > 1]
    expected = sizes_of(" ".join(answers.alone(trial)) for trial in trials)
    if answers.test_set.references:  # dropping its own padding is no loss
        expected = np.minimum(expected, sizes_of(map(answers.standard, trials)))
    return OutputSizes(trials, sizes_of(map(answers.bare, trials)), expected, tolerance=0.1)
