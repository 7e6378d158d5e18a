"""Translates a dataset's source ids into plain text, in the dataset's order."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from goodlearner.core.descriptions.data import DatasetView
from goodlearner.core.descriptions.models import Decoding
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.arrays import Sentences
from goodlearner.data.encode.subwords import Joiner
from goodlearner.data.encode.words import splitter_for
from goodlearner.data.select.selection import output_cap
from goodlearner.engine.batches import DatasetSide, Pairs, SentenceRows, by_length
from goodlearner.engine.decoding.ctranslate import CTranslate2Search, can_take
from goodlearner.engine.decoding.processor_factory import ProcessorFactory
from goodlearner.engine.lengths import short_sources
from goodlearner.nn.devices import batch_scale
from goodlearner.nn.search import beam_search
from goodlearner.nn.transformer import Transformer
from goodlearner.symbols import END, PAD

BATCH_TOKENS = 8192
BATCH_HYPOTHESES = 512


def with_cap(decoding: Decoding, text: DatasetView, workspace: Workspace) -> Decoding:
    return replace(decoding, max_length=decoding.max_length or output_cap(text, workspace))


@dataclass
class Ensemble:
    """One network, or several whose probabilities are averaged. Their weights must stay as they are."""

    networks: Sequence[Transformer]

    @cached_property
    def in_ctranslate2(self) -> CTranslate2Search | None:
        network, *others = self.networks
        return CTranslate2Search(network) if not others and can_take(network) else None


class DatasetTranslator:
    def __init__(
        self,
        source: DatasetSide,
        into: DatasetView,
        workspace: Workspace,
        processor_factory: ProcessorFactory | None = None,
    ) -> None:
        """Prepare to translate `source` into the target language of the dataset `into`."""
        self.source, self.device, self.processor_factory = source, workspace.device, processor_factory
        vocabulary = into.vocabulary("target")
        self.joiner = Joiner(workspace.folder(vocabulary), vocabulary.subwords.method)
        self.splitter = splitter_for(into.spoken("target"), vocabulary.subwords)

    @classmethod
    def of(
        cls,
        text: DatasetView,
        workspace: Workspace,
        into: DatasetView | None = None,
        processor_factory: ProcessorFactory | None = None,
    ) -> "DatasetTranslator":
        """Return a translator for a dataset.

        A monolingual one needs the parallel one that it is translated `into`.
        """
        pairs = Pairs([text], workspace)
        return cls(pairs.source or pairs.target, into or text, workspace, processor_factory)

    def search_in(
        self, column: DatasetSide, ensemble: Ensemble, decoding: Decoding, heads: Tensor | None
    ) -> list[list[int]]:
        """Return the best hypothesis for each row.

        CTranslate2 takes the rows that it can, and our search the rest.
        """
        found: dict[int, list[int]] = {}
        is_guided = decoding.steering or decoding.whole_names
        if not is_guided and (quicker := ensemble.in_ctranslate2):
            found = quicker(column.unpadded(), decoding)
        left = np.setdiff1d(np.arange(len(column.lengths)), list(found))
        scale = batch_scale(self.device)
        sentences = max(1, scale * BATCH_HYPOTHESES // decoding.beam)
        for places in by_length(column.lengths[left], scale * BATCH_TOKENS, sentences):
            rows = left[places]
            source = column.padded(rows).to(self.device)
            processors = (
                list(self.processor_factory.processors(source, decoding)) if self.processor_factory else []
            )
            hypotheses = beam_search(
                ensemble.networks, source, decoding, None if heads is None else heads[rows], processors
            )
            found.update(zip(rows.tolist(), hypotheses, strict=True))
        return [found[row] for row in range(len(column.lengths))]

    def search(self, ensemble: Ensemble, decoding: Decoding, heads: Tensor | None = None) -> list[list[int]]:
        if not (decoding.split and self.processor_factory):
            return self.search_in(self.source, ensemble, decoding, heads)
        sources = self.source.unpadded()
        pieces = [
            short_sources(source, self.processor_factory.lengths, self.processor_factory.speller)
            for source in sources
        ]
        owners = [row for row, own in enumerate(pieces) for _ in own]
        column = DatasetSide([SentenceRows(Sentences.of([*chain(*pieces)]), np.arange(len(owners)))])
        found = iter(self.search_in(column, ensemble, decoding, None if heads is None else heads[owners]))
        return [[*chain(*islice(found, len(own)))][: decoding.max_length] for own in pieces]

    def through(self, tag: int | None, ensemble: Ensemble, decoding: Decoding) -> "DatasetTranslator":
        """Translate the sources into the pivot language of `tag`, and return a translator of the result."""
        (rows,) = self.source.parts
        found = self.search_in(DatasetSide([replace(rows, tag=tag)]), ensemble, decoding, None)
        onward = copy(self)
        onward.source = DatasetSide([SentenceRows(Sentences.of(found), np.arange(len(found)), rows.tag)])
        return onward

    def as_text(self, hypotheses: list[list[int]]) -> list[str]:
        return [self.splitter.join(self.joiner.words(hypothesis)) for hypothesis in hypotheses]

    def forced(self, hypotheses: list[list[int]]) -> Iterator[tuple[list[int], Tensor, Tensor]]:
        """Yield batches for teacher forcing: their rows, their sources, and their hypotheses as targets."""
        lengths = np.maximum(self.source.lengths, [len(hypothesis) + 1 for hypothesis in hypotheses])
        for rows in by_length(lengths, BATCH_TOKENS // 4, BATCH_HYPOTHESES):
            targets = [torch.tensor([*hypotheses[row], END]) for row in rows]
            target = pad_sequence(targets, batch_first=True, padding_value=PAD)
            yield rows.tolist(), self.source.padded(rows).to(self.device), target.to(self.device)

    @torch.no_grad()
    def end_probabilities(self, network: Transformer, hypotheses: list[list[int]]) -> list[list[float]]:
        """Return the probability of the end token after 0, 1, ... tokens of each hypothesis, up to
        its end.
        """
        curves: dict[int, list[float]] = {}
        for rows, source, target in self.forced(hypotheses):
            curves.update(zip(rows, network(source, target).softmax(-1)[..., END].tolist(), strict=True))
        return [
            [round(p, 6) for p in curves[row][: len(tokens) + 1]] for row, tokens in enumerate(hypotheses)
        ]
