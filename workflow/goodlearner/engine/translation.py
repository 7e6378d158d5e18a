"""From a text's source ids to plain translations, in the text's order."""

from collections.abc import Sequence

import numpy as np
import torch

from goodlearner.corpora.subwords import Joiner
from goodlearner.corpora.words import WordSplitter
from goodlearner.descriptions.data import Text
from goodlearner.descriptions.models import Decoding
from goodlearner.engine.batches import Pairs, by_length
from goodlearner.nn.search import beam_search
from goodlearner.nn.transformer import Transformer
from goodlearner.symbols import END
from goodlearner.workspace import Workspace

BATCH_TOKENS = 8192
BATCH_HYPOTHESES = 512


class Translator:
    def __init__(self, text: Text, workspace: Workspace, into: Text | None = None) -> None:
        """A monolingual `text` is translated into the target language of the parallel text `into`."""
        pairs = Pairs([text], workspace)
        self.source = pairs.source or pairs.target
        self.device = workspace.device
        into = into or text
        vocabulary = into.vocabulary("target")
        self.joiner = Joiner(workspace.folder(vocabulary), vocabulary.subwords.method)
        self.splitter = WordSplitter(into.target, vocabulary.subwords.moses)

    def search(self, networks: Sequence[Transformer], decoding: Decoding) -> list[list[int]]:
        found: dict[int, list[int]] = {}
        for rows in by_length(self.source.lengths, BATCH_TOKENS, max(1, BATCH_HYPOTHESES // decoding.beam)):
            hypotheses = beam_search(networks, self.source.padded(rows).to(self.device), decoding)
            found.update(zip(rows.tolist(), hypotheses, strict=True))
        return [found[row] for row in range(len(self.source.lengths))]

    def as_text(self, hypotheses: list[list[int]]) -> list[str]:
        return [self.splitter.join(self.joiner.words(hypothesis)) for hypothesis in hypotheses]

    @torch.no_grad()
    def end_probabilities(self, network: Transformer, hypotheses: list[list[int]]) -> list[list[float]]:
        """P(end) after 0, 1, ... tokens of each hypothesis, up to and including its end."""
        curves = []
        for row, hypothesis in enumerate(hypotheses):
            source = self.source.padded(np.array([row])).to(self.device)
            logits = network(source, torch.tensor([[*hypothesis, END]], device=self.device))
            curves.append([round(value, 6) for value in logits[0].softmax(-1)[:, END].tolist()])
        return curves
