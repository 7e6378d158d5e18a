"""Statistics of a modular model's masks, in nats (thesis section 6.2)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import log

from goodlearner.core.files import Json


def entropy(counts: Sequence[float]) -> float:
    return sum(count / sum(counts) * log(sum(counts) / count) for count in counts if count)


@dataclass(frozen=True)
class Module:
    """The counts, for each task, of how often one module was on and how often it was off."""

    block_type: str
    layer: int
    index: int
    on: Sequence[int]
    off: Sequence[int]

    @property
    def selection(self) -> float:
        """The share of the decisions in which the module was on (eq. 6.13)."""
        return sum(self.on) / (sum(self.on) + sum(self.off))

    @property
    def entropy(self) -> float:
        """The entropy of the module's being on or off (eq. 6.14)."""
        return entropy([sum(self.on), sum(self.off)])

    @property
    def task_entropy(self) -> float:
        """The conditional entropy H(task | mask) (eq. 6.15)."""
        return self.selection * entropy(self.on) + (1 - self.selection) * entropy(self.off)

    @property
    def mutual_information(self) -> float:
        prior = entropy([on + off for on, off in zip(self.on, self.off, strict=True)])
        return max(0.0, prior - self.task_entropy)


def modules_of(tasks: Iterable[Json]) -> Iterator[Module]:
    """Yield every module of a model, from the scored test set of each task."""
    for blocks in zip(*(scored["masks"] for scored in tasks), strict=True):
        for index in range(len(blocks[0]["on"])):
            on = [block["on"][index] for block in blocks]
            off = [block["decisions"] - block["on"][index] for block in blocks]
            yield Module(blocks[0]["block_type"], blocks[0]["layer"], index + 1, on, off)
