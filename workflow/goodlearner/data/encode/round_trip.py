"""The score of a model that predicts exactly the ids of the references."""

from itertools import islice

from goodlearner.core.descriptions.corpora import Encoded
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.arrays import Sentences
from goodlearner.data.encode.subwords import Joiner
from goodlearner.data.encode.words import splitter_for
from goodlearner.data.texts import read_text
from goodlearner.metrics.scores import score, sentence_statistics


def ceiling_bleu(
    ids: Encoded, split: str, language: str, workspace: Workspace, limit: int | None = None
) -> float:
    name, vocabulary, spoken = f"{split}.{language}", ids.vocabulary(language), ids.spoken(language)
    references = list(islice(read_text(workspace.folder(ids.corpus), name), limit))
    sentences, splitter = Sentences(workspace.folder(ids) / name), splitter_for(spoken, vocabulary.subwords)
    joiner = Joiner(workspace.folder(vocabulary), vocabulary.subwords.method)
    outputs = [splitter.join(joiner.words(sentences[line])) for line in range(len(references))]
    if outputs == references:  # BLEU itself is 0 for a text without any 4-gram
        return 100.0
    return score("bleu", sentence_statistics("bleu", outputs, references, spoken).rows)
