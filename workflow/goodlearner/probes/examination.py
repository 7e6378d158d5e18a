"""Runs the probes on one system. The outcome is plain data, from which the CSV and the page are written."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from goodlearner.errors import UserError
from goodlearner.files import Json
from goodlearner.metrics.bootstrap import HIGH, LOW, RESAMPLES, Sample, interval
from goodlearner.probes.answers import Answers
from goodlearner.probes.examples import worst
from goodlearner.probes.findings import FINDERS, Finding, Level, causes_among, keeps_letters
from goodlearner.probes.limits import FEWEST_LOSSES, of_joined_sentences, of_single_sentences
from goodlearner.probes.material import Material
from goodlearner.systems.memory import Memory
from goodlearner.systems.splitting import pieces_of

SPLIT = "_split"  # ends the metrics of the remedy
EXCHANGED_WORDS = 40  # for a system that is asked only once, before its limit is known
Translate = Callable[[Memory, list[str], str], None]  # the lacking inputs, and what they are for


def quietly(memory: Memory, lines: list[str], purpose: str) -> None:
    print(f"{purpose}: {len(lines)} inputs", flush=True)
    memory.translate(lines)


def row(probe: str, level: int | str, samples: dict[str, Sample], count: int) -> Json:
    values: Json = {}
    for metric, sample in samples.items():
        values[metric] = float(sample[0])
        if count >= FEWEST_LOSSES:  # the resamples of one input all agree, which would pass for certainty
            values[metric + LOW], values[metric + HIGH] = interval(sample)
    return {"probe": probe, "level": level, "values": values | {"count": count}}


@dataclass
class Examination:
    memory: Memory
    material: Material
    probes: Sequence[str]
    translate: Translate = quietly
    max_words: int | None = None  # for the remedy; by default the safe length

    def __post_init__(self) -> None:
        self.answers = Answers(self.material, self.memory.known)
        self.trials = {probe: levels for probe in self.probes if (levels := self.material.levels(probe))}
        if not self.memory.path:
            self.max_words = self.max_words or EXCHANGED_WORDS

    def pieces(self, most: int | None) -> list[str]:
        trials = (trial for each in self.trials.get("joined", {}).values() for trial in each if most)
        return [
            piece.strip()
            for trial in trials
            for piece in pieces_of(trial.text, most, self.material.languages[0])
        ]

    def ask(self, lines: list[str], purpose: str) -> None:
        if lacking := self.memory.lacking(lines):
            self.translate(self.memory, lacking, purpose)

    def losses(self) -> Iterator[tuple[Finding, Sample]]:
        """With the safe length that each leaves."""
        measures = {"length": of_single_sentences, "joined": of_joined_sentences}
        for probe, measure in measures.items():
            if {probe, "joined"} & self.trials.keys() and (
                kept := (lengths := measure(self.answers)).loss()
            ) is not None:
                safe = lengths.safe_words(self.answers.usual_ratio)
                longer = [trial for trial in lengths.trials if trial.words > safe[0]]
                sentence = f"Above about {safe[0]:.0f} words it leaves text out: "
                sentence += f"long inputs keep {kept[0]:.0%} of their length."
                sentence = " ".join([sentence, *causes_among(longer, self.answers)])
                yield (
                    Finding(probe if probe in self.trials else "joined", sentence, longer, int(safe[0])),
                    safe,
                )

    def safe_words(self, loss: Sample | None, findings: list[Finding]) -> Sample:
        longest = max(trial.words for each in self.trials["joined"].values() for trial in each)
        limit = min((each.safe_words for each in findings if each.safe_words is not None), default=longest)
        return np.full(RESAMPLES + 1, float(limit)) if loss is None or limit < int(loss[0]) else loss

    def remedy(self, levels: list[Level], most: int) -> str:
        """Adds the scores after splitting to the levels, and says what they win back."""
        self.ask(self.pieces(most), f"split at {most} words")
        for each in levels:
            outputs = [self.answers.after_splitting(trial, most) for trial in each.trials]
            each.samples.update(
                {metric + SPLIT: s for metric, s in self.answers.quality(each.trials, outputs).items()}
            )
        top = next((each for each in reversed(levels) if len(each.trials) >= FEWEST_LOSSES), levels[0])
        chrf, ratio = ((top.value(metric), top.value(metric + SPLIT)) for metric in ("chrf", "length_ratio"))
        return (
            f"With `goodlearner translate --max-words {most}`, inputs of {top.level} sentences go from "
            f"{chrf[0]:.0f} to {chrf[1]:.0f} chrF, "
            f"and from {ratio[0]:.0%} to {ratio[1]:.0%} of the right length."
        )

    def notes(self) -> Iterator[str]:
        everything = [trial for levels in self.trials.values() for each in levels.values() for trial in each]
        yield from causes_among(everything, self.answers)
        if "names" in self.trials and not keeps_letters(self.answers):
            yield "The target's script would not keep a name's Latin letters, so miscopying is no fault here."

    def run(self) -> Json:
        texts = [trial.text for levels in self.trials.values() for each in levels.values() for trial in each]
        if not texts:
            raise UserError("these sentences give the chosen probes no input")
        self.ask([*self.material.sources, *texts, *self.pieces(self.max_words)], "probes")
        levels = {
            probe: [
                Level(level, trials, self.answers.samples(probe, trials)) for level, trials in found.items()
            ]
            for probe, found in self.trials.items()
        }
        loss, safe = min(self.losses(), key=lambda each: each[1][0], default=(None, None))
        findings = [
            *filter(None, [loss]),
            *(each for probe in levels for each in FINDERS[probe](levels[probe], self.answers)),
        ]
        rows, remedy = [], ""
        if "joined" in levels:
            safe = self.safe_words(safe, findings)
            rows.append(
                row("joined", "all", {"safe_words": safe}, sum(len(each.trials) for each in levels["joined"]))
            )
            if any(each.safe_words is not None for each in findings):
                remedy = self.remedy(levels["joined"], self.max_words or max(1, int(safe[0])))
        return {
            "rows": [
                row(probe, each.level, each.samples, len(each.trials))
                for probe in levels
                for each in levels[probe]
            ]
            + rows,
            "findings": [
                {"probe": each.probe, "sentence": each.sentence, "examples": worst(each, self.answers)}
                for each in findings
            ],
            "remedy": remedy,
            "notes": list(self.notes()),
            "sentences": len(self.material.sources),
            "has_reference": self.material.references is not None,
            "longest": max(
                trial.words for levels in self.trials.values() for each in levels.values() for trial in each
            ),
        }
