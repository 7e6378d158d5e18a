"""A service that we cannot call: its inputs are written to a file, and its outputs are read from another."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from goodlearner.core.descriptions.systems import Exchange
from goodlearner.core.files import read_lines, write_lines
from goodlearner.core.storage import local_file
from goodlearner.core.translator import Output, SystemFault, prompted
from goodlearner.data.read.opening import plain_lines

INPUTS, OUTPUTS = "inputs.txt", "outputs.txt"


class Awaited(SystemFault):
    """The inputs are written, and the user has yet to supply their translations."""


class ExchangeTranslator:
    """Exchanges files. Inputs are only ever added, so an answer cannot come to stand beside another input."""

    numbers_its_answers = True

    def __init__(self, name: str, system: Exchange) -> None:
        self.name, self.system = name, system
        self.inputs, self.outputs = (Path(system.folder, file) for file in (INPUTS, OUTPUTS))

    def identity(self) -> object:
        return None  # its two files are all the memory that it needs

    def translated(self, inputs: list[str], needed: int) -> dict[str, str]:
        """Read the outputs of all `inputs`, or of the `needed` first ones if a later run added more."""
        outputs = list(plain_lines(local_file(str(self.outputs))))
        while len(outputs) > len(inputs) and not outputs[-1]:
            outputs.pop()
        if len(outputs) not in (len(inputs), needed):
            raise SystemFault(
                f"{self.name}: {self.outputs} has {len(outputs)} lines, but {self.inputs} has {len(inputs)}. "
                "It needs the translation of each, in the same order."
            )
        return dict(zip(inputs, outputs, strict=False))

    def answers(self, lines: Iterable[str]) -> Iterator[tuple[int, Output]]:
        wanted = [prompted(self.system.prompt, line) for line in lines]
        if self.outputs.exists() and not self.inputs.exists():
            raise SystemFault(f"{self.name}: the inputs that {self.outputs} answers are gone. Move it away.")
        earlier = (
            [line.removesuffix("\r") for line in read_lines(self.inputs)] if self.inputs.exists() else []
        )
        places = {line: place for place, line in enumerate(dict.fromkeys([*earlier, *wanted]), 1)}
        if added := list(places)[len(set(earlier)) :]:
            self.inputs.parent.mkdir(parents=True, exist_ok=True)
            write_lines(self.inputs, [*earlier, *added])
        if not self.outputs.exists():
            raise self.awaited(f"the {len(earlier) + len(added)} lines", "save them as")
        if added:
            raise self.awaited(f"the last {len(added)} lines", "add them to")
        known = self.translated(earlier, needed=max(map(places.__getitem__, wanted), default=0))
        return enumerate(Output(known[line]) for line in wanted)

    def awaited(self, which: str, where: str) -> Awaited:
        return Awaited(
            f"{self.name}: translate {which} of {self.inputs}, each on its own, and {where} "
            f"{self.outputs}. Then run the same command again."
        )
