"""Whether a system carries over what is not language: markup, rare characters, and a glossary's terms."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import ClassVar

import regex

from goodlearner.core.files import Json
from goodlearner.probes.answers import Answers, Samples, percentage
from goodlearner.probes.base import Finding, Level, Probe
from goodlearner.probes.examples import of_planted
from goodlearner.probes.kinds.names import is_copied, made_up_name, stands_in, with_name
from goodlearner.probes.material import Trial
from goodlearner.probes.systems.measures import WORD
from goodlearner.probes.systems.splitting import UNSPACED
from goodlearner.probes.test_set import spread

FINAL_STOP = regex.compile(r"[\p{Sentence_Terminal}…]*$")
TAG = regex.compile(r"<[^<>]*>")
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
    """In brackets before the full stop, where it fits the grammar of any language."""
    end = FINAL_STOP.search(source).start()  # type: ignore[union-attr]
    return f"{source[:end].rstrip()} ({aside}){source[end:]}".lstrip()


class Keeping(Probe):
    """Plants something in the user's shorter sentences, and looks for it in their translations."""

    plotted = ("kept",)
    least_kept: ClassVar[float] = 95  # percent
    nouns: ClassVar[dict[str, str]]  # what each level plants

    def planted(self, level: str, trial: Trial, generator: random.Random) -> Trial | None:
        raise NotImplementedError

    def is_kept(self, trial: Trial, output: str) -> bool:
        raise NotImplementedError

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
            yield Finding(f"It keeps only {shares}.", lost, evidence)

    def example(self, trial: Trial, answers: Answers) -> tuple[float, Json]:
        return of_planted(trial, answers.of(trial), self.is_kept(trial, answers.of(trial)))


def tags_nest(tags: Sequence[str]) -> bool:
    opened: list[str] = []
    for tag in (tag for tag in tags if not tag.endswith("/>")):
        name = tag.strip("</>").partition(" ")[0]
        if not tag.startswith("</"):
            opened.append(name)
        elif not opened or opened.pop() != name:
            return False
    return not opened


class Markup(Keeping):
    title = "Markup"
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
        if tags := TAG.findall(trial.planted):
            found = TAG.findall(output)
            return sorted(found) == sorted(tags) and tags_nest(found)
        is_whole = stands_in(output, trial.planted, r"(?<![{%$/])$", r"(?![}0-9/])")
        return is_whole and output.count(trial.planted) == trial.text.count(trial.planted)


class Characters(Keeping):
    title, least_kept = "Rare characters", 90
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


@cache
def finder_of(term: str, has_endings: bool) -> Callable[[str], object]:
    """A long word may also end a compound, and an ending may take the place of a last vowel."""
    if UNSPACED.search(term):
        return regex.compile(regex.escape(term)).search
    words = [regex.escape(word) for word in term.split()]
    if has_endings:
        words = [
            regex.sub(r"(?<=\w{4})([aeiouyáéíóúýаеиоуыя])$", r"(?:\1|(?=[^\\W\\d]))", word) + r"\w{0,6}"
            for word in words
        ]
    start = "" if has_endings and len(term) >= 5 else r"(?<!\w)"
    return regex.compile(start + r"[\s-]+".join(words) + r"(?!\w)", regex.IGNORECASE).search


class Terms(Keeping):
    title, least_kept = "The glossary's terms", 90
    nouns = {"all": "the glossary's terms"}

    def inputs(self) -> Iterator[tuple[str, Trial]]:
        """A term that no sentence has is added to one. One inside a longer term belongs to that."""
        glossary, shorter = self.test_set.glossary or {}, self.test_set.shorter
        for number, term in enumerate(spread(list(glossary), MOST_TERMS)):
            finds, folded = finder_of(term, has_endings=False), term.casefold()
            longer = [
                each.casefold() for each in glossary if folded in each.casefold() and len(each) > len(term)
            ]
            having = [
                trial
                for trial in self.test_set.singles
                if finds(trial.text) and not any(each in trial.text.casefold() for each in longer)
            ]
            host = shorter[number % len(shorter)]
            for trial in spread(having, SENTENCES_A_TERM) or [Trial(with_aside(host.text, term), host.lines)]:
                yield "all", Trial(trial.text, trial.lines, term, glossary[term])

    def is_kept(self, trial: Trial, output: str) -> bool:
        return any(finder_of(each, has_endings=True)(output) for each in trial.value)
