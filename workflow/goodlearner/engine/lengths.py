"""The lengths that a model was trained on, and sources cut down to them."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil

import numpy as np

from goodlearner.core.descriptions.data import Text
from goodlearner.core.descriptions.sources import Strings
from goodlearner.core.length_model import LengthModel
from goodlearner.data.encode.subwords import CONTINUED, WORD_START
from goodlearner.data.read.string_edits import LABEL_TOKENS
from goodlearner.engine.batches import Pairs

CLAUSE_ENDS = set(".!?,;:。！？，；：")
CLAUSE_BONUS = 3  # tokens by which a cut moves to reach the end of a clause


def label_tokens(text: Text) -> int:
    samples = (each for step in text.ids.ancestors.values() for each in step.parts(Strings))
    label = LABEL_TOKENS if any(each.labelled for each in samples) else 0
    return label + (1 if text.tagged else 0)


def length_model(pairs: Pairs, text: Text) -> LengthModel:
    """`text` is any of those in `pairs`."""
    if not pairs.source:
        return LengthModel()
    parts = zip(pairs.source.parts, pairs.target.parts, strict=True)
    return LengthModel.of(
        [(one.lengths, other.lengths) for one, other in parts if len(one.lines)], label_tokens(text)
    )


class Words:
    """Finds the words among ids."""

    def __init__(self, symbols: Sequence[str], method: str) -> None:
        self.symbols, self.is_marked_at_start = symbols, method in ("lossless", "sentencepiece")

    def starts(self, ids: Sequence[int]) -> list[int]:
        if self.is_marked_at_start:
            return [at for at, each in enumerate(ids) if not at or self.symbols[each].startswith(WORD_START)]
        return [at for at in range(len(ids)) if not at or not self.symbols[ids[at - 1]].endswith(CONTINUED)]

    def split(self, ids: list[int]) -> list[list[int]]:
        return [ids[start:end] for start, end in pairwise([*self.starts(ids), len(ids)])]

    def pieces(self, ids: list[int], count: int, clause_bonus: int = 0) -> list[list[int]]:
        """Up to `count` of about equal length, cut between words."""
        starts = np.array(self.starts(ids)[1:], dtype=int)
        bonus = clause_bonus * np.array([self.symbols[ids[at - 1]][-1] in CLAUSE_ENDS for at in starts])
        wanted = (part * len(ids) / count for part in range(1, count) if len(starts))
        cuts = sorted({int(starts[np.argmin(abs(starts - place) - bonus)]) for place in wanted})
        return [ids[start:end] for start, end in pairwise([0, *cuts, len(ids)])]


def short_sources(source: list[int], lengths: LengthModel, words: Words) -> list[list[int]]:
    """Each piece starts with the source's label."""
    label, rest = source[: lengths.label], source[lengths.label :]
    count = ceil(len(rest) / max(1, lengths.usual_source - 1 - lengths.label))
    return [label + piece for piece in words.pieces(rest, count, CLAUSE_BONUS)]
