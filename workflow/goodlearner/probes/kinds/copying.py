"""The probes for whether a system carries over markup, rare characters, and a glossary's terms."""

import random
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import cycle
from typing import ClassVar

import regex

from goodlearner.core.files import Json
from goodlearner.probes.answers import Answers, Samples, percentage
from goodlearner.probes.base import Finding, Level, Probe
from goodlearner.probes.checks.line import Line
from goodlearner.probes.checks.markup import ADDRESS, changed_addresses, changed_placeholders, changed_tags
from goodlearner.probes.checks.terms import has_translation
from goodlearner.probes.examples import of_planted
from goodlearner.probes.faults import Fault
from goodlearner.probes.kinds.names import is_copied, made_up_name, with_name
from goodlearner.probes.material import Trial
from goodlearner.probes.measures import WORD
from goodlearner.probes.test_set import spread

FINAL_STOP = regex.compile(r"[\p{Sentence_Terminal}…]*$")
TAGS = ("<b>{}</b>", "<em>{}</em>", '<a href="#{number}">{}</a>', "<b><i>{}</i></b>", "{}<br/>")
PLACEHOLDERS = ("{0}", "{user_name}", "%s", "%(count)d", "{{total}}", "${price}", "%1$s")
ADDRESSES = (
    "https://example.org/{word}/{number}",
    "www.{word}.example/a_b?id={number}",
    "{word}@example.com",
)
DIACRITICS = {
    "a": "ãąå",
    "e": "ěęê",
    "i": "íîï",
    "o": "őøô",
    "u": "ůűū",
    "l": "ł",
    "n": "ñň",
    "r": "ř",
    "s": "şš",
    "z": "źž",
}
SYMBOLS = "™©★→✓±♥😀~^"  # none that a translator would rightly spell out
SENTENCES_A_TERM, MOST_TERMS = 5, 200


def with_aside(source: str, aside: str) -> str:
    """Put a text in brackets before a sentence's full stop, where it fits the grammar of any language."""
    end = FINAL_STOP.search(source).start()  # type: ignore[union-attr]
    return f"{source[:end].rstrip()} ({aside}){source[end:]}".lstrip()


class Keeping(Probe):
    """Plants something in the user's shorter sentences, and looks for it in their translations."""

    plotted = ("kept",)
    least_kept: ClassVar[float] = 95  # percent
    nouns: ClassVar[dict[str, str]]  # what each level plants
    fault: ClassVar[Fault] = Fault.OTHER

    def planted(self, level: str, trial: Trial, generator: random.Random) -> Trial | None:
        """Return a sentence with something of a level planted in it, or None if it does not fit there."""
        raise NotImplementedError

    def is_kept(self, trial: Trial, output: str) -> bool:
        """Tell whether an output has what was planted."""
        raise NotImplementedError

    def place(self, level: int | str) -> str:
        return f"on {self.nouns.get(str(level), ', '.join(self.nouns.values()))}"

    def inputs(self) -> Iterator[tuple[str, Trial]]:
        for level in self.nouns:
            generator = random.Random(f"{self.test_set.seed} {level}")
            changed = (self.planted(level, trial, generator) for trial in self.test_set.shorter)
            yield from ((level, trial) for trial in changed if trial)

    def samples(self, trials: Sequence[Trial], answers: Answers) -> Samples:
        return {"kept": percentage(self.is_kept(trial, answers.of(trial)) for trial in trials)}

    def findings(self, levels: list[Level], answers: Answers) -> Iterator[Finding]:
        judged = [(level, level.under("kept", self.least_kept)) for level in levels]
        for evidence in sorted({evidence for _, evidence in judged if evidence}):
            faulty = [level for level, own in judged if own == evidence]
            shares = ", ".join(
                f"{each.value('kept'):.0f}% of {self.nouns[str(each.level)]}" for each in faulty
            )
            lost = [
                trial
                for each in faulty
                for trial in each.trials
                if not self.is_kept(trial, answers.of(trial))
            ]
            yield Finding(f"It keeps only {shares}.", lost, evidence, fault=self.fault)

    def example(self, trial: Trial, answers: Answers) -> tuple[float, Json]:
        return of_planted(trial, answers.of(trial), self.is_kept(trial, answers.of(trial)))


class Markup(Keeping):
    """Plants HTML tags, the placeholders of format strings, and addresses."""

    title, fault = "Markup", Fault.PLACEHOLDER
    nouns = {"tag": "tags", "placeholder": "placeholders", "url": "addresses"}

    def planted(self, level: str, trial: Trial, generator: random.Random) -> Trial | None:
        details = {"word": made_up_name(6, generator).lower(), "number": generator.randrange(10, 1000)}
        if level != "tag":
            own = (
                generator.choice(ADDRESSES).format(**details)
                if level == "url"
                else generator.choice(PLACEHOLDERS)
            )
            return Trial(with_aside(trial.text, own), trial.lines, own)
        if regex.search("[<>]", trial.text):
            return None
        longest = max(WORD.findall(trial.text), key=len)
        word = regex.sub(r"^\p{P}+|\p{P}+$", "", longest) or longest
        tagged = generator.choice(TAGS).format(word, **details)
        return Trial(trial.text.replace(word, tagged, 1), trial.lines, tagged)

    def is_kept(self, trial: Trial, output: str) -> bool:
        line = Line(trial.text, output, self.test_set.languages)
        if "<" in trial.planted:
            return not changed_tags(line)
        return not (changed_addresses if ADDRESS.match(trial.planted) else changed_placeholders)(line)


class Characters(Keeping):
    """Plants the characters that a tokeniser is most likely to lack."""

    title, least_kept, fault = "Rare characters", 90, Fault.CHARACTER
    nouns = {"diacritic": "names with diacritics", "symbol": "symbols"}

    def planted(self, level: str, trial: Trial, generator: random.Random) -> Trial | None:
        if level == "symbol":
            symbol = generator.choice(SYMBOLS)
            return Trial(with_aside(trial.text, symbol), trial.lines, symbol)
        if not (self.test_set.languages[1].is_private or self.test_set.languages[1].script == "Latn"):
            return None  # a name would be transliterated
        letters = list(made_up_name(6, generator))
        for place in generator.sample([at for at in range(1, 5) if letters[at] in DIACRITICS], 2):
            letters[place] = generator.choice(DIACRITICS[letters[place]])
        name = "".join(letters)
        return Trial(with_name(trial.text, name, self.test_set), trial.lines, name)

    def is_kept(self, trial: Trial, output: str) -> bool:
        if trial.planted in SYMBOLS:
            return trial.planted in output
        return is_copied(trial.planted, output, self.test_set.languages[1])


class Terms(Keeping):
    """Looks for the glossary's translations. A term that no sentence has is planted in one."""

    title, least_kept, fault = "The glossary's terms", 90, Fault.TERM
    # These are levels of their own, or many unused terms would hide the faults in those that are used.
    nouns = {"all": "the glossary's terms", "unused": "the glossary's terms that your sentences lack"}
    needs_new_inputs = False

    @cached_property
    def sentences_with(self) -> dict[str, list[Trial]]:
        """The sentences that have each of the glossary's terms."""
        if not (glossary := self.test_set.glossary):
            return {}
        found: dict[str, list[Trial]] = {term: [] for term in glossary.translations}
        for trial in self.test_set.singles:
            for term in glossary.terms_in(trial.text):
                found[term].append(trial)
        return found

    @property
    def unused(self) -> list[str]:
        return [term for term, sentences in self.sentences_with.items() if not sentences]

    def inputs(self) -> Iterator[tuple[str, Trial]]:
        if not (glossary := self.test_set.glossary):
            return
        for term, sentences in self.sentences_with.items():
            for trial in spread(sentences, SENTENCES_A_TERM):
                yield "all", Trial(trial.text, trial.lines, term, glossary.translations[term])
        for term, host in zip(spread(self.unused, MOST_TERMS), cycle(self.test_set.shorter)):
            yield "unused", Trial(with_aside(host.text, term), host.lines, term, glossary.translations[term])

    def is_kept(self, trial: Trial, output: str) -> bool:
        return has_translation(output, trial.value, self.test_set.languages[1])

    def notes(self, levels: list[Level], answers: Answers) -> Iterator[str]:
        planted = sum(len(each.trials) for each in levels if each.level == "unused")
        if untested := len(self.unused) - planted:
            yield f"{untested:,} of the glossary's terms are in none of your sentences, and were not tested."
