"""One input that a probe gives a system."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from goodlearner.probes.measures import word_count


@dataclass(frozen=True)
class Trial:
    """An input, with what is needed to judge its translation."""

    text: str
    lines: tuple[int, ...]  # the indices of the test set's sentences that it is made from
    planted: str = ""  # what was put into it, to be found again in the output
    value: Any = None  # what that means, if it may be written in other ways

    @cached_property
    def words(self) -> int:
        return word_count(self.text)
