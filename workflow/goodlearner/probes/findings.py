"""Says in plain sentences what is wrong with a system. A finding needs its whole interval past a limit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from goodlearner.metrics.bootstrap import Sample, interval
from goodlearner.probes.answers import Answers
from goodlearner.probes.limits import FEWEST_LOSSES
from goodlearner.probes.material import Trial
from goodlearner.systems.base import CAUSES

TOO_LONG, FRAGMENT_TOO_LONG, FRAGMENT_TOO_SHORT = 1.3, 1.5, 0.5  # times the expected length
WORDY = 2  # times the references, which may well be terser than a sound translation
WORSE = 0.75  # times the chrF of single sentences
UNLIKE_ITSELF = 50  # chrF against the system's own translations
COPIED = 80  # percent
EMPTY, ENDLESS = 0.05, 0.05  # of the outputs
LEAD = 10  # chrF


@dataclass(frozen=True)
class Level:
    level: int
    trials: Sequence[Trial]
    samples: dict[str, Sample]

    def value(self, metric: str) -> float:
        return float(self.samples[metric][0])

    def is_over(self, metric: str, limit: float) -> bool:
        return len(self.trials) >= FEWEST_LOSSES and interval(self.samples[metric])[0] > limit

    def is_under(self, metric: str, limit: float) -> bool:
        return len(self.trials) >= FEWEST_LOSSES and interval(self.samples[metric])[1] < limit


@dataclass(frozen=True)
class Finding:
    probe: str
    sentence: str
    trials: Sequence[Trial]  # among which its examples are
    safe_words: int | None = None  # if shorter inputs escape it


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def causes_among(trials: Sequence[Trial], answers: Answers) -> Iterator[str]:
    inputs = {trial.text for trial in trials}
    for cause, count in Counter(answers.outputs[text].cause for text in inputs).most_common():
        if cause:
            yield f"{count} of {len(inputs)} inputs {CAUSES[cause]}."


def of_all_sentences(answers: Answers) -> Iterator[Finding]:
    """The faults that need not depend on the length."""
    trials = answers.material.singles
    empty = [trial for trial in trials if not answers.of(trial)]
    endless = [trial for trial in trials if answers.outputs[trial.text].cause == "runaway"]
    for faulty, share, fault in [
        (empty, EMPTY, "It gives no output at all"),
        (endless, ENDLESS, "Its output never ends"),
    ]:
        if len(faulty) >= max(FEWEST_LOSSES, share * len(trials)):
            yield Finding("length", f"{fault} for {len(faulty)} of {len(trials)} sentences.", faulty)
    whole = Level(0, trials, answers.samples("length", trials))
    if answers.material.references and whole.is_over("length_ratio", WORDY):
        ratio = whole.value("length_ratio")
        yield Finding("length", f"It says too much: {ratio:.1f} times as much as the references.", trials)


def of_length(levels: list[Level], answers: Answers) -> Iterator[Finding]:
    yield from of_all_sentences(answers)
    trials = answers.material.singles
    usual = answers.against_the_usual
    # Measured against the source too, or a terse reference could make a finding.
    ratios = sorted(each.value("length_ratio") for each in levels for _ in each.trials)
    wordy = [
        each
        for each in levels
        if each.is_over("length_ratio", TOO_LONG * max(1, ratios[len(ratios) // 2]))
        and usual(each.trials)["length_ratio"][0] > TOO_LONG * usual(trials)["length_ratio"][0]
    ]
    if wordy:
        bounds = " and ".join(str(each.level) for each in wordy)
        most = max(each.value("length_ratio") for each in wordy)
        sentence = f"It says too much for sentences in the bins that end at {bounds} words: "
        sentence += f"up to {most:.1f} times the expected length."
        yield Finding("length", sentence, [trial for each in wordy for trial in each.trials])


def of_joined(levels: list[Level], answers: Answers) -> Iterator[Finding]:
    """What a loss of length does not explain."""
    single, *several = levels
    limit = UNLIKE_ITSELF if answers.material.references is None else WORSE * single.value("chrf")
    for each in several:
        safe, ratio = min(trial.words for trial in each.trials) - 1, single.value("length_ratio")
        given = f"Given {each.level} sentences at once"
        if each.is_over("length_ratio", TOO_LONG * ratio):
            added = f"{each.value('length_ratio') / ratio:.1f} times as much as for each alone"
            yield Finding("joined", f"{given}, it adds text: {added}.", each.trials, safe)
            return
        if each.is_under("chrf", limit) and not each.is_under("length_ratio", ratio / TOO_LONG):
            falls = f"chrF falls from {single.value('chrf'):.0f} to {each.value('chrf'):.0f}"
            yield Finding("joined", f"{given}, it translates them worse: {falls}.", each.trials, safe)
            return


def of_fragments(levels: list[Level], answers: Answers) -> Iterator[Finding]:
    wordy = [each for each in levels if each.is_over("length_ratio", FRAGMENT_TOO_LONG)]
    terse = [
        each for each in levels if each.is_under("length_ratio", FRAGMENT_TOO_SHORT) and answers.usual_ratio
    ]
    for faulty, fault in [(wordy, "adds text"), (terse, "leaves text out")]:
        if faulty:
            shown = f"{faulty[0].value('length_ratio'):.1f} times the expected length"
            shown += f" for {counted(faulty[0].level, 'word')}"
            sentence = f"On inputs of up to {counted(faulty[-1].level, 'word')} it {fault}: {shown}."
            yield Finding("fragments", sentence, [trial for each in faulty for trial in each.trials])


def keeps_letters(answers: Answers) -> bool:
    target = answers.material.languages[1]
    return target.is_private or target.script == "Latn"


def of_names(levels: list[Level], answers: Answers) -> Iterator[Finding]:
    if keeps_letters(answers) and (
        faulty := [each for each in levels if each.is_under("copy_accuracy", COPIED)]
    ):
        copied = " and ".join(
            f"{each.value('copy_accuracy'):.0f}% of those with {each.level}"
            for each in faulty[:: max(1, len(faulty) - 1)]
        )
        sentence = (
            f"It miscopies unknown names of {faulty[0].level} letters or more: it keeps {copied} letters."
        )
        yield Finding("names", sentence, [trial for each in faulty for trial in each.trials])


def of_similarity(levels: list[Level], answers: Answers) -> Iterator[Finding]:
    least, most = levels[0], levels[-1]
    if most.is_over("chrf", interval(least.samples["chrf"])[1] + LEAD):
        scores = f"{most.value('chrf'):.0f} chrF on the most similar quarter"
        scores += f", and {least.value('chrf'):.0f} on the least"
        yield Finding("similarity", f"It leans on sentences like its training text: {scores}.", least.trials)


FINDERS = {
    "length": of_length,
    "joined": of_joined,
    "fragments": of_fragments,
    "names": of_names,
    "similarity": of_similarity,
}
