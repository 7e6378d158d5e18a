"""The arguments of a batch transform."""

from dataclasses import dataclass

import numpy as np

from goodlearner.engine.spelling import Speller

Pair = tuple[list[int], list[int]]  # without end tokens; a language model's source is empty


@dataclass(frozen=True)
class TransformContext:
    """What a transform may know besides the pairs."""

    random: np.random.Generator  # seeded by the model's seed and the batch's place in training
    source_symbols: list[str]  # by id
    target_symbols: list[str]
    label: int = 0  # tokens at the start of each source that name its task or target language
    spellers: tuple[Speller, ...] = ()  # of the source and the target
