"""The probes for a model that works only at the lengths of its training (section 4.1 of the thesis)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from goodlearner.metrics.bootstrap import exactly
from goodlearner.probes.answers import Answers, Samples, percentage, ratio
from goodlearner.probes.base import (
    FEWEST_INPUTS,
    Evidence,
    Finding,
    Level,
    Probe,
    counted,
    over,
    trials_of,
    worst_levels,
)
from goodlearner.probes.faults import Fault
from goodlearner.probes.limits import of_joined_sentences, of_single_sentences
from goodlearner.probes.material import Trial
from goodlearner.probes.measures import WORD, size
from goodlearner.probes.test_set import spread

LENGTH_BINS = (5, 10, 15, 20, 30, 40, 60, 80)  # and then in doublings
FRAGMENTS = (1, 2, 4)
TOO_LONG, FRAGMENT_TOO_LONG, FRAGMENT_TOO_SHORT = 1.3, 1.5, 0.5  # times the expected length
WORDY_BIN = 1.5  # times the source's size, which short sentences pass in many languages
WORSE = 0.75  # times the chrF of single sentences
UNLIKE_ITSELF = 50  # chrF against the system's own translations
TRACE = 0.15  # the share of a sentence's own character n-grams below which it is missing
LOSE_A_SENTENCE = 20  # percent of the inputs
FEWEST_IN_A_BIN = 10  # for weak evidence to count


def length_bin(words: int) -> int:
    """Return the upper bound of the bin that a length falls into."""
    bound = next((each for each in LENGTH_BINS if words <= each), LENGTH_BINS[-1])
    while bound < words:
        bound *= 2
    return bound


class Length(Probe):
    """Scores the user's sentences in bins of their length."""

    title, level_name, plotted = "Sentences by their length", "Source words, up to", ("length_ratio", "chrf")
    limits = {"length_ratio": (0.75, TOO_LONG)}
    needs_new_inputs = False

    def place(self, level: int | str) -> str:
        return f"on sentences in the bin that ends at {level} words"

    def inputs(self) -> Iterator[tuple[int, Trial]]:
        return ((length_bin(trial.words), trial) for trial in self.test_set.singles)

    def samples(self, trials: Sequence[Trial], answers: Answers) -> Samples:
        return answers.quality(trials) if self.test_set.references else answers.against_the_usual(trials)

    def wordiness(self, level: Level, typical: float, answers: Answers) -> Evidence:
        """Judge whether a bin's outputs are too long. The sources count too, as a reference may be terse."""
        sizes = ratio(
            (size(answers.bare(each)) for each in level.trials), (size(each.text) for each in level.trials)
        )
        evidence = min(level.over("length_ratio", TOO_LONG * max(1, typical)), over(sizes, WORDY_BIN))
        return (
            evidence if evidence is Evidence.CLEAR or len(level.trials) >= FEWEST_IN_A_BIN else Evidence.NONE
        )

    def findings(self, levels: list[Level], answers: Answers) -> Iterator[Finding]:
        yield from of_single_sentences(answers).findings(answers)
        ratios = sorted(each.value("length_ratio") for each in levels for _ in each.trials)
        typical = ratios[len(ratios) // 2]
        wordy, evidence = worst_levels((each, self.wordiness(each, typical, answers)) for each in levels)
        if wordy:
            bounds = " and ".join(str(each.level) for each in wordy)
            most = max(each.value("length_ratio") for each in wordy)
            sentence = f"It says too much for sentences in the bins that end at {bounds} words: "
            sentence += f"up to {most:.1f} times the expected length."
            yield Finding(sentence, trials_of(wordy), evidence, fault=Fault.ADDITION)


def ngrams(text: str) -> set[str]:
    """Return a text's character n-grams, each worth about four Latin letters."""
    letters = regex.sub(r"[\W_]", "", text.casefold())
    length = 2 if size(letters) > 2 * len(letters) else 4
    return {letters[start : start + length] for start in range(len(letters) - length + 1)}


def loses_a_sentence(trial: Trial, answers: Answers) -> bool:
    """Tell whether an output has no trace of one sentence, and is shorter by at least half of that."""
    alone, output = answers.alone(trial), answers.bare(trial)
    lacking = sum(map(size, alone)) - size(output)
    suspects = [at for at, sentence in enumerate(alone) if 0 < size(sentence) <= 2 * lacking]
    if not suspects:
        return False
    each, present = list(map(ngrams, alone)), ngrams(output)
    for at in suspects:
        own = each[at].difference(*each[:at], *each[at + 1 :])
        if len(own) >= 5 and len(own & present) < TRACE * len(own):
            return True
    return False


class Symptom(NamedTuple):
    fault: Fault
    words: str
    evidence: Evidence


class Joined(Probe):
    """Gives the system several neighbouring sentences as one input."""

    title, level_name = "Several sentences at once", "Sentences in one input"
    plotted = ("length_ratio", "chrf")
    limits = {"length_ratio": (0.9, TOO_LONG)}

    def place(self, level: int | str) -> str:
        return f"on inputs of {counted(level, 'sentence')}"

    def inputs(self) -> Iterator[tuple[int, Trial]]:
        return ((len(trial.lines), trial) for trial in self.test_set.runs)

    def samples(self, trials: Sequence[Trial], answers: Answers) -> Samples:
        return answers.quality(trials)

    def symptoms(self, level: Level, single: Level, answers: Answers) -> Iterator[Symptom]:
        """Yield what is wrong at one level, and is not explained by a steady loss of length."""
        lost = [loses_a_sentence(trial, answers) for trial in level.trials]
        if sum(lost) >= FEWEST_INPUTS:
            words = f"it leaves text out: {sum(lost)} of {len(lost)} inputs lose a whole sentence"
            yield Symptom(Fault.OMISSION, words, over(percentage(lost), LOSE_A_SENTENCE))
        usual = single.value("length_ratio")
        times = level.value("length_ratio") / max(usual, 1e-9)
        words = f"it adds text: {times:.1f} times as much as for each alone"
        yield Symptom(Fault.ADDITION, words, level.over("length_ratio", TOO_LONG * usual))
        if not level.under("length_ratio", usual / TOO_LONG):
            limit = WORSE * single.value("chrf") if self.test_set.references else UNLIKE_ITSELF
            before, after = single.value("chrf"), level.value("chrf")
            words = f"it translates them worse: chrF falls from {before:.0f} to {after:.0f}"
            yield Symptom(Fault.PASSAGE, words, level.under("chrf", limit))

    def findings(self, levels: list[Level], answers: Answers) -> Iterator[Finding]:
        losses = [
            *of_joined_sentences(answers).findings(answers),
            *of_single_sentences(answers).findings(answers),
        ]
        yield from losses
        has_a_limit = any(each.evidence is Evidence.CLEAR for each in losses)
        found = [
            (level, symptom)
            for level in levels[1:]
            for symptom in self.symptoms(level, levels[0], answers)
            if symptom.evidence and not (symptom.fault is Fault.OMISSION and has_a_limit)
        ]
        if found:
            level, (fault, words, evidence) = max(found, key=lambda each: each[1].evidence)
            shortest = min(trial.words for trial in level.trials)
            safe = exactly(shortest - 1) if evidence is Evidence.CLEAR else None
            sentence = f"Given {level.level} sentences at once, {words}."
            yield Finding(sentence, level.trials, evidence, safe, fault)


class Fragments(Probe):
    """Gives the system the first words of sentences that go on."""

    title, level_name, plotted = "Very short inputs", "Words in the input", ("length_ratio",)
    limits = {"length_ratio": (FRAGMENT_TOO_SHORT, FRAGMENT_TOO_LONG)}

    def place(self, level: int | str) -> str:
        return f"on inputs of {counted(level, 'word')}"

    def inputs(self) -> Iterator[tuple[int, Trial]]:
        for count in FRAGMENTS:
            for trial in spread([trial for trial in self.test_set.singles if trial.words > count]):
                end = list(WORD.finditer(trial.text))[count - 1].end()
                yield count, Trial(trial.text[:end], trial.lines)

    def samples(self, trials: Sequence[Trial], answers: Answers) -> Samples:
        return answers.against_the_usual(trials)

    def findings(self, levels: list[Level], answers: Answers) -> Iterator[Finding]:
        if not answers.usual_ratio:
            return
        # No answer can be shorter than a word, even in a language with far fewer words.
        most = [FRAGMENT_TOO_LONG * max(1, 1 / (int(each.level) * answers.usual_ratio)) for each in levels]
        judged = {
            Fault.ADDITION: [
                each.over("length_ratio", limit) for each, limit in zip(levels, most, strict=True)
            ],
            Fault.OMISSION: [each.under("length_ratio", FRAGMENT_TOO_SHORT) for each in levels],
        }
        for fault, of_each in judged.items():
            faulty, evidence = worst_levels(zip(levels, of_each, strict=True))
            if faulty:
                words = "adds text" if fault is Fault.ADDITION else "leaves text out"
                shown = f"{faulty[0].value('length_ratio'):.1f} times the expected length"
                shown += f" for {counted(faulty[0].level, 'word')}"
                sentence = f"On inputs of up to {counted(faulty[-1].level, 'word')} it {words}: {shown}."
                yield Finding(sentence, trials_of(faulty), evidence, fault=fault)
