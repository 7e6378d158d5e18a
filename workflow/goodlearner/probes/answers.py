"""A system's translations of the material, and the statistics that every probe is scored from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex

from goodlearner.metrics.bootstrap import Sample, resampled
from goodlearner.metrics.scores import sentence_statistics
from goodlearner.probes.material import Material, Trial
from goodlearner.systems.base import Output
from goodlearner.systems.splitting import joined, pieces_of, word_count

PLAIN_SENTENCE = range(5, 11)  # words; too many to be padded, and too few to be cut
FEWEST_PLAIN = 20


def is_copied(name: str, output: str) -> bool:
    """As a whole word, which in a script without spaces may touch its neighbours."""
    return bool(regex.search(rf"(?<!\p{{Latin}}){name}(?!\p{{Latin}})", output))


@dataclass(frozen=True)
class Answers:
    material: Material
    outputs: Mapping[str, Output]  # by input

    def of(self, trial: Trial) -> str:
        return self.outputs[trial.text].text

    def lengths(self, trials: Sequence[Trial]) -> np.ndarray:
        return np.array([word_count(self.of(trial)) for trial in trials], dtype=float)

    @cached_property
    def usual_ratio(self) -> float:
        """Output words for a source word, in the sentences that are least likely to be mistreated."""
        by_length = sorted(
            self.material.singles, key=lambda trial: (trial.words < PLAIN_SENTENCE[0], trial.words)
        )
        plain = by_length[: max(FEWEST_PLAIN, sum(trial.words in PLAIN_SENTENCE for trial in by_length))]
        return float(self.lengths(plain).sum() / sum(trial.words for trial in plain))

    def usual_lengths(self, trials: Sequence[Trial]) -> np.ndarray:
        return self.usual_ratio * np.array([trial.words for trial in trials])

    def one_by_one(self, trial: Trial) -> str:
        """Its sentences as the system translates each alone."""
        return joined(
            [self.of(self.material.singles[line]) for line in trial.lines], self.material.languages[1]
        )

    def standard(self, trial: Trial) -> str:
        """What an output is scored against."""
        if (references := self.material.references) is None:
            return self.one_by_one(trial)
        return joined([references[line] for line in trial.lines], self.material.languages[1])

    def after_splitting(self, trial: Trial, most: int) -> str:
        pieces = pieces_of(trial.text, most, self.material.languages[0])
        return joined(
            [self.outputs[piece.strip()].text for piece in pieces], self.material.languages[1], pieces
        )

    def quality(self, trials: Sequence[Trial], outputs: Sequence[str] = ()) -> dict[str, Sample]:
        given, standards = outputs or list(map(self.of, trials)), list(map(self.standard, trials))
        bleu, chrf = (
            sentence_statistics(each, given, standards, self.material.languages[1]).rows
            for each in ("bleu", "chrf")
        )
        statistics = {"length_ratio": bleu, "bleu": bleu, "chrf": chrf}
        return {metric: resampled(metric, rows, "") for metric, rows in statistics.items()}

    def against_the_usual(self, trials: Sequence[Trial]) -> dict[str, Sample]:
        rows = np.stack([self.lengths(trials), self.usual_lengths(trials)], axis=1)
        return {"length_ratio": resampled("length_ratio", rows, "")}

    def copying(self, trials: Sequence[Trial]) -> dict[str, Sample]:
        hits = [[is_copied(trial.name, self.of(trial)), 1.0] for trial in trials]
        return {"copy_accuracy": resampled("accuracy", hits, "")}

    def samples(self, probe: str, trials: Sequence[Trial]) -> dict[str, Sample]:
        if probe == "names":
            return self.copying(trials)
        if probe == "fragments" or (probe == "length" and self.material.references is None):
            return self.against_the_usual(trials)
        return self.quality(trials)
