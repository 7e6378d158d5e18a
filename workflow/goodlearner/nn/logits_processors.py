"""Logits processors, which constrain a beam search without any training."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

from goodlearner.symbols import END

BEGUN = 2  # tokens of a name, from which a hypothesis is taken to be writing it
BARRED = 100.0  # finite, so that a hypothesis can still end at the cap


class LogitsProcessor(Protocol):
    def __call__(self, totals: Tensor, prefixes: Tensor, sentences: Tensor) -> None:
        """Change the scores `totals` [hypothesis, symbol] in place.

        `prefixes` [hypothesis, time] holds the tokens so far, and `sentences` [hypothesis] the index of each
        one's source.
        """


@dataclass
class LengthControl:
    """Penalises ending before the expected length, and going on after it.

    The penalty is scaled by the root of that length, as the spread of real lengths is.
    """

    expected: Tensor  # for each sentence
    strength: float

    def __call__(self, totals: Tensor, prefixes: Tensor, sentences: Tensor) -> None:
        expected = self.expected[sentences]
        excess = self.strength * (prefixes.size(1) - 1 - expected) / expected.sqrt()
        totals -= excess.clamp(min=0)[:, None]
        totals[:, END] += excess


@dataclass
class WholeNames:
    """Makes a hypothesis that has begun one of its source's names finish it, and then end the word."""

    names: Sequence[Sequence[list[int]]]  # for each sentence
    suffixes: Tensor  # for each symbol, whether it would add letters to a word

    def barred(self, prefix: list[int], names: Sequence[list[int]]) -> Tensor | None:
        begun = [
            name[length:]
            for name in names
            for length in range(len(name), BEGUN - 1, -1)
            if prefix[-length:] == name[:length]
        ]
        if not begun:
            return None
        barred = torch.ones_like(self.suffixes) if all(begun) else self.suffixes.clone()
        barred[[rest[0] for rest in begun if rest]] = False
        return barred

    def __call__(self, totals: Tensor, prefixes: Tensor, sentences: Tensor) -> None:
        for row, (prefix, sentence) in enumerate(zip(prefixes.tolist(), sentences.tolist(), strict=True)):
            if (barred := self.barred(prefix, self.names[sentence])) is not None:
                # The allowed symbols share all the probability, or the search would avoid names.
                allowed = totals[row] - BARRED * barred
                totals[row] = allowed + (totals[row].logsumexp(0) - allowed.logsumexp(0)).nan_to_num(0)
