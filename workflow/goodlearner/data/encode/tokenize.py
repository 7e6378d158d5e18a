"""Splits a corpus into words, and counts those of its training text."""

from collections import Counter
from functools import cache
from pathlib import Path

from goodlearner.core.descriptions.corpora import Tokenized
from goodlearner.core.files import Json, read_json, write_json
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.words import WordSplitter, words_in
from goodlearner.data.texts import all_blocks, block_path, read_block, write_block

WORD_COUNTS = "counts.json"

splitter = cache(WordSplitter)


def run_shard(step: Tokenized, workspace: Workspace, shard: slice) -> list[Path]:
    """Tokenise the blocks of a shard that are not done yet, and return the files with their word counts."""
    folder, counted = workspace.folder(step), []
    for split, language, number, path in all_blocks(workspace.folder(step.corpus), step.corpus.languages)[
        shard
    ]:
        counted.append(block_path(folder, f"{split}.{language}", number, ".counts"))
        if not counted[-1].exists():
            lines = [
                " ".join(words)
                for words in map(
                    splitter(step.corpus.spoken(language), step.moses, step.exact).split, read_block(path)
                )
            ]
            write_block(block_path(folder, f"{split}.{language}", number), lines)
            write_json(
                counted[-1],
                Counter(words_in(" ".join(filter(None, lines))) if split == "train" else []),
                indent=None,
            )
    return counted


def run(step: Tokenized, workspace: Workspace) -> Json:
    counted = run_shard(step, workspace, slice(None))
    counts: Counter[str] = Counter()
    for path in counted:
        counts.update(read_json(path))
    write_json(workspace.folder(step) / WORD_COUNTS, counts, indent=None)
    for path in counted:
        path.unlink()
    splits = dict.fromkeys(
        split for split, *_ in all_blocks(workspace.folder(step.corpus), step.corpus.languages)
    )
    return {"splits": list(splits), "distinct_words": len(counts)}
