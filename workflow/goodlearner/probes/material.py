"""The inputs of every probe. They follow from the test sentences and a seed, and never from a system."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from goodlearner.descriptions.languages import Language
from goodlearner.systems.splitting import WIDE, WORD, joined, word_count

JOINED, FRAGMENTS, NAMES = (1, 2, 4, 8, 16), (1, 2, 4), (4, 8, 12, 16, 20)
LENGTH_BINS = (5, 10, 15, 20, 30, 40, 60, 80)  # and then in doublings
SENTENCES_A_LEVEL = 50  # of fragments and of names
CONSONANTS, VOWELS = "bdfgklmnprstvz", "aeiou"
INNER_NAME = regex.compile(r"(?<=\p{Ll},? )\p{Lu}\p{Ll}{2,}(?![\p{L}'’-]| \p{Lu})")
CAPITALISES_NOUNS = ("de", "lb")


@dataclass(frozen=True)
class Trial:
    """One input."""

    text: str
    lines: tuple[int, ...]  # of the test set, that it is made from
    name: str = ""

    @cached_property
    def words(self) -> int:
        return word_count(self.text)


def length_bin(words: int) -> int:
    bound = next((each for each in LENGTH_BINS if words <= each), LENGTH_BINS[-1])
    while bound < words:
        bound *= 2
    return bound


def made_up_name(letters: int, generator: random.Random) -> str:
    """It can be pronounced, as a real one can."""
    return "".join(generator.choice(VOWELS if at % 2 else CONSONANTS) for at in range(letters)).capitalize()


def spread(lines: Sequence[int]) -> list[int]:
    count = min(SENTENCES_A_LEVEL, len(lines))
    return [lines[at * len(lines) // count] for at in range(count)]


@dataclass(frozen=True)
class Material:
    sources: list[str]
    references: list[str] | None
    languages: tuple[Language, Language]
    seed: int = 1
    likeness: list[float] | None = None  # of each source to a training corpus

    @cached_property
    def singles(self) -> list[Trial]:
        return [Trial(text, (line,)) for line, text in enumerate(self.sources)]

    def length(self) -> Iterator[tuple[int, Trial]]:
        return ((length_bin(trial.words), trial) for trial in self.singles)

    def similarity(self) -> Iterator[tuple[int, Trial]]:
        order = sorted(range(len(self.sources)), key=self.likeness.__getitem__) if self.likeness else []
        return ((1 + 4 * rank // len(order), self.singles[line]) for rank, line in enumerate(order))

    def joined(self) -> Iterator[tuple[int, Trial]]:
        for count in JOINED:
            for start in range(0, len(self.sources) - count + 1, count):
                text = joined(self.sources[start : start + count], self.languages[0])
                yield count, Trial(text, tuple(range(start, start + count)))

    def fragments(self) -> Iterator[tuple[int, Trial]]:
        """The first words of sentences that go on."""
        for count in FRAGMENTS:
            for line in spread([trial.lines[0] for trial in self.singles if trial.words > count]):
                end = list(WORD.finditer(self.sources[line]))[count - 1].end()
                yield count, Trial(self.sources[line][:end], (line,))

    @cached_property
    def lower_case_words(self) -> set[str]:
        return {word for source in self.sources for word in source.split() if word.islower()}

    def with_name(self, source: str, name: str) -> str:
        """In place of a name that the sentence has, or else as the person that it is said to."""
        if self.languages[0].code not in CAPITALISES_NOUNS and INNER_NAME.search(source):
            return str(INNER_NAME.sub(name, source, count=1))
        if WIDE.match(source):
            return f"{name}，{source}"
        is_common = source.split()[0].lower() in self.lower_case_words
        return f"{name}, {source[0].lower() + source[1:] if is_common else source}"

    def names(self) -> Iterator[tuple[int, Trial]]:
        """In the shorter sentences, so that a fault of length is not taken for one of names."""
        middle = sorted(trial.words for trial in self.singles)[len(self.singles) // 2]
        lines = spread([trial.lines[0] for trial in self.singles if trial.words <= middle])
        for letters in NAMES:
            for line in lines:
                name = made_up_name(letters, random.Random(f"{self.seed} {letters} {self.sources[line]}"))
                yield letters, Trial(self.with_name(self.sources[line], name), (line,), name)

    def levels(self, probe: str) -> dict[int, list[Trial]]:
        found: dict[int, list[Trial]] = {}
        for level, trial in getattr(self, probe)():
            found.setdefault(level, []).append(trial)
        return dict(sorted(found.items()))
