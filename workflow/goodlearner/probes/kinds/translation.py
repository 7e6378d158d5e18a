"""Whether the output is a translation at all. This runs whatever else is asked for."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import regex

from goodlearner.core.descriptions.languages import WITHOUT_SPACES
from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import Sample
from goodlearner.probes.answers import Answers, Samples, percentage, ratio
from goodlearner.probes.base import (
    AIMS,
    FEWEST_INPUTS,
    PERCENT_WRONG,
    Evidence,
    Finding,
    Level,
    Probe,
    over,
    under,
)
from goodlearner.probes.languages import other_language
from goodlearner.probes.material import Trial
from goodlearner.probes.systems.measures import size
from goodlearner.probes.test_set import spread

# The percentage of the sentences from which each fault counts, and what it is.
FAULTS = {
    "empty": (3, "It gives no output at all for {}."),
    "endless": (3, "Its output never ends for {}."),
    "untranslated": (4, "It gives the source back untranslated for {}."),
    "repeated": (4, "It answers different inputs with one and the same text, in {}."),
    "foreign": (6, "Its output is in another language for {}."),
    "looping": (4, "It repeats itself in {}."),
    "unfinished": (30, "Its output breaks off before the end of {}."),
}
WITHOUT_DIGITS = 50  # percent of the sentences with a number
SHORT, LONG = 0.7, 1.7  # times the size of the references
SHORT_FOR_THE_SOURCE, LONG_FOR_THE_SOURCE = 0.6, 1.9  # which differs more between languages
ABOVE_CHANCE = 12  # chrF
FOLLOWS = 0.4  # the least correlation between the sizes of inputs and outputs
VARIED = 0.2  # the least deviation of the sources' log sizes at which that means something
LOOPING = 0.3  # of an output
FEWEST_WORDS = 4  # a shorter input may well stay as it is, or share its translation
MOST_IDENTIFIED = 2000  # sentences
LETTERS, NUMBER, DIGIT = regex.compile(r"[\p{L}\p{M}]+"), regex.compile(r"\d\d"), regex.compile(r"\p{N}")
FULL_STOP = regex.compile(r"[\p{Sentence_Terminal};…][\p{P}\s]*$")


def gist(text: str) -> str:
    return "".join(LETTERS.findall(text)).casefold()


def repetition(text: str) -> float:
    """The share of its stretches of 12 characters that it has had before."""
    stretches = [text[start : start + 12] for start in range(len(text) - 11)]
    return 1 - len(set(stretches)) / len(stretches) if stretches else 0


def loops(output: str, source: str) -> bool:
    return repetition(output) > repetition(source) + LOOPING


def lacks_its_stop(output: str, yardstick: str) -> bool:
    return bool(FULL_STOP.search(yardstick[-9:]) and not FULL_STOP.search(output[-9:]))


class TranslationProbe(Probe):
    title = "Is it a translation?"
    aims = AIMS | dict.fromkeys([*FAULTS, "without_digits"], PERCENT_WRONG)

    def inputs(self) -> Iterator[tuple[str, Trial]]:
        return (("all", trial) for trial in self.test_set.singles)

    @cached_property
    def yardsticks(self) -> list[str]:
        return self.test_set.references or self.test_set.sources

    def reference(self, trial: Trial) -> str | None:
        return self.test_set.references[trial.lines[0]] if self.test_set.references else None

    def untranslated(self, trial: Trial, output: str) -> bool:
        source, (language, target) = gist(trial.text), self.test_set.languages
        may_stay = language == target or not source or source == gist(self.reference(trial) or "")
        return trial.words >= FEWEST_WORDS and not may_stay and gist(output) == source

    def repeated(self, answers: Answers) -> set[Trial]:
        """A text that answers three inputs whose references, or else sources, differ."""
        answered, meanings = defaultdict(list), defaultdict(set)
        for trial, yardstick in zip(self.test_set.singles, self.yardsticks, strict=True):
            if answers.of(trial) and (trial.words >= FEWEST_WORDS or self.test_set.references):
                answered[gist(answers.of(trial))].append(trial)
                meanings[gist(answers.of(trial))].add(gist(yardstick))
        return {trial for text, trials in answered.items() if len(meanings[text]) >= 3 for trial in trials}

    def language_of(self, trial: Trial, output: str) -> str:
        """If it is a wrong one, and the reference does not look as wrong."""
        target, reference = self.test_set.languages[1], self.reference(trial)
        found = other_language(output, target)
        return "" if not found or (reference and other_language(reference, target)) else found

    def unfinished(self, trial: Trial, output: str) -> bool:
        yardstick = self.yardsticks[trial.lines[0]]
        if not self.test_set.references and self.test_set.languages[1].script in WITHOUT_SPACES:
            return False
        return bool(output) and lacks_its_stop(output, yardstick) and size(output) < 0.9 * size(yardstick)

    def faults(self, answers: Answers) -> dict[str, dict[Trial, bool]]:
        """For each fault, the sentences that were looked at, and whether they have it."""
        outputs = {trial: answers.of(trial) for trial in self.test_set.singles}
        repeated, identified = self.repeated(answers), spread(self.test_set.singles, MOST_IDENTIFIED)
        with_numbers = (
            trial
            for trial in outputs
            if NUMBER.search(trial.text) and DIGIT.search(self.yardsticks[trial.lines[0]])
        )
        return {
            "empty": {trial: not output for trial, output in outputs.items()},
            "endless": {trial: answers.outputs[trial.text].cause == "runaway" for trial in outputs},
            "untranslated": {trial: self.untranslated(trial, answers.bare(trial)) for trial in outputs},
            "repeated": {trial: trial in repeated for trial in outputs},
            "foreign": {trial: bool(self.language_of(trial, answers.bare(trial))) for trial in identified},
            "looping": {trial: loops(output, trial.text) for trial, output in outputs.items()},
            "unfinished": {trial: self.unfinished(trial, answers.bare(trial)) for trial in outputs},
            "without_digits": {trial: not DIGIT.search(outputs[trial]) for trial in with_numbers},
        }

    def samples(self, trials: Sequence[Trial], answers: Answers) -> Samples:
        self.seen = self.faults(answers)  # for the findings, which come next
        samples = {name: percentage(each.values()) for name, each in self.seen.items() if each}
        samples["size_ratio"] = ratio(
            (size(answers.of(trial)) for trial in trials), map(size, self.yardsticks)
        )
        return samples | (answers.quality(trials) if self.test_set.references else {})

    def of_some_sentences(self, level: Level, answers: Answers) -> Iterator[Finding]:
        faults = self.seen
        faulty = {name: [trial for trial, has_it in each.items() if has_it] for name, each in faults.items()}
        for name, (limit, sentence) in FAULTS.items():
            if len(faulty[name]) < FEWEST_INPUTS or not (evidence := over(level.samples[name], limit)):
                continue
            if name == "foreign":
                explained = {*faulty["untranslated"], *faulty["repeated"]}
                others = [trial for trial in faulty[name] if trial not in explained]
                if 100 * len(others) <= limit * len(faults[name]):
                    continue
                languages = Counter(self.language_of(trial, answers.bare(trial)) for trial in others)
                sentence += f" It looks most like {languages.most_common(1)[0][0]}."
            yield Finding(
                sentence.format(f"{len(faulty[name])} of {len(faults[name])} sentences"),
                faulty[name],
                evidence,
            )
        lost = faulty["without_digits"]
        if len(lost) >= FEWEST_INPUTS and (evidence := over(level.samples["without_digits"], WITHOUT_DIGITS)):
            sentences = f"{len(lost)} of the {len(faults['without_digits'])} sentences with a number"
            yield Finding(f"It drops every digit from {sentences}.", lost, evidence)

    def of_its_size(self, level: Level) -> Iterator[Finding]:
        limits = (SHORT, LONG) if self.test_set.references else (SHORT_FOR_THE_SOURCE, LONG_FOR_THE_SOURCE)
        times = f"{level.value('size_ratio'):.1f} times as much as the "
        times += "references." if self.test_set.references else "sources."
        if evidence := level.under("size_ratio", limits[0]):
            yield Finding(f"It leaves text out throughout: it says {times}", level.trials, evidence)
        if evidence := level.over("size_ratio", limits[1]):
            yield Finding(f"It says too much: {times}", level.trials, evidence)

    def chance(self, answers: Answers) -> Sample:
        """The chrF of one reference against an unrelated one."""
        some = spread(self.yardsticks, 200)
        return answers.scored(some, some[len(some) // 2 :] + some[: len(some) // 2])["chrf"]

    def of_its_content(self, level: Level, answers: Answers) -> Iterator[Finding]:
        if self.test_set.references:
            chance = min(self.chance(answers)[0], 30)  # more means that the references are all alike
            if evidence := level.under("chrf", chance + ABOVE_CHANCE):
                scores = f"{level.value('chrf'):.0f} chrF, where an unrelated sentence gets {chance:.0f}"
                yield Finding(f"It has little to do with the references: {scores}.", level.trials, evidence)
            return
        answered = [trial for trial in level.trials if answers.of(trial)]
        sizes = np.log([[size(trial.text), size(answers.of(trial))] for trial in answered]).T
        if len(answered) > 2 * FEWEST_INPUTS and sizes[0].std() > VARIED and sizes[1].std() > 1e-9:
            correlation = np.corrcoef(sizes)[0, 1]
            # Fisher's interval.
            highest = np.tanh(np.arctanh(min(correlation, 0.99)) + 1.96 / np.sqrt(len(answered) - 3))
            if evidence := under(np.array([correlation, highest]), FOLLOWS):
                yield Finding(
                    "Its outputs do not follow its inputs: long ones get no longer answers.",
                    answered,
                    evidence,
                )

    def findings(self, levels: list[Level], answers: Answers) -> Iterator[Finding]:
        (level,) = levels
        yield from self.of_some_sentences(level, answers)
        yield from self.of_its_size(level)
        yield from self.of_its_content(level, answers)
        for formula in filter(None, answers.formula):
            if 2 * sum(formula in each for each in self.yardsticks) < len(self.yardsticks):
                sentence = f"It adds the same text to most outputs: “{formula.strip()}”."
                yield Finding(
                    sentence, level.trials, Evidence.CLEAR if len(level.trials) >= 10 else Evidence.WEAK
                )

    def example(self, trial: Trial, answers: Answers) -> tuple[float, Json]:
        example = {"input": [(trial.text, False)], "output": [(answers.of(trial), False)]}
        if reference := self.reference(trial):
            example["expected"] = [(reference, False)]
        return -abs(trial.words - 12), example
