"""The test set of the probes. It never depends on a system, so all systems get the same inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from goodlearner.core.descriptions.languages import Language
from goodlearner.probes.material import Trial
from goodlearner.probes.systems.splitting import joined

SENTENCES_A_LEVEL = 50  # for the probes that change a sentence
JOINED = (1, 2, 4, 8, 16)
MOST_PASSAGES = 250
Item = TypeVar("Item")


def spread(items: Sequence[Item], most: int = SENTENCES_A_LEVEL) -> list[Item]:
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
    glossary: dict[str, tuple[str, ...]] | None = None  # each term's translations

    @cached_property
    def singles(self) -> list[Trial]:
        return [Trial(text, (line,)) for line, text in enumerate(self.sources)]

    @cached_property
    def lower_case_words(self) -> set[str]:
        return {word for source in self.sources for word in source.split() if word.islower()}

    @cached_property
    def shorter(self) -> list[Trial]:
        """To plant something in, so that a fault of length is not taken for another."""
        middle = sorted(trial.words for trial in self.singles)[len(self.singles) // 2]
        return spread([trial for trial in self.singles if trial.words <= middle])

    @cached_property
    def runs(self) -> list[Trial]:
        """Neighbouring sentences as one input. A large file gives only some of its passages."""
        passages, runs = spread(range(0, len(self.sources), JOINED[-1]), MOST_PASSAGES), []
        for count in JOINED:
            for start in (first + offset for first in passages for offset in range(0, JOINED[-1], count)):
                if start + count <= len(self.sources):
                    text = joined(self.sources[start : start + count], self.languages[0])
                    runs.append(Trial(text, tuple(range(start, start + count))))
        return runs
