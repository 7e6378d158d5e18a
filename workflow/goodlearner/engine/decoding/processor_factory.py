"""Builds the logits processors of a search from the lengths and the words of a model's training text."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

import torch
from torch import Tensor

from goodlearner.core.descriptions.models import Decoding, Model
from goodlearner.core.errors import UserError
from goodlearner.core.files import read_json
from goodlearner.core.length_model import LengthModel
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.tokenize import WORD_COUNTS
from goodlearner.engine.batches import Pairs
from goodlearner.engine.lengths import length_model
from goodlearner.engine.spelling import Speller
from goodlearner.nn.logits_processors import LengthControl, LogitsProcessor, WholeNames
from goodlearner.symbols import PAD

LETTERS = re.compile(r"[^\W\d_]+")


class ProcessorFactory:
    def __init__(self, model: Model, workspace: Workspace) -> None:
        self.text, self.texts, self.workspace = model.train[0], model.train, workspace

    @cached_property
    def lengths(self) -> LengthModel:
        return length_model(Pairs(self.texts, self.workspace), self.text)

    @cached_property
    def speller(self) -> Speller:
        vocabulary = self.text.vocabulary("source")
        return Speller(self.workspace.folder(vocabulary), vocabulary.subwords.method)

    @cached_property
    def known_words(self) -> set[str]:
        if (vocabulary := self.text.vocabulary("source")) != self.text.vocabulary("target"):
            raise UserError("`whole_names` needs one vocabulary for both languages")
        counts = (read_json(self.workspace.folder(text) / WORD_COUNTS) for text in vocabulary.texts)
        return {word for each in counts for token in each for word in LETTERS.findall(token.lower())}

    def names_in(self, source: list[int]) -> Iterator[list[int]]:
        """Yield the ids of each capitalised word of a source that the training text does not have."""
        letters = self.speller.letters
        for word in self.speller.split(source):
            for is_letters, run in groupby(word, lambda token: letters[token].isalpha()):
                ids = list(run)
                text = "".join(letters[token] for token in ids)
                if is_letters and text[0].isupper() and text.lower() not in self.known_words:
                    yield ids

    def processors(self, source: Tensor, decoding: Decoding) -> Iterator[LogitsProcessor]:
        if decoding.whole_names:
            names = [list(self.names_in(row)) for row in source.tolist()]
            yield WholeNames(names, torch.tensor(self.speller.suffixes, device=source.device))
        if decoding.steering:
            expected = self.lengths.expected((source != PAD).sum(1).cpu().numpy())
            yield LengthControl(torch.tensor(expected).float().to(source.device), decoding.steering)
