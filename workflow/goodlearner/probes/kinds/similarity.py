"""The probe for whether a system favours text like its training data (section 4.2 of the thesis)."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from goodlearner.data.clean.groups import Vectors
from goodlearner.metrics.bootstrap import interval
from goodlearner.probes.answers import Answers, Samples
from goodlearner.probes.base import Evidence, Finding, Level, Probe
from goodlearner.probes.faults import Fault
from goodlearner.probes.material import Trial

SENTENCES_IN_A_BLOCK = 2000
LEAD = 10  # chrF


def highest_cosines(sentences: Sequence[str], training: Iterable[str]) -> list[float]:
    """Return each sentence's highest cosine with any training sentence, between TF-IDF vectors of words."""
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


class Similarity(Probe):
    """Scores the user's sentences in quarters, by their likeness to the training text."""

    title, plotted = "Likeness to the training text", ("bleu", "chrf")
    level_name = "Quarter, from the least to the most alike"
    needs_new_inputs = False

    def place(self, level: int | str) -> str:
        return f"on quarter {level} of the sentences, from the least to the most like the training text"

    def inputs(self) -> Iterator[tuple[int, Trial]]:
        likeness = self.test_set.likeness or []
        for rank, line in enumerate(sorted(range(len(likeness)), key=likeness.__getitem__)):
            yield 1 + 4 * rank // len(likeness), self.test_set.singles[line]

    def samples(self, trials: Sequence[Trial], answers: Answers) -> Samples:
        return answers.quality(trials)

    def findings(self, levels: list[Level], answers: Answers) -> Iterator[Finding]:
        least, most = levels[0], levels[-1]
        if evidence := most.over("chrf", least.value("chrf") + LEAD):
            is_clear = most.over("chrf", interval(least.samples["chrf"])[1] + LEAD) is Evidence.CLEAR
            scores = f"{most.value('chrf'):.0f} chrF on the most similar quarter"
            scores += f", and {least.value('chrf'):.0f} on the least"
            sentence = f"It leans on sentences like its training text: {scores}."
            yield Finding(
                sentence, least.trials, evidence if is_clear else Evidence.WEAK, fault=Fault.MEMORISATION
            )
