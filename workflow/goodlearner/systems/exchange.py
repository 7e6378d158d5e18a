"""A service that we cannot call: its inputs are written to a file, and its outputs are read from another."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from goodlearner.config.corpora import local_file
from goodlearner.corpora.reading import plain_lines
from goodlearner.descriptions.systems import Exchange
from goodlearner.files import read_lines, write_lines
from goodlearner.systems.base import Output, SystemFault, prompted

INPUTS, OUTPUTS = "inputs.txt", "outputs.txt"


class Awaited(SystemFault):
    """No fault, but the user's turn."""


class ExchangeTranslator:
    lines_a_call: int | None = None

    def __init__(self, name: str, system: Exchange) -> None:
        self.name, self.system = name, system
        self.inputs, self.outputs = (Path(system.folder, file) for file in (INPUTS, OUTPUTS))

    def identity(self) -> object:
        return None  # its two files are all the memory that it needs

    def watched_files(self) -> dict[str, str]:
        return {}

    def translated(self) -> dict[str, str]:
        if not (self.inputs.exists() and self.outputs.exists()):
            return {}
        inputs, outputs = list(read_lines(self.inputs)), list(plain_lines(local_file(str(self.outputs))))
        while len(outputs) > len(inputs) and not outputs[-1]:
            outputs.pop()
        if len(outputs) != len(inputs):
            raise SystemFault(
                f"{self.name}: {self.outputs} has {len(outputs)} lines, but {self.inputs} has {len(inputs)}. "
                "It needs the translation of each, in the same order."
            )
        return dict(zip(inputs, outputs, strict=True))

    def answers(self, lines: Iterable[str]) -> Iterator[tuple[int, Output]]:
        wanted, known = [prompted(self.system.prompt, line) for line in lines], self.translated()
        if lacking := [line for line in dict.fromkeys(wanted) if line not in known]:
            self.inputs.parent.mkdir(parents=True, exist_ok=True)
            write_lines(self.inputs, [*(read_lines(self.inputs) if known else []), *lacking])
            which = f"the last {len(lacking)} lines" if known else f"the {len(lacking)} lines"
            where = "add them to" if known else "save them as"
            raise Awaited(
                f"{self.name}: translate {which} of {self.inputs}, each on its own, and {where} "
                f"{self.outputs}. Then run the same command again."
            )
        return enumerate(Output(known[line]) for line in wanted)
