"""Fits the length model to a training set, and splits long sources into pieces of a familiar length."""

from math import ceil

from goodlearner.core.descriptions.data import DatasetView
from goodlearner.core.descriptions.sources import Strings
from goodlearner.core.length_model import LengthModel
from goodlearner.data.read.string_edits import LABEL_TOKENS
from goodlearner.engine.batches import Pairs
from goodlearner.engine.spelling import Words

CLAUSE_BONUS = 3  # tokens by which a cut moves to reach the end of a clause


def label_tokens(text: DatasetView) -> int:
    samples = (each for step in text.ids.ancestors.values() for each in step.parts(Strings))
    label = LABEL_TOKENS if any(each.labelled for each in samples) else 0
    return label + (1 if text.tagged else 0)


def length_model(pairs: Pairs, text: DatasetView) -> LengthModel:
    """Fit the length model to the training `pairs`.

    `text` is any of their datasets, and gives the label's length.
    """
    if not pairs.source:
        return LengthModel()
    parts = zip(pairs.source.parts, pairs.target.parts, strict=True)
    return LengthModel.of(
        [(one.lengths, other.lengths) for one, other in parts if len(one.lines)], label_tokens(text)
    )


def short_sources(source: list[int], lengths: LengthModel, words: Words) -> list[list[int]]:
    """Split a source into pieces that are no longer than usual in training.

    Each starts with its task label.
    """
    label, rest = source[: lengths.label], source[lengths.label :]
    count = ceil(len(rest) / max(1, lengths.usual_source - 1 - lengths.label))
    return [label + piece for piece in words.pieces(rest, count, CLAUSE_BONUS)]
