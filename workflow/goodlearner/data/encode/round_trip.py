"""Decodes ids back into text, and measures how much BLEU that round trip loses."""

from collections.abc import Iterable
from itertools import islice

from goodlearner.core.descriptions.corpora import Encoded, Ids
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.arrays import Sentences
from goodlearner.data.encode.subwords import Joiner
from goodlearner.data.encode.words import splitter_for
from goodlearner.data.texts import read_text
from goodlearner.metrics.scores import score, sentence_statistics


def decoded(ids: Ids, split: str, language: str, lines: Iterable[int], workspace: Workspace) -> list[str]:
    """Return some lines of a split as text, from their ids."""
    vocabulary, sentences = ids.vocabulary(language), Sentences(workspace.folder(ids) / f"{split}.{language}")
    splitter = splitter_for(ids.spoken(language), vocabulary.subwords)
    joiner = Joiner(workspace.folder(vocabulary), vocabulary.subwords.method)
    return [splitter.join(joiner.words(sentences[line])) for line in lines]


def ceiling_bleu(
    ids: Encoded, split: str, language: str, workspace: Workspace, limit: int | None = None
) -> float:
    references = list(islice(read_text(workspace.folder(ids.corpus), f"{split}.{language}"), limit))
    outputs, spoken = decoded(ids, split, language, range(len(references)), workspace), ids.spoken(language)
    if outputs == references:  # BLEU itself is 0 for a text without any 4-gram
        return 100.0
    return score("bleu", sentence_statistics("bleu", outputs, references, spoken).rows)
