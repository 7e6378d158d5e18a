"""The thesis's first fault: a model that works only at the lengths that it knows."""

from collections.abc import Iterator, Sequence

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
from goodlearner.probes.limits import of_joined_sentences, of_single_sentences
from goodlearner.probes.material import Trial
from goodlearner.probes.systems.measures import WORD, size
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
    bound = next((each for each in LENGTH_BINS if words <= each), LENGTH_BINS[-1])
    while bound < words:
        bound *= 2
    return bound


class Length(Probe):
    title, level_name, plotted = "Sentences by their length", "Source words, up to", ("length_ratio", "chrf")

    def inputs(self) -> Iterator[tuple[int, Trial]]:
        return ((length_bin(trial.words), trial) for trial in self.test_set.singles)

    def samples(self, trials: Sequence[Trial], answers: Answers) -> Samples:
        return answers.quality(trials) if self.test_set.references else answers.against_the_usual(trials)

    def wordiness(self, level: Level, typical: float, answers: Answers) -> Evidence:
        """Measured against the source too, or a terse reference could make a finding."""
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
            yield Finding(
                f"{sentence}up to {most:.1f} times the expected length.", trials_of(wordy), evidence
            )


def ngrams(text: str) -> set[str]:
    """Of about four Latin letters."""
    letters = regex.sub(r"[\W_]", "", text.casefold())
    length = 2 if size(letters) > 2 * len(letters) else 4
    return {letters[start : start + length] for start in range(len(letters) - length + 1)}


def loses_a_sentence(trial: Trial, answers: Answers) -> bool:
    """The output has no trace of it, and is shorter by at least half of it."""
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


class Joined(Probe):
    title, level_name, plotted = (
        "Several sentences at once",
        "Sentences in one input",
        ("length_ratio", "chrf"),
    )

    def inputs(self) -> Iterator[tuple[int, Trial]]:
        return ((len(trial.lines), trial) for trial in self.test_set.runs)

    def samples(self, trials: Sequence[Trial], answers: Answers) -> Samples:
        return answers.quality(trials)

    def faults_of(self, level: Level, single: Level, answers: Answers) -> Iterator[tuple[str, Evidence]]:
        """What a steady loss of length does not explain."""
        lost = [loses_a_sentence(trial, answers) for trial in level.trials]
        if sum(lost) >= FEWEST_INPUTS:
            evidence = over(percentage(lost), LOSE_A_SENTENCE)
            yield f"it leaves text out: {sum(lost)} of {len(lost)} inputs lose a whole sentence", evidence
        usual = single.value("length_ratio")
        added = f"{level.value('length_ratio') / max(usual, 1e-9):.1f} times as much as for each alone"
        yield f"it adds text: {added}", level.over("length_ratio", TOO_LONG * usual)
        if not level.under("length_ratio", usual / TOO_LONG):
            limit = WORSE * single.value("chrf") if self.test_set.references else UNLIKE_ITSELF
            falls = f"chrF falls from {single.value('chrf'):.0f} to {level.value('chrf'):.0f}"
            yield f"it translates them worse: {falls}", level.under("chrf", limit)

    def findings(self, levels: list[Level], answers: Answers) -> Iterator[Finding]:
        losses = [
            *of_joined_sentences(answers).findings(answers),
            *of_single_sentences(answers).findings(answers),
        ]
        yield from losses
        found = [
            (evidence, level, fault)
            for level in levels[1:]
            for fault, evidence in self.faults_of(level, levels[0], answers)
            if evidence
            and not ("leaves" in fault and any(each.evidence is Evidence.CLEAR for each in losses))
        ]
        if found:
            evidence, level, fault = max(found, key=lambda each: each[0])
            safe = (
                exactly(min(trial.words for trial in level.trials) - 1)
                if evidence is Evidence.CLEAR
                else None
            )
            yield Finding(f"Given {level.level} sentences at once, {fault}.", level.trials, evidence, safe)


class Fragments(Probe):
    title, level_name, plotted = "Very short inputs", "Words in the input", ("length_ratio",)

    def inputs(self) -> Iterator[tuple[int, Trial]]:
        """The first words of sentences that go on."""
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
            "adds text": [each.over("length_ratio", limit) for each, limit in zip(levels, most, strict=True)],
            "leaves text out": [each.under("length_ratio", FRAGMENT_TOO_SHORT) for each in levels],
        }
        for fault, of_each in judged.items():
            faulty, evidence = worst_levels(zip(levels, of_each, strict=True))
            if faulty:
                shown = f"{faulty[0].value('length_ratio'):.1f} times the expected length"
                shown += f" for {counted(faulty[0].level, 'word')}"
                sentence = f"On inputs of up to {counted(faulty[-1].level, 'word')} it {fault}: {shown}."
                yield Finding(sentence, trials_of(faulty), evidence)
