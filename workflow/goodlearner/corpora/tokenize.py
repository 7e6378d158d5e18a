"""Splits a corpus into words, and counts those of its training text."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from multiprocessing import Pool
from pathlib import Path

from xopen import xopen

from goodlearner.corpora.words import WordSplitter
from goodlearner.descriptions.corpora import SPLITS, Tokenized
from goodlearner.files import Json, read_lines, write_json
from goodlearner.workspace import Workspace

WORD_COUNTS = "counts.json"
LINES_AT_ONCE = 100_000

splitter = cache(WordSplitter)


def tokenized(language: str, moses: bool, sentence: str) -> str:
    return " ".join(splitter(language, moses).split(sentence))


def read_words(folder: Path, split: str, language: str) -> Iterator[list[str]]:
    with xopen(folder / f"{split}.{language}.gz", encoding="utf-8", newline="\n", threads=0) as file:
        yield from (line.split() for line in file)


def run(step: Tokenized, workspace: Workspace) -> Json:
    origin, folder = workspace.folder(step.corpus), workspace.folder(step)
    splits = [split for split in SPLITS if (origin / f"{split}.{step.corpus.languages[0]}").exists()]
    counts: Counter[str] = Counter()
    with Pool(workspace.threads) as pool:
        for name in (f"{split}.{language}" for split in splits for language in step.corpus.languages):
            split, language = name.split(".")
            sentences = read_lines(origin / name)
            with xopen(folder / f"{name}.gz", "w", encoding="utf-8", threads=0) as file:
                while chunk := list(islice(sentences, LINES_AT_ONCE)):
                    lines = pool.map(partial(tokenized, language, step.moses), chunk)
                    file.writelines(line + "\n" for line in lines)
                    if split == "train":
                        counts.update(" ".join(lines).split())
    write_json(folder / WORD_COUNTS, counts, indent=None)
    return {"splits": splits, "distinct_words": len(counts)}
