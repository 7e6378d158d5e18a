"""The test set of the probes. It never depends on a system, so all systems get the same inputs."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from goodlearner.core.descriptions.languages import Language
from goodlearner.probes.checks.terms import Glossary
from goodlearner.probes.material import Trial
from goodlearner.probes.splitting import joined

SENTENCES_A_LEVEL = 50  # for the probes that change a sentence
JOINED = (1, 2, 4, 8, 16)
MOST_PASSAGES = 250
MOST_ENCODED_LINES, MOST_ENCODED_CHARACTERS = 1000, 200_000
Item = TypeVar("Item")


def spread(items: Sequence[Item], most: int = SENTENCES_A_LEVEL) -> list[Item]:
    """Return at most `most` items, evenly spaced."""
    count = min(most, len(items))
    return [items[at * len(items) // count] for at in range(count)]


@dataclass(frozen=True)
class TestSet:
    """The user's sentences, from which the probes make their inputs."""

    __test__ = False  # or pytest would collect it from a test that imports it

    sources: list[str]
    references: list[str] | None
    languages: tuple[Language, Language]
    seed: int = 1
    likeness: list[float] | None = None  # of each source to a training corpus
    glossary: Glossary | None = None
    line_numbers: list[int] | None = None  # of each source in the user's text, if some lines were left out
    total_lines: int | None = None  # of that text
    allowed: int = 0  # the number of lines that may have a severe fault

    @cached_property
    def singles(self) -> list[Trial]:
        """Each sentence as an input of its own."""
        return [Trial(text, (line,)) for line, text in enumerate(self.sources)]

    @cached_property
    def encoded(self) -> list[int]:
        """The indices of the sentences that the encoder is given: all of them, or a seeded sample."""
        order = random.Random(f"{self.seed} encoded").sample(range(len(self.sources)), len(self.sources))
        chosen, characters = [], 0
        for line in order[:MOST_ENCODED_LINES]:
            chosen.append(line)
            if (characters := characters + len(self.sources[line])) > MOST_ENCODED_CHARACTERS:
                break
        return sorted(chosen)

    def is_own(self, trial: Trial) -> bool:
        """Tell whether an input is one of the user's sentences as it stands."""
        return len(trial.lines) == 1 and trial.text == self.sources[trial.lines[0]]

    @cached_property
    def lower_case_words(self) -> set[str]:
        return {word for source in self.sources for word in source.split() if word.islower()}

    @cached_property
    def shorter(self) -> list[Trial]:
        """The short sentences in which probes plant things. In long ones, lost text would hide the result."""
        middle = sorted(trial.words for trial in self.singles)[len(self.singles) // 2]
        return spread([trial for trial in self.singles if trial.words <= middle])

    @cached_property
    def runs(self) -> list[Trial]:
        """The inputs that join neighbouring sentences. A large file gives only some of its passages."""
        passages, runs = spread(range(0, len(self.sources), JOINED[-1]), MOST_PASSAGES), []
        for count in JOINED:
            for start in (first + offset for first in passages for offset in range(0, JOINED[-1], count)):
                if start + count <= len(self.sources):
                    text = joined(self.sources[start : start + count], self.languages[0])
                    runs.append(Trial(text, tuple(range(start, start + count))))
        return runs
