"""The probe for whether a system copies a name that it has never seen (section 4.3 of the thesis)."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence

import regex

from goodlearner.core.descriptions.languages import Language
from goodlearner.core.files import Json
from goodlearner.probes.answers import Answers, Samples, percentage
from goodlearner.probes.base import Finding, Level, Probe, trials_of, worst_levels
from goodlearner.probes.examples import of_planted
from goodlearner.probes.faults import Fault
from goodlearner.probes.material import Trial
from goodlearner.probes.splitting import WIDE
from goodlearner.probes.test_set import TestSet

LETTERS = (4, 8, 12, 16, 20)
COPIED = 80  # percent
CONSONANTS, VOWELS = "bdfgklmnprstvz", "aeiou"
INNER_NAME = regex.compile(r"(?<=\p{Ll},? )\p{Lu}\p{Ll}{2,}(?![\p{L}'’-]| \p{Lu})")
CAPITALISES_NOUNS = ("de", "lb")
# A name takes at most an s in the first. In the second, an ending may replace its last vowel.
UNINFLECTED = {
    *("en", "de", "nl", "af", "da", "no", "nb", "nn", "sv"),
    *("fr", "es", "it", "pt", "ca", "gl", "id", "ms", "vi"),
}
CHANGES_THE_VOWEL = {"cs", "sk", "pl", "sl", "hr", "bs", "sr", "lt", "lv", "ro", "hu", "is", "sq", "la"}


def made_up_name(letters: int, generator: random.Random) -> str:
    """Return a name of alternating consonants and vowels, so that it can be pronounced."""
    return "".join(generator.choice(VOWELS if at % 2 else CONSONANTS) for at in range(letters)).capitalize()


def stands_in(output: str, text: str, before: str, after: str) -> bool:
    """Tell whether an output has a text between two patterns. The pattern `before` must end with $."""
    start = output.find(text)
    while start >= 0:
        if regex.search(before, output[max(0, start - 9) : start]) and regex.match(
            after, output[start + len(text) :]
        ):
            return True
        start = output.find(text, start + 1)
    return False


def is_copied(name: str, output: str, language: Language) -> bool:
    """Tell whether an output has a name letter for letter, but for the affixes that its language allows."""
    begins, ends = r"(?<!\p{Latin})$", r"(?!\p{Latin})"
    if language.code in UNINFLECTED or language.script != "Latn":
        return stands_in(output, name, begins, f"s?{ends}")
    if language.code in CHANGES_THE_VOWEL:
        return stands_in(output, name[:-1], begins, rf"[aeiouyáéíóúěęąăāēīūë]\p{{Ll}}{{0,4}}{ends}")
    return stands_in(output, name, r"(?<!\p{Latin})\p{Ll}{0,3}$", rf"\p{{Ll}}{{0,8}}{ends}")


def with_name(source: str, name: str, test_set: TestSet) -> str:
    """Put a name in place of one that the sentence has, or else address the sentence to it."""
    if test_set.languages[0].code not in CAPITALISES_NOUNS and INNER_NAME.search(source):
        return str(INNER_NAME.sub(name, source, count=1))
    if WIDE.match(source):
        return f"{name}，{source}"
    is_common = source.split()[0].lower() in test_set.lower_case_words
    return f"{name}, {source[0].lower() + source[1:] if is_common else source}"


class Names(Probe):
    """Puts made-up names of several lengths into the user's sentences."""

    title, level_name, plotted = "Made-up names", "Letters in the name", ("copy_accuracy",)
    fewest_sentences = 5  # each carries a name of every length
    limits = {"copy_accuracy": (COPIED,)}

    def place(self, level: int | str) -> str:
        return f"on made-up names of {level} letters" if isinstance(level, int) else "on made-up names"

    def inputs(self) -> Iterator[tuple[int, Trial]]:
        for letters in LETTERS:
            used: Counter[str] = Counter()  # a sentence that comes again gets another name
            for trial in self.test_set.shorter:
                seed = f"{self.test_set.seed} {letters} {trial.text}" + "+" * used[trial.text]
                used[trial.text] += 1
                name = made_up_name(letters, random.Random(seed))
                yield letters, Trial(with_name(trial.text, name, self.test_set), trial.lines, name)

    def is_kept(self, trial: Trial, answers: Answers) -> bool:
        return is_copied(trial.planted, answers.of(trial), self.test_set.languages[1])

    def samples(self, trials: Sequence[Trial], answers: Answers) -> Samples:
        return {"copy_accuracy": percentage(self.is_kept(trial, answers) for trial in trials)}

    def obstacle(self) -> str:
        target = self.test_set.languages[1]
        if target.is_private or target.script == "Latn":
            return ""
        return "The target's script would not keep a name's Latin letters, so names are not judged."

    def findings(self, levels: list[Level], answers: Answers) -> Iterator[Finding]:
        faulty, evidence = worst_levels((each, each.under("copy_accuracy", COPIED)) for each in levels)
        if faulty:
            ends = faulty[:1] + faulty[1:][-1:]
            copied = " and ".join(
                f"{each.value('copy_accuracy'):.0f}% of those with {each.level}" for each in ends
            )
            sentence = (
                f"It miscopies unknown names of {faulty[0].level} letters or more: it keeps {copied} letters."
            )
            yield Finding(sentence, trials_of(faulty), evidence, fault=Fault.NAME)

    def example(self, trial: Trial, answers: Answers) -> tuple[float, Json]:
        return of_planted(trial, answers.of(trial), self.is_kept(trial, answers))
