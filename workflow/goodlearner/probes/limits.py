"""Finds the input length at which a system starts to leave text out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from goodlearner.metrics.bootstrap import Sample, interval, resampled, weights
from goodlearner.probes.answers import Answers
from goodlearner.probes.material import Trial
from goodlearner.systems.splitting import word_count

FEWEST_LOSSES = 3  # inputs; fewer may be free translations
RESAMPLES = 200
MOST_CREDITED = 1.5  # times the expected words; more is padding


@dataclass(frozen=True)
class Lengths:
    """For each input: its words, those of its output, and those that the output should have had."""

    trials: Sequence[Trial]
    got: np.ndarray
    expected: np.ndarray
    tolerance: float  # the share of the expected words that a sound translation may lack

    @property
    def words(self) -> np.ndarray:
        return np.array([trial.words for trial in self.trials])

    def kept(self, counts: np.ndarray) -> np.ndarray:
        """For each input, the share of words kept at its length, under a curve that can only fall."""
        _, places = np.unique(self.words, return_inverse=True)
        got, expected = (
            np.bincount(places, counts * each)
            for each in (np.minimum(self.got, MOST_CREDITED * self.expected), self.expected)
        )
        shares = (got + 1e-9) / (expected + 1e-9)
        return np.asarray(isotonic_regression(shares, weights=expected + 1e-9, increasing=False).x[places])

    def loss(self) -> Sample | None:
        """The share that is kept of the inputs that lose text, if that is beyond doubt."""
        lost = self.kept(np.ones(len(self.trials))) < 1 - self.tolerance if self.trials else np.zeros(0, bool)
        if lost.sum() < FEWEST_LOSSES:
            return None
        kept = resampled("length_ratio", np.stack([self.got[lost], self.expected[lost]], axis=1), "")
        return kept if interval(kept)[1] < 1 - self.tolerance / 2 else None

    def safe_words(self, usual_ratio: float) -> Sample:
        """The longest input before the loss sets in. It is no longer than any output reaches."""
        words, found = self.words, []
        for counts in weights(len(self.trials), "")[: RESAMPLES + 1]:
            is_safe = self.kept(counts) >= 1 - self.tolerance / 2
            found.append(words[is_safe].max(initial=words.min() - 1))
        return np.minimum(found, max(1, int(self.got.max() / max(usual_ratio, 1e-9)))).astype(float)


def of_single_sentences(answers: Answers) -> Lengths:
    """Both the source and any reference must lead one to expect more."""
    trials, references = answers.material.singles, answers.material.references
    expected = answers.usual_lengths(trials)
    if references:
        expected = np.minimum(expected, [word_count(reference) for reference in references])
    return Lengths(trials, answers.lengths(trials), expected, tolerance=0.25)


def of_joined_sentences(answers: Answers) -> Lengths:
    """Against the system's own translations of each sentence alone, which leaves less room for doubt."""
    trials = [trial for _, trial in answers.material.joined()]
    expected = np.array([word_count(answers.one_by_one(trial)) for trial in trials], dtype=float)
    if answers.material.references:  # dropping its own padding is no loss
        expected = np.minimum(expected, [word_count(answers.standard(each)) for each in trials])
    several = [len(trial.lines) > 1 for trial in trials]
    chosen = [trial for trial, is_several in zip(trials, several, strict=True) if is_several]
    return Lengths(chosen, answers.lengths(chosen), expected[several], tolerance=0.1)
