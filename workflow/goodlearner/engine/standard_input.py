"""Translates standard input to standard output, line for line."""

import sys
from itertools import islice

import numpy as np

from goodlearner.corpora.arrays import Sentences
from goodlearner.corpora.lines import decoded_lines, tidy
from goodlearner.corpora.subwords import word_encoder
from goodlearner.corpora.words import WordSplitter
from goodlearner.descriptions.models import Translation
from goodlearner.engine.batches import Column, Rows, tag_id
from goodlearner.engine.checkpoints import Checkpoints
from goodlearner.engine.translation import Translator
from goodlearner.errors import UserError
from goodlearner.symbols import MOST_SUBWORDS
from goodlearner.workspace import Workspace

LINES_AT_ONCE = 4000


def translate(step: Translation, workspace: Workspace) -> None:
    text, networks = step.direction, Checkpoints(step.model, workspace).networks(step.checkpoint)
    vocabulary = text.vocabulary("source")
    splitter = WordSplitter(text.language("source"), vocabulary.subwords.moses)
    encode = word_encoder(workspace.folder(vocabulary), vocabulary.subwords.method)

    def ids_of(number: int, line: str) -> list[int]:
        ids = [token for word in splitter.split(tidy(line)) for token in encode(word)]
        if len(ids) > MOST_SUBWORDS:
            raise UserError(f"line {number} has {len(ids)} subwords; a model takes at most {MOST_SUBWORDS}")
        return ids

    lines = enumerate(decoded_lines(sys.stdin.buffer, "the input", "utf-8", "Convert it with iconv."), 1)
    at_once = 1 if sys.stdin.isatty() else LINES_AT_ONCE
    while chunk := [ids_of(*each) for each in islice(lines, at_once)]:
        rows = Rows(Sentences.of(chunk), np.flatnonzero(list(map(len, chunk))), tag_id(text, workspace))
        translator = Translator(Column([rows]), text, workspace)
        outputs = iter(translator.as_text(translator.search(networks, step.decoding)))
        print(*(next(outputs) if ids else "" for ids in chunk), sep="\n", flush=True)
