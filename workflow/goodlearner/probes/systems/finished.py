"""A translation of the test set that is already made, and so can answer nothing else."""

from collections.abc import Iterable, Iterator, Sequence

from goodlearner.core.errors import UserError
from goodlearner.core.translator import Output
from goodlearner.probes.test_set import TestSet


def aligned(lines: Sequence[str], count: int, name: str) -> list[str]:
    """Return a translation's lines for a source of `count` lines. Blank lines after those are ignored."""
    if len(lines) < count or any(lines[count:]):
        raise UserError(f"the source has {count:,} lines, but {name} has {len(lines):,}")
    return list(lines[:count])


class FinishedTranslation:
    """`outputs` has a text for each sentence of the test set."""

    numbers_its_answers = True

    def __init__(self, name: str, lines: Sequence[str], test_set: TestSet) -> None:
        lines = aligned(lines, test_set.total_lines or len(test_set.sources), name)
        self.name = name
        self.outputs = [lines[number - 1] for number in test_set.line_numbers or range(1, len(lines) + 1)]
        self.by_source = dict(zip(test_set.sources, self.outputs, strict=True))

    def identity(self) -> None:
        return None

    def answers(self, lines: Iterable[str]) -> Iterator[tuple[int, Output]]:
        return enumerate(Output(self.by_source[line]) for line in lines)
