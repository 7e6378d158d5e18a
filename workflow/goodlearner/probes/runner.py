"""Runs the probes on one system. The outcome is plain data, from which the CSV and the page are written."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from goodlearner.core.files import Json
from goodlearner.core.translator import Output, truncation_notes
from goodlearner.metrics.bootstrap import HIGH, LOW, Sample, exactly, interval
from goodlearner.probes.answers import Answers, Meaning, Samples
from goodlearner.probes.base import FEWEST_INPUTS, Evidence, Finding, Level, Probe, trials_of
from goodlearner.probes.catalogue import TRANSLATION
from goodlearner.probes.faults import Fault
from goodlearner.probes.languages import can_be_identified
from goodlearner.probes.limits import before_omissions, longest_tested
from goodlearner.probes.material import Trial
from goodlearner.probes.meaning.encoder import Pair, SentenceEncoder
from goodlearner.probes.progress import Progress, quietly
from goodlearner.probes.splitting import pieces_of
from goodlearner.probes.systems.cache import TranslationCache
from goodlearner.probes.systems.exchange import ExchangeTranslator
from goodlearner.probes.systems.finished import FinishedTranslation
from goodlearner.probes.test_set import TestSet

SPLIT = "_split"  # ends the metrics of the remedy
EXCHANGED_WORDS = 40  # for a system that is asked only once, before its limit is known
SHOWN_SOURCE = 30  # about so many characters has the source whose prompt is shown
Levels = dict[str, list[Level]]  # by probe


def with_ends(samples: Samples, count: int) -> Json:
    """Return each metric's value and, if there are enough inputs, the ends of its interval."""
    values: Json = {}
    for metric, sample in samples.items():
        values[metric] = float(sample[0])
        if count >= FEWEST_INPUTS:
            values[metric + LOW], values[metric + HIGH] = interval(sample)
    return values


def row(probe: str, level: int | str, samples: Samples, count: int) -> Json:
    return {"probe": probe, "level": level, "values": with_ends(samples, count) | {"count": count}}


def shortest_limit(findings: Sequence[Finding]) -> Sample | None:
    limits = (each.safe_words for each in findings if each.safe_words is not None)
    return min(limits, key=lambda limit: limit[0], default=None)


def without_echoes(findings: list[tuple[str, Finding]]) -> list[tuple[str, Finding]]:
    """Keep only the shortest limit of length, since several probes may see the same loss of text."""
    losses = [each for each in findings if each[1].fault is Fault.LENGTH_LIMIT]
    first = min(
        losses,
        key=lambda each: (-each[1].evidence, 0 if each[1].safe_words is None else each[1].safe_words[0]),
        default=None,
    )
    return [each for each in findings if each is first or all(each is not loss for loss in losses)]


class Measured(NamedTuple):
    """What the probes have made of one system."""

    answers: Answers
    levels: Levels
    found: list[tuple[str, Finding]]  # each with its probe


@dataclass
class ProbeRunner:
    """Asks one system for the translations that the probes need, and has each probe judge them."""

    memory: TranslationCache
    test_set: TestSet
    probes: Mapping[str, Probe]
    progress: Progress = quietly
    max_words: int | None = None  # for the remedy; by default the safe length
    demanded: Sequence[str] = ()  # by name; a system does not pass if one of these cannot judge
    encoder: SentenceEncoder | None = None
    only_own_sentences: bool = False  # as when a system of the run is a finished translation
    is_compared: bool = False  # which needs the encoder's view of the references too

    def __post_init__(self) -> None:
        if isinstance(self.memory.translator, ExchangeTranslator):
            self.max_words = self.max_words or EXCHANGED_WORDS

    @cached_property
    def trials(self) -> dict[str, dict[int | str, list[Trial]]]:
        """The inputs, by probe and level."""
        found = {name: self.inputs_of(probe) for name, probe in self.probes.items()}
        return {name: levels for name, levels in found.items() if levels}

    def inputs_of(self, probe: Probe) -> dict[int | str, list[Trial]]:
        if not self.only_own_sentences:
            return probe.levels()
        levels = {} if probe.needs_new_inputs else probe.levels()
        return {level: trials for level, trials in levels.items() if all(map(self.test_set.is_own, trials))}

    @cached_property
    def every_trial(self) -> list[Trial]:
        return [trial for levels in self.trials.values() for each in levels.values() for trial in each]

    def pieces(self, most: int | None) -> list[str]:
        """Return the pieces of at most `most` words into which the remedy splits the passages."""
        runs = self.test_set.runs if most and "joined" in self.trials else []
        return [
            piece.strip() for run in runs for piece in pieces_of(run.text, most, self.test_set.languages[0])
        ]

    def ask(self, lines: list[str], purpose: str) -> None:
        if lacking := self.memory.lacking(lines):
            with self.progress(f"translating {len(lacking)} inputs{purpose}", len(lacking)) as advance:
                self.memory.translate(lacking, lambda: advance(1))

    def levels(self, answers: Answers) -> Levels:
        return {
            name: [
                Level(level, trials, self.probes[name].samples(trials, answers))
                for level, trials in found.items()
            ]
            for name, found in self.trials.items()
        }

    def findings(self, levels: Levels, answers: Answers) -> list[tuple[str, Finding]]:
        judging = (name for name in levels if not self.probes[name].obstacle())
        return without_echoes(
            [(name, each) for name in judging for each in self.probes[name].findings(levels[name], answers)]
        )

    def remedy(self, levels: list[Level], answers: Answers, most: int) -> str:
        """Add the scores after splitting to the levels, and say what splitting wins back."""
        self.ask(self.pieces(most), f", split at {most} words")
        for each in levels:
            split = answers.quality(
                each.trials, [answers.after_splitting(trial, most) for trial in each.trials]
            )
            each.samples.update({metric + SPLIT: sample for metric, sample in split.items()})
        top = next((each for each in reversed(levels) if len(each.trials) >= FEWEST_INPUTS), levels[0])
        chrf, ratio = ((top.value(metric), top.value(metric + SPLIT)) for metric in ("chrf", "length_ratio"))
        if abs(1 - ratio[1]) >= abs(1 - ratio[0]) and chrf[1] <= chrf[0]:
            return ""
        return (
            f"With `goodlearner translate --max-words {most}`, inputs of {top.level} sentences go from "
            f"{chrf[0]:.0f} to {chrf[1]:.0f} chrF, "
            f"and from {ratio[0]:.0%} to {ratio[1]:.0%} of the right length."
        )

    def doubts(self, findings: Sequence[Finding]) -> Iterator[str]:
        """Yield what keeps a system from passing, although it is no finding."""
        asked = self.demanded or self.probes
        fewest = max(self.probes[name].fewest_sentences for name in asked)
        if (sentences := len(self.test_set.sources)) < fewest:
            yield f"A pass needs {fewest} sentences, not {sentences}. About 200 are enough."
        for name in self.demanded:
            if self.only_own_sentences and self.probes[name].needs_new_inputs:
                yield f"The probe `{name}` needs new inputs, which a finished translation cannot answer."
            elif name not in self.trials:
                yield f"These sentences give the probe `{name}` no input."
            elif obstacle := self.probes[name].obstacle():
                yield obstacle
        for each in findings:
            if each.evidence is Evidence.WEAK:
                yield f"More sentences may confirm this: {each.sentence}"

    def notes(self, measured: Measured) -> Iterator[str]:
        for name, levels in measured.levels.items():
            yield from self.probes[name].notes(levels, measured.answers)
        yield from self.remarks()

    def remarks(self) -> Iterator[str]:
        """Yield the notes on the run itself: what was cut, skipped or reused."""
        if self.encoder and (obstacle := self.encoder.obstacle(self.test_set.languages)):
            yield obstacle
        inputs = dict.fromkeys(trial.text for trial in self.every_trial)
        yield from truncation_notes([self.memory.known[text] for text in inputs]).values()
        for name in self.trials:
            if name not in self.demanded and (obstacle := self.probes[name].obstacle()):
                yield obstacle
        if not can_be_identified(self.test_set.languages[1]):
            yield "We cannot tell the target language from others in its script, and did not try."
        source = min(self.test_set.sources, key=lambda each: abs(len(each) - SHOWN_SOURCE))
        if prompt := self.memory.known.get(source, Output("")).prompt:
            yield f"One whole prompt was {prompt!r}."
        if self.memory.reused:
            yield f"{self.memory.reused} of {len(self.memory.known)} answers were reused from earlier runs."

    def on_the_meaning(self) -> str:
        """Say how far the meaning was checked by the encoder."""
        if not self.judges_meaning:
            return "No encoder checked the meaning."
        count = len(self.test_set.encoded)
        which = "each line" if count == len(self.test_set.sources) else f"a sample of {count:,} lines"
        return f"An encoder checked the meaning of {which}."

    def tested(self, levels: Levels) -> str:
        """Say what the verdict rests on."""
        names = ", ".join(name for name in levels if not self.probes[name].obstacle())
        inputs, longest = (
            len({each.text for each in self.every_trial}),
            max(each.words for each in self.every_trial),
        )
        sentence = f"Tested: {names}, on {inputs:,} inputs of up to {longest} words"
        sentence += f" from {len(self.test_set.sources):,} sentences. {self.on_the_meaning()}"
        if not self.test_set.references:
            return sentence
        chrf = levels[TRANSLATION][0].samples["chrf"]
        return "{} chrF is {:.1f} [{:.1f}, {:.1f}].".format(sentence, chrf[0], *interval(chrf))

    def ask_all(self) -> None:
        self.ask([trial.text for trial in self.every_trial] + self.pieces(self.max_words), "")

    @property
    def judges_meaning(self) -> bool:
        return self.encoder is not None and not self.encoder.obstacle(self.test_set.languages)

    def unjudged_answers(self) -> Answers:
        """Return the system's outputs for every input, which it is asked for if need be."""
        self.ask_all()
        translator = self.memory.translator
        by_line = translator.outputs if isinstance(translator, FinishedTranslation) else None
        return Answers(self.test_set, self.memory.known, by_line=by_line)

    def pairs_to_match(self, answers: Answers) -> list[list[Pair]]:
        """Return, for each sampled line, its source with its output, and perhaps its reference with that."""
        test_set = self.test_set
        references = test_set.references if self.is_compared else None
        return [
            [
                (trial.text, answers.bare(trial)),
                *([(references[line], answers.of(trial))] if references else []),
            ]
            for line in test_set.encoded
            for trial in [test_set.singles[line]]
        ]

    def meaning(self, answers: Answers) -> Meaning | None:
        if not (self.encoder and self.judges_meaning):
            return None
        pairs = [pair for own in self.pairs_to_match(answers) for pair in own]
        matches, lines = self.encoder.matches(pairs, self.progress), self.test_set.encoded
        sides = len(pairs) // len(lines)
        to_references = dict(zip(lines, matches[1::sides], strict=True)) if sides > 1 else {}
        return Meaning(dict(zip(lines, matches[::sides], strict=True)), to_references)

    def measured(self) -> Measured:
        answers = self.unjudged_answers()
        meaning = self.meaning(answers)
        with self.progress("scoring", None) as advance:
            answers = replace(answers, on_scored=advance, meaning=meaning)
            levels = self.levels(answers)
            return Measured(answers, levels, self.findings(levels, answers))

    def described(self, probe: str, finding: Finding, answers: Answers) -> Json:
        examples = self.probes[probe].examples(finding, answers)
        return {
            "probe": probe,
            "fault": finding.fault.value,
            "sentence": finding.sentence,
            "examples": examples,
        }

    def run(self) -> Json:
        """Return the system's outcome, as `probes.json` stores it."""
        answers, levels, found = measured = self.measured()
        findings, remedy, summary = [each for _, each in found], "", []
        if "joined" in levels:
            runs, limit = trials_of(levels["joined"]), shortest_limit(findings)
            safe = np.minimum(
                exactly(longest_tested(runs)) if limit is None else limit, before_omissions(answers)
            )
            summary.append(row("joined", "all", {"safe_words": safe}, len(runs)))
            if limit is not None:
                remedy = self.remedy(levels["joined"], answers, self.max_words or max(1, int(safe[0])))
        rows = [
            row(name, each.level, each.samples, len(each.trials)) for name in levels for each in levels[name]
        ]
        return {
            "rows": rows + summary,
            "tested": self.tested(levels),
            "findings": [
                self.described(name, each, answers) for name, each in found if each.evidence is Evidence.CLEAR
            ],
            "lines": answers.checker.findings(),
            "doubts": list(self.doubts(findings)),
            "remedy": remedy,
            "notes": list(self.notes(measured)),
            "sentences": len(self.test_set.sources),
            "has_reference": self.test_set.references is not None,
        }
