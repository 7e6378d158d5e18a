"""A system's translations. They are kept on the disk if the system can be known again."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from goodlearner.core.files import short_hash
from goodlearner.core.locks import holding
from goodlearner.core.translator import Output, Translator

FOLDER = ".translations"  # in results/
REVISION = 3  # raise it when a system's answers to the same lines change
FEWEST_LINES, MOST_CALLS = 250, 20  # for a command, which may answer nothing until its input ends


class TranslationCache:
    """Asks a translator for each input only once."""

    def __init__(self, translator: Translator, folder: Path | None = None, fresh: bool = False) -> None:
        self.translator = translator
        self.known: dict[str, Output] = {}  # what this run has asked for
        self.stored: dict[str, Output] = {}
        self.reused = 0
        self.path: Path | None = None
        if folder and (identity := translator.identity()) is not None:
            self.path = folder / f"{short_hash([REVISION, identity], 20)}.jsonl"
        if self.path and fresh:
            self.path.unlink(missing_ok=True)
        if self.path and self.path.exists():
            self.read(self.path)

    def read(self, path: Path) -> None:
        with path.open("rb") as file:
            for line in file:
                with suppress(ValueError, TypeError):  # a kill can cut the last line off
                    source, *output = json.loads(line)
                    self.stored[source] = Output(*output)

    def lacking(self, lines: Iterable[str]) -> list[str]:
        """Return those of `lines` that must be translated. The stored ones become known."""
        new = [line for line in dict.fromkeys(lines) if line not in self.known]
        found = {line: self.stored[line] for line in new if line in self.stored}
        self.known |= found
        self.reused += len(found)
        return [line for line in new if line not in found]

    def keep(self, answers: dict[str, Output]) -> None:
        self.known |= answers
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with holding(self.path.with_name(f".{self.path.stem}.lock")), self.path.open("a") as file:
                file.writelines("\n" + json.dumps([line, *output]) for line, output in answers.items())

    def translate(self, lines: list[str], advance: Callable[[], None] = lambda: None) -> None:
        """Translate some lines, and add their outputs to `known`."""
        if self.translator.numbers_its_answers:
            for number, output in self.translator.answers(lines):
                self.keep({lines[number]: output})
                advance()
            return
        size = max(FEWEST_LINES, len(lines) // MOST_CALLS)
        for start in range(0, len(lines), size):
            batch, answers = lines[start : start + size], {}
            for number, output in self.translator.answers(batch):
                answers[batch[number]] = output
                advance()
            self.keep(answers)  # only now is it clear that no line was shifted
