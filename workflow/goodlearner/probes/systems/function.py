"""A Python function as a translator."""

from collections.abc import Callable, Iterable, Iterator

from goodlearner.core.lines import tidy
from goodlearner.core.translator import Output, SystemFault

Translate = Callable[[list[str]], Iterable[str]]


class FunctionTranslator:
    numbers_its_answers = False

    def __init__(self, name: str, translate: Translate) -> None:
        self.name, self.translate = name, translate

    def identity(self) -> None:
        return None

    def answers(self, lines: Iterable[str]) -> Iterator[tuple[int, Output]]:
        count = len(lines := list(lines))
        given = self.translate(lines)
        outputs = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else None
        if outputs is None or not all(isinstance(each, str) for each in outputs):
            raise SystemFault(f"{self.name} must return a list of strings, one for each that it is given")
        if len(outputs) != count:
            raise SystemFault(f"{self.name} returned {len(outputs)} translations for {count} inputs")
        return enumerate(Output(tidy(each)) for each in outputs)
