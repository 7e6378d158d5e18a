"""Applies a recipe's batch transforms, which see plain lists of ids."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from goodlearner.engine.methods.pairs import Pair, TransformContext
from goodlearner.engine.spelling import Speller
from goodlearner.symbols import END, PAD

Transform = Callable[[list[Pair], TransformContext], list[Pair]]


def unpadded(side: Tensor) -> list[list[int]]:
    return [[token for token in row if token != PAD][:-1] for row in side.tolist()]


def padded(sentences: Sequence[list[int]]) -> Tensor:
    return pad_sequence([torch.tensor([*each, END]) for each in sentences], True, PAD)


@dataclass(frozen=True)
class Transforms:
    each: list[Transform]
    source_symbols: list[str]
    target_symbols: list[str]
    label: int = 0
    spellers: tuple[Speller, ...] = ()

    def __call__(
        self, source: Tensor | None, target: Tensor, random: np.random.Generator
    ) -> tuple[Tensor | None, Tensor]:
        sources: list[list[int]] = [[] for _ in target] if source is None else unpadded(source)
        pairs = list(zip(sources, unpadded(target), strict=True))
        for transform in self.each:
            pairs = transform(
                pairs,
                TransformContext(random, self.source_symbols, self.target_symbols, self.label, self.spellers),
            )
        new_sources, new_targets = zip(*pairs, strict=True)
        return None if source is None else padded(new_sources), padded(new_targets)
