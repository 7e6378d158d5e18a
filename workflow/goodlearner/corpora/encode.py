"""Turns a corpus's words into arrays of ids, once for all the models that read it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from goodlearner.corpora.arrays import Sentences, write_sentences
from goodlearner.corpora.subwords import word_encoder
from goodlearner.corpora.tokenize import read_words
from goodlearner.descriptions.corpora import Encoded
from goodlearner.errors import UserError
from goodlearner.files import Json
from goodlearner.symbols import UNKNOWN
from goodlearner.workspace import Workspace

MAX_TEST_SUBWORDS = 1024  # fairseq's limit on positions


def encoded(
    sentences: Iterable[list[str]], encode: Callable[[str], tuple[int, ...]]
) -> Iterator[tuple[list[int], int]]:
    for sentence in sentences:
        words = list(map(encode, sentence))
        yield list(chain.from_iterable(words)), max(map(len, words), default=0)


def run(step: Encoded, workspace: Workspace) -> Json:
    summary: Json = {split: {} for split in workspace.summary(step.tokens)["splits"]}
    for language, vocabulary in zip(step.languages, step.vocabularies, strict=True):
        encode = word_encoder(workspace.folder(vocabulary), vocabulary.subwords.method)
        for split, counts in summary.items():
            stem = workspace.folder(step) / f"{split}.{language}"
            words = read_words(workspace.folder(step.tokens), split, language)
            write_sentences(stem, encoded(words, encode), workspace.summary(vocabulary)["symbols"])
            sentences = Sentences(stem)
            counts[language] = {"sentences": len(sentences), "subwords": int(sentences.lengths.sum())}
            if split == "train":
                continue
            counts[language]["unknown"] = int((sentences.ids == UNKNOWN).sum())
            if split == "test" and (longest := sentences.lengths.max()) > MAX_TEST_SUBWORDS:
                raise UserError(
                    f"test sentence {sentences.lengths.argmax() + 1} of `{step.name}` ({language}) has "
                    f"{longest} subwords; a model takes at most {MAX_TEST_SUBWORDS}. Split or remove it."
                )
    return summary
