"""How much each test sentence resembles a training corpus."""

import tempfile
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from goodlearner.splits.groups import Vectors

SENTENCES_IN_A_BLOCK = 2000


def highest_cosines(sentences: Sequence[str], training: Iterable[str]) -> list[float]:
    """Of word TF-IDF vectors, with any training sentence."""
    with tempfile.TemporaryDirectory() as scratch:
        corpus, tested = (Vectors(Path(tempfile.mkdtemp(dir=scratch))) for _ in range(2))
        for vectors, lines in [(corpus, iter(training)), (tested, iter(sentences))]:
            while block := list(islice(lines, SENTENCES_IN_A_BLOCK)):
                vectors.add([0] * len(block), block)
        tested.count, tested.frequencies = corpus.count, corpus.frequencies
        highest = []
        for _, part in tested.blocks():
            columns, best = part.T.tocsr(), np.zeros(part.shape[0])
            for _, trained in corpus.blocks():
                best = np.maximum(best, (trained @ columns).max(axis=0).toarray().ravel())
            highest += best.tolist()
    return highest
