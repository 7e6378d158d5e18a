"""The probe that checks the translations of the user's own sentences. It runs whatever else is asked for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import regex

from goodlearner.core.descriptions.languages import WITHOUT_SPACES
from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import Sample
from goodlearner.probes.answers import Answers, Samples, percentage, ratio
from goodlearner.probes.base import (
    AIMS,
    CANDIDATES,
    FEWEST_INPUTS,
    PERCENT_WRONG,
    Aim,
    Evidence,
    Finding,
    Level,
    Probe,
    most_telling,
    over,
    under,
)
from goodlearner.probes.checks.text import FEWEST_WORDS, gist
from goodlearner.probes.examples import of_a_line
from goodlearner.probes.faults import SEVERE, SYMPTOMS, Fault, lines_with
from goodlearner.probes.material import Trial
from goodlearner.probes.measures import size
from goodlearner.probes.negation import is_negated, lacks_negation
from goodlearner.probes.test_set import spread


class Rate(NamedTuple):
    """A metric that is the percentage of the sentences with some fault."""

    fault: Fault
    limit: float  # from which it is a finding; a severe fault is one in any line
    symptom: str


def of_checks(fault: Fault, limit: float = 0) -> Rate:
    return Rate(fault, limit, SYMPTOMS[fault])


# By metric. The checks of single lines find these, and the limits lie above what people's translations get.
CHECKED = {
    "refusal": of_checks(Fault.REFUSAL),
    "empty": of_checks(Fault.EMPTY),
    "looping": of_checks(Fault.REPETITION),
    "placeholder": of_checks(Fault.PLACEHOLDER),
    "tag": of_checks(Fault.TAG),
    "untranslated": of_checks(Fault.UNTRANSLATED, 4),
    "foreign": of_checks(Fault.LANGUAGE, 6),
    "hallucination": of_checks(Fault.HALLUCINATION, 4),
    "omission": of_checks(Fault.OMISSION, 6),
    "number": of_checks(Fault.NUMBER, 10),
    "address": of_checks(Fault.ADDRESS, 5),
    "term": of_checks(Fault.TERM, 100),  # the probe `terms` judges these
    "escape": of_checks(Fault.ESCAPE, 2),
    "spacing": of_checks(Fault.SPACING, 5),
}
RATES = CHECKED | {
    "endless": Rate(Fault.REPETITION, 3, "an output that never ends"),
    "repeated": Rate(Fault.UNRELATED, 4, "the same output as other, different lines"),
    "unfinished": Rate(Fault.OMISSION, 30, "an output that breaks off before its end"),
    "without_digits": Rate(Fault.NUMBER, 50, "a number in the source, and no digit in the output"),
    # One line proves nothing, since "not happy" may rightly become "unhappy".
    "without_negation": Rate(Fault.NEGATION, 40, "a negation in the source, and none in the output"),
}
SEVERE_METRICS = [metric for metric, rate in CHECKED.items() if rate.fault in SEVERE]
SHORT, LONG = 0.7, 1.7  # times the size of the references
SHORT_FOR_THE_SOURCE, LONG_FOR_THE_SOURCE = 0.6, 1.9  # which differs more between languages
ABOVE_CHANCE = 12  # chrF
FOLLOWS = 0.4  # the least correlation between the sizes of inputs and outputs
VARIED = 0.2  # the least deviation of the sources' log sizes at which that means something
NUMBER, DIGIT = regex.compile(r"\d\d"), regex.compile(r"\p{N}")
FULL_STOP = regex.compile(r"[\p{Sentence_Terminal};…][\p{P}\s]*$")
Flags = dict[Trial, bool]  # the sentences that can have a fault, and whether each has it


def lacks_its_stop(output: str, yardstick: str) -> bool:
    """Tell whether `yardstick` ends a sentence, and the output does not."""
    return bool(FULL_STOP.search(yardstick[-9:]) and not FULL_STOP.search(output[-9:]))


class TranslationProbe(Probe):
    """Runs the checks of single lines on the user's sentences, and judges their translations as a whole."""

    title = "Your sentences"
    aims = AIMS | dict.fromkeys(RATES, PERCENT_WRONG) | dict.fromkeys(SEVERE_METRICS, Aim(0, 0.1))
    needs_new_inputs = False

    def inputs(self) -> Iterator[tuple[str, Trial]]:
        return (("all", trial) for trial in self.test_set.singles)

    def place(self, level: int | str) -> str:
        return "on your sentences"

    @cached_property
    def yardsticks(self) -> list[str]:
        """The references, or else the sources."""
        return self.test_set.references or self.test_set.sources

    def repeated(self, answers: Answers) -> set[Trial]:
        """Return the sentences that share their output with two others of a different meaning."""
        answered, meanings = defaultdict(list), defaultdict(set)
        for trial, yardstick in zip(self.test_set.singles, self.yardsticks, strict=True):
            if answers.of(trial) and (trial.words >= FEWEST_WORDS or self.test_set.references):
                answered[gist(answers.of(trial))].append(trial)
                meanings[gist(answers.of(trial))].add(gist(yardstick))
        return {trial for text, trials in answered.items() if len(meanings[text]) >= 3 for trial in trials}

    def is_unfinished(self, trial: Trial, output: str) -> bool:
        yardstick = self.yardsticks[trial.lines[0]]
        if not self.test_set.references and self.test_set.languages[1].script in WITHOUT_SPACES:
            return False
        return bool(output) and lacks_its_stop(output, yardstick) and size(output) < 0.9 * size(yardstick)

    def flags(self, answers: Answers) -> dict[str, Flags]:
        """Return the flags of each metric in `RATES`."""
        singles, checker, repeated = self.test_set.singles, answers.checker, self.repeated(answers)
        found = {
            metric: {
                trial: rate.fault in checker.faults[line]
                for line, trial in enumerate(singles)
                if checker.can_have(rate.fault, line)
            }
            for metric, rate in CHECKED.items()
        }
        with_numbers = (
            trial
            for trial, yardstick in zip(singles, self.yardsticks, strict=True)
            if NUMBER.search(trial.text) and DIGIT.search(yardstick)
        )
        source, target = self.test_set.languages
        negated = (trial for trial in singles if is_negated(trial.text, source))
        return found | {
            "endless": {trial: answers.outputs[trial.text].cause == "runaway" for trial in singles},
            "repeated": {trial: trial in repeated for trial in singles},
            "unfinished": {trial: self.is_unfinished(trial, answers.bare(trial)) for trial in singles},
            "without_digits": {trial: not DIGIT.search(answers.of(trial)) for trial in with_numbers},
            "without_negation": {trial: lacks_negation(answers.of(trial), target) for trial in negated},
        }

    def samples(self, trials: Sequence[Trial], answers: Answers) -> Samples:
        self.seen = self.flags(answers)  # for the findings, which come next
        samples = {metric: percentage(flags.values()) for metric, flags in self.seen.items() if flags}
        sizes = (size(answers.of(trial)) for trial in trials)
        samples["size_ratio"] = ratio(sizes, map(size, self.yardsticks))
        if not self.test_set.references:
            return samples
        samples |= answers.quality(trials) | {"precision": answers.precision()}
        if answers.meaning and (matches := answers.meaning.to_references.values()):
            samples["meaning"] = 100 * ratio((match.precision for match in matches), [1] * len(matches))
        return samples

    def count_behind(self, metric: str, level: Level) -> int:
        return len(self.seen.get(metric, level.trials))

    def faulty(self, metric: str) -> list[Trial]:
        return [trial for trial, has_it in self.seen[metric].items() if has_it]

    def evidence_for(self, metric: str, level: Level) -> Evidence:
        if metric in SEVERE_METRICS:
            severe = {trial for each in SEVERE_METRICS for trial in self.faulty(each)}
            is_found = self.faulty(metric) and len(severe) > self.test_set.allowed
            return Evidence.CLEAR if is_found else Evidence.NONE
        if len(self.faulty(metric)) < FEWEST_INPUTS:
            return Evidence.NONE
        return over(level.samples[metric], RATES[metric].limit)

    def sentence_on(self, metric: str, answers: Answers) -> str:
        numbers = [answers.checker.number_of(trial.lines[0]) for trial in self.faulty(metric)]
        return lines_with(RATES[metric].symptom, numbers, len(self.seen[metric]))

    def of_single_lines(self, level: Level, answers: Answers) -> Iterator[Finding]:
        explained: dict[Fault, set[Trial]] = defaultdict(set)
        for metric, rate in RATES.items():
            faulty, evidence = self.faulty(metric), self.evidence_for(metric, level)
            if evidence and not explained[rate.fault].issuperset(faulty):
                yield Finding(self.sentence_on(metric, answers), faulty, evidence, fault=rate.fault)
            if evidence is Evidence.CLEAR:
                explained[rate.fault].update(faulty)

    def of_its_size(self, level: Level) -> Iterator[Finding]:
        limits = (SHORT, LONG) if self.test_set.references else (SHORT_FOR_THE_SOURCE, LONG_FOR_THE_SOURCE)
        times = f"{level.value('size_ratio'):.1f} times as much as the "
        times += "references." if self.test_set.references else "sources."
        if evidence := level.under("size_ratio", limits[0]):
            sentence = f"It leaves text out throughout: it says {times}"
            yield Finding(sentence, level.trials, evidence, fault=Fault.OMISSION)
        if evidence := level.over("size_ratio", limits[1]):
            yield Finding(f"It says too much: {times}", level.trials, evidence, fault=Fault.ADDITION)

    def chance(self, answers: Answers) -> Sample:
        """Return the chrF of one reference against an unrelated one."""
        some = spread(self.yardsticks, 200)
        return answers.scored(some, some[len(some) // 2 :] + some[: len(some) // 2])["chrf"]

    def of_its_content(self, level: Level, answers: Answers) -> Iterator[Finding]:
        if self.test_set.references:
            chance = min(self.chance(answers)[0], 30)  # more means that the references are all alike
            if evidence := level.under("chrf", chance + ABOVE_CHANCE):
                scores = f"{level.value('chrf'):.0f} chrF, where an unrelated sentence gets {chance:.0f}"
                sentence = f"It has little to do with the references: {scores}."
                yield Finding(sentence, level.trials, evidence, fault=Fault.UNRELATED)
            return
        answered = [trial for trial in level.trials if answers.of(trial)]
        sizes = np.log([[size(trial.text), size(answers.of(trial))] for trial in answered]).T
        if len(answered) > 2 * FEWEST_INPUTS and sizes[0].std() > VARIED and sizes[1].std() > 1e-9:
            correlation = np.corrcoef(sizes)[0, 1]
            # Fisher's interval.
            highest = np.tanh(np.arctanh(min(correlation, 0.99)) + 1.96 / np.sqrt(len(answered) - 3))
            if evidence := under(np.array([correlation, highest]), FOLLOWS):
                sentence = "Its outputs do not follow its inputs: long ones get no longer answers."
                yield Finding(sentence, answered, evidence, fault=Fault.UNRELATED)

    def findings(self, levels: list[Level], answers: Answers) -> Iterator[Finding]:
        (level,) = levels
        yield from self.of_single_lines(level, answers)
        yield from self.of_its_size(level)
        yield from self.of_its_content(level, answers)
        for formula in filter(None, answers.formula):
            if 2 * sum(formula in each for each in self.yardsticks) < len(self.yardsticks):
                sentence = f"It adds the same text to most outputs: “{formula.strip()}”."
                evidence = Evidence.CLEAR if len(level.trials) >= 10 else Evidence.WEAK
                yield Finding(sentence, level.trials, evidence, fault=Fault.ADDITION)

    def notes(self, levels: list[Level], answers: Answers) -> Iterator[str]:
        """Name the faults that are too rare for a finding."""
        for metric in CHECKED:
            if self.faulty(metric) and not self.evidence_for(metric, levels[0]):
                yield self.sentence_on(metric, answers)

    def example(self, trial: Trial, answers: Answers, fault: Fault = Fault.OTHER) -> tuple[float, Json]:
        (line,) = trial.lines
        found = answers.checker.finding(line, fault, answers.checker.faults[line].get(fault, ""))
        example = of_a_line(found._replace(output=answers.of(trial)))
        if self.test_set.references:
            example["expected"] = [(self.test_set.references[line], False)]
        return 10 * found.score - abs(trial.words - 12), example

    def examples(self, finding: Finding, answers: Answers) -> list[Json]:
        candidates = spread(finding.trials, CANDIDATES)
        return most_telling(self.example(trial, answers, finding.fault) for trial in candidates)
