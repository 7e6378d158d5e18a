"""Translates standard input to standard output, line for line."""

import sys

import numpy as np

from goodlearner.corpora.arrays import Sentences
from goodlearner.corpora.lines import decoded_lines, tidy
from goodlearner.corpora.subwords import word_encoder
from goodlearner.corpora.words import splitter_for
from goodlearner.descriptions.models import Translation
from goodlearner.engine.batches import Column, Rows, tag_id
from goodlearner.engine.checkpoints import Checkpoints
from goodlearner.engine.translation import Translator
from goodlearner.errors import UserError, warn
from goodlearner.streams import as_they_come
from goodlearner.symbols import MOST_SUBWORDS
from goodlearner.workspace import Workspace

LINES_AT_ONCE = 4000


def translate(step: Translation, workspace: Workspace) -> None:
    text, networks = step.direction, Checkpoints(step.model, workspace).networks(step.checkpoint)
    vocabulary, cap = text.vocabulary("source"), step.decoding.max_length
    splitter = splitter_for(text.spoken("source"), vocabulary.subwords)
    encode = word_encoder(workspace.folder(vocabulary), vocabulary.subwords.method)
    tag = tag_id(text, workspace)

    def ids_of(number: int, line: str) -> list[int]:
        ids = [token for word in splitter.split(tidy(line)) for token in encode(word)]
        if len(ids) > MOST_SUBWORDS:
            raise UserError(f"line {number} has {len(ids)} subwords; a model takes at most {MOST_SUBWORDS}")
        return ids

    lines = enumerate(decoded_lines(sys.stdin.buffer, "the input", "utf-8", "Convert it with iconv."), 1)
    for chunk in as_they_come((ids_of(*each) for each in lines), LINES_AT_ONCE):
        rows = Rows(Sentences.of(chunk), np.flatnonzero(list(map(len, chunk))), tag)
        translator = Translator(Column([rows]), text, workspace)
        hypotheses = translator.search(networks, step.decoding)
        outputs = iter(translator.as_text(hypotheses))
        print(*(next(outputs) if ids else "" for ids in chunk), sep="\n", flush=True)
        if capped := sum(len(tokens) == cap for tokens in hypotheses):
            cut = f"{capped} of {len(chunk)} outputs were cut off at the cap of {cap} subwords."
            warn(f"{cut} Raise `--max-length`.")
