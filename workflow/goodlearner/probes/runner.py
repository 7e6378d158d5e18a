"""Runs the probes on one system. The outcome is plain data, from which the CSV and the page are written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from goodlearner.core.files import Json
from goodlearner.core.translator import truncation_notes
from goodlearner.metrics.bootstrap import HIGH, LOW, Sample, exactly, interval
from goodlearner.probes.answers import Answers, Samples
from goodlearner.probes.base import FEWEST_INPUTS, Evidence, Finding, Level, Probe, trials_of
from goodlearner.probes.catalogue import TRANSLATION
from goodlearner.probes.languages import can_be_identified
from goodlearner.probes.material import Trial
from goodlearner.probes.systems.cache import TranslationCache
from goodlearner.probes.systems.exchange import ExchangeTranslator
from goodlearner.probes.systems.splitting import pieces_of
from goodlearner.probes.test_set import TestSet, spread

SPLIT = "_split"  # ends the metrics of the remedy
EXCHANGED_WORDS = 40  # for a system that is asked only once, before its limit is known
EXAMPLES, CANDIDATES = 2, 100
# From what is being done, and how much of it if that is known, to a function that counts the work.
Progress = Callable[[str, int | None], AbstractContextManager[Callable[[int], None]]]
Levels = dict[str, list[Level]]  # by probe


def quietly(purpose: str, total: int | None) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda count: None)


def with_ends(samples: Samples, count: int) -> Json:
    """Each metric's value and, from enough inputs, the ends of its interval."""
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
    """Several probes may see one loss of text. The one that sees it earliest stays."""
    losses = [each for each in findings if each[1].sentence.startswith("Above about")]
    first = min(
        losses,
        key=lambda each: (-each[1].evidence, 0 if each[1].safe_words is None else each[1].safe_words[0]),
        default=None,
    )
    return [each for each in findings if each is first or all(each is not loss for loss in losses)]


class Measured(NamedTuple):
    answers: Answers
    levels: Levels
    found: list[tuple[str, Finding]]  # each with its probe


@dataclass
class ProbeRunner:
    memory: TranslationCache
    test_set: TestSet
    probes: Mapping[str, Probe]
    progress: Progress = quietly
    max_words: int | None = None  # for the remedy; by default the safe length
    demanded: Sequence[str] = ()  # by name; a system does not pass if one of these cannot judge

    def __post_init__(self) -> None:
        if isinstance(self.memory.translator, ExchangeTranslator):
            self.max_words = self.max_words or EXCHANGED_WORDS

    @cached_property
    def trials(self) -> dict[str, dict[int | str, list[Trial]]]:
        return {name: levels for name, probe in self.probes.items() if (levels := probe.levels())}

    @cached_property
    def every_trial(self) -> list[Trial]:
        return [trial for levels in self.trials.values() for each in levels.values() for trial in each]

    def pieces(self, most: int | None) -> list[str]:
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

    def examples(self, name: str, finding: Finding, answers: Answers) -> list[Json]:
        distinct = spread(list({trial.text: trial for trial in finding.trials}.values()), CANDIDATES)
        weighed = [self.probes[name].example(trial, answers) for trial in distinct]
        return [example for _, example in sorted(weighed, key=lambda each: -each[0])[:EXAMPLES]]

    def remedy(self, levels: list[Level], answers: Answers, most: int) -> str:
        """Adds the scores after splitting to the levels, and says what they win back."""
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
        """What keeps a system from passing, short of a finding."""
        asked = self.demanded or self.probes
        fewest = max(self.probes[name].fewest_sentences for name in asked)
        if (sentences := len(self.test_set.sources)) < fewest:
            yield f"A pass needs {fewest} sentences, not {sentences}. About 200 are enough."
        for name in self.demanded:
            if name not in self.trials:
                yield f"These sentences give the probe `{name}` no input."
            elif obstacle := self.probes[name].obstacle():
                yield obstacle
        for each in findings:
            if each.evidence is Evidence.WEAK:
                yield f"More sentences may confirm this: {each.sentence}"

    def notes(self) -> Iterator[str]:
        inputs = dict.fromkeys(trial.text for trial in self.every_trial)
        yield from truncation_notes([self.memory.known[text] for text in inputs]).values()
        for name in self.trials:
            if name not in self.demanded and (obstacle := self.probes[name].obstacle()):
                yield obstacle
        if not can_be_identified(self.test_set.languages[1]):
            yield "We cannot tell the target language from others in its script, and did not try."
        if self.memory.reused:
            yield f"{self.memory.reused} of {len(self.memory.known)} answers were reused from earlier runs."

    def tested(self, levels: Levels) -> str:
        names = ", ".join(name for name in levels if not self.probes[name].obstacle())
        inputs, longest = (
            len({each.text for each in self.every_trial}),
            max(each.words for each in self.every_trial),
        )
        sentence = f"Tested: {names}, on {inputs:,} inputs of up to {longest} words"
        sentence += f" from {len(self.test_set.sources):,} sentences"
        if not self.test_set.references:
            return f"{sentence}. Without a reference, the meaning was not checked."
        chrf = levels[TRANSLATION][0].samples["chrf"]
        return "{}. chrF is {:.1f} [{:.1f}, {:.1f}].".format(sentence, chrf[0], *interval(chrf))

    def ask_all(self) -> None:
        self.ask([trial.text for trial in self.every_trial] + self.pieces(self.max_words), "")

    def measured(self) -> Measured:
        self.ask_all()
        with self.progress("scoring", None) as advance:
            answers = Answers(self.test_set, self.memory.known, advance)
            levels = self.levels(answers)
            return Measured(answers, levels, self.findings(levels, answers))

    def run(self) -> Json:
        answers, levels, found = self.measured()
        findings, remedy, summary = [each for _, each in found], "", []
        if "joined" in levels:
            runs, limit = trials_of(levels["joined"]), shortest_limit(findings)
            safe = exactly(max(run.words for run in runs)) if limit is None else limit
            summary.append(row("joined", "all", {"safe_words": safe}, len(runs)))
            if limit is not None:
                remedy = self.remedy(levels["joined"], answers, self.max_words or max(1, int(limit[0])))
        rows = [
            row(name, each.level, each.samples, len(each.trials)) for name in levels for each in levels[name]
        ]
        return {
            "rows": rows + summary,
            "tested": self.tested(levels),
            "findings": [
                {"probe": name, "sentence": each.sentence, "examples": self.examples(name, each, answers)}
                for name, each in found
                if each.evidence is Evidence.CLEAR
            ],
            "doubts": list(self.doubts(findings)),
            "remedy": remedy,
            "notes": list(self.notes()),
            "sentences": len(self.test_set.sources),
            "has_reference": self.test_set.references is not None,
        }
