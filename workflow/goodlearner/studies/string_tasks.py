"""What the studies on generated strings have in common."""

from typing import Literal

from pydantic import PositiveInt

from goodlearner.config.section import Section
from goodlearner.core.descriptions.corpora import Cleaned, Encoded, Subwords, Vocabulary
from goodlearner.core.descriptions.data import Bin, DatasetView
from goodlearner.core.descriptions.models import Decoding, Evaluation, InitFrom, Model, Recipe
from goodlearner.core.descriptions.sources import Strings

Task = Literal["copy", "push", "pop", "shift", "unshift", "reverse", "rotate", "interleave"]
LETTERS = Subwords("words")
SIDES = ("input", "output")


class SplitSizes(Section):
    train: PositiveInt
    valid: PositiveInt
    test: PositiveInt  # in each bin


def string_corpus(
    name: str,
    task: str,
    sizes: SplitSizes,
    train: Bin,
    tests: list[Bin],
    alphabet: str = "ab",
    labelled: bool = True,
    flags: bool = False,
) -> Cleaned:
    def sample(bin: Bin, index: int) -> Strings:
        drawn = (sizes.test, sizes.valid, sizes.train) if bin == train else (sizes.test,)
        return Strings(task, bin.low, bin.high, drawn, index, alphabet, labelled, flags)

    test = tuple(sample(bin, 0) for bin in tests)
    return Cleaned(name, SIDES, (sample(train, 2),), (sample(train, 1),), test, shares=(("holdout", 0.0),))


def under_one_vocabulary(corpora: dict[str, Cleaned]) -> dict[str, Encoded]:
    vocabulary = Vocabulary.of(*corpora.values(), subwords=LETTERS)
    return {key: Encoded.of(corpus, vocabulary) for key, corpus in corpora.items()}


def exact_matches(model: Model, tests: dict[str, DatasetView], longest: int, *checkpoints: str) -> Evaluation:
    """Describe a test by exact match.

    It decodes greedily, as with so few symbols early ends would fill a beam.
    """
    decoding = Decoding(beam=1, max_length=2 * longest)
    return Evaluation(model, tuple(tests.items()), decoding, ("accuracy",), ("chosen", *checkpoints))


def model_of(tasks: list[Encoded], recipe: Recipe, seed: int, *parents: InitFrom) -> Model:
    train, valid = (tuple(DatasetView.of(task, split) for task in tasks) for split in ("train", "valid"))
    return Model(train, valid, recipe, seed, parents)
