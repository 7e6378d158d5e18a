"""One of our models as a system, which translates the lines that it is sent."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from goodlearner.core.descriptions.models import StreamTranslation
from goodlearner.core.lines import tidy
from goodlearner.core.translator import Cause, Output, runaway_length, serve
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.arrays import Sentences
from goodlearner.data.encode.subwords import word_encoder
from goodlearner.data.encode.words import splitter_for
from goodlearner.engine.batches import DatasetSide, SentenceRows, tag_id
from goodlearner.engine.checkpoints import Checkpoints
from goodlearner.engine.decoding.processor_factory import ProcessorFactory
from goodlearner.engine.decoding.translating import DatasetTranslator, Ensemble
from goodlearner.symbols import MOST_SUBWORDS

LENGTH_STEP = 16  # inputs that differ by less get the same cap, and so can share a batch


class TextTranslator:
    def __init__(self, step: StreamTranslation, workspace: Workspace) -> None:
        self.step, self.workspace, vocabulary = step, workspace, step.direction.vocabulary("source")
        self.ensemble = Ensemble(Checkpoints(step.model, workspace).networks(step.checkpoint))
        self.splitter = splitter_for(step.direction.spoken("source"), vocabulary.subwords)
        self.encode = word_encoder(workspace.folder(vocabulary), vocabulary.subwords.method)
        self.tag, self.processor_factory = (
            tag_id(step.direction, workspace),
            ProcessorFactory(step.model, workspace),
        )

    def ids_of(self, line: str) -> list[int]:
        return [token for word in self.splitter.split(tidy(line)) for token in self.encode(word)]

    def outputs(self, inputs: list[list[int]], cap: int) -> list[tuple[str, bool]]:
        """Return each input's translation, and whether it reached the `cap`. An empty input stays empty."""
        rows = SentenceRows(Sentences.of(inputs), np.flatnonzero(list(map(len, inputs))), self.tag)
        translator = DatasetTranslator(
            DatasetSide([rows]), self.step.direction, self.workspace, self.processor_factory
        )
        hypotheses = translator.search(self.ensemble, replace(self.step.decoding, max_length=cap))
        found = zip(
            translator.as_text(hypotheses), (len(tokens) == cap for tokens in hypotheses), strict=True
        )
        return [next(found) if ids else ("", False) for ids in inputs]

    def __call__(self, lines: list[str]) -> Iterator[tuple[int, Output]]:
        """Yield each line's number and output.

        Only a looping output is capped, unless the decoding has a lower cap.
        """
        inputs, most = list(map(self.ids_of, lines)), self.step.decoding.max_length or sys.maxsize
        caps = [min(most, runaway_length(len(ids) + -len(ids) % LENGTH_STEP)) for ids in inputs]
        for cap, group in groupby(sorted(range(len(lines)), key=caps.__getitem__), caps.__getitem__):
            numbers = list(group)
            outputs = self.outputs([inputs[number][:MOST_SUBWORDS] for number in numbers], cap)
            for number, (text, is_capped) in zip(numbers, outputs, strict=True):
                cause: Cause = ("output_limit" if cap == most else "runaway") if is_capped else ""
                yield number, Output(text, "input_limit" if len(inputs[number]) > MOST_SUBWORDS else cause)


def answer(step: StreamTranslation, workspace: Workspace) -> None:
    serve(partial(TextTranslator, step, workspace))
