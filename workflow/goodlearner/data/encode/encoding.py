"""Turns a corpus's words into arrays of ids, once for all the models that read it."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain, groupby
from pathlib import Path

from goodlearner.core.descriptions.corpora import SPLITS, Encoded
from goodlearner.core.errors import DamagedFile, UserError, warn
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.arrays import Sentences, join_sentences, write_sentences
from goodlearner.data.encode.lossless import is_punctuation
from goodlearner.data.encode.subwords import DICTIONARY, read_symbols, word_encoder
from goodlearner.data.encode.words import words_in
from goodlearner.data.texts import all_blocks, block_path, read_block
from goodlearner.symbols import MOST_SUBWORDS, UNKNOWN

SAMPLED_LINES, LEAST_CEILING = 2000, 99


def encoded(
    lines: Iterable[str],
    encode: Callable[[str], tuple[int, ...]],
    size: Callable[[tuple[int, ...]], int] = len,
) -> Iterator[tuple[list[int], int]]:
    for line in lines:
        words = list(map(encode, words_in(line)))
        yield list(chain.from_iterable(words)), max(map(size, words), default=0)


def word_size(folder: Path) -> Callable[[tuple[int, ...]], int]:
    """Return the function that counts a word's subwords, less the punctuation that Moses would split off."""
    counts = [not is_punctuation(symbol) for symbol in read_symbols(folder)]
    return lru_cache(2**20)(lambda word: sum(counts[token] for token in word))


def run_shard(step: Encoded, workspace: Workspace, shard: slice) -> list[tuple[tuple[str, str], Path]]:
    """Encode the blocks of a shard that are not done yet.

    Return each block's split, language and file stem.
    """
    encoder, sizer, parts = cache(word_encoder), cache(word_size), []
    for split, language, number, path in all_blocks(workspace.folder(step.tokens), step.languages)[shard]:
        stem = block_path(workspace.folder(step), f"{split}.{language}", number, suffix="")
        parts.append(((split, language), stem))
        if not Path(f"{stem}.npz").exists():
            vocabulary = step.vocabulary(language)
            encode = encoder(workspace.folder(vocabulary), vocabulary.subwords.method)
            size = sizer(workspace.folder(vocabulary)) if step.tokens.exact else len
            write_sentences(
                stem, encoded(read_block(path), encode, size), workspace.summary(vocabulary)["symbols"]
            )
    return parts


def check_sizes(step: Encoded, summary: Json, workspace: Workspace) -> None:
    """Refuse a vocabulary or tokens whose sizes differ from those in their summaries."""
    advice = "Delete that folder, and run the target again."
    for vocabulary in step.vocabularies:
        if len(read_symbols(workspace.folder(vocabulary))) != workspace.summary(vocabulary)["symbols"]:
            raise DamagedFile(workspace.folder(vocabulary) / DICTIONARY, advice)
    for split, counts in workspace.summary(step.corpus).items():
        if split in SPLITS and any(
            summary.get(split, {}).get(language, {}).get("sentences") != counts["kept"]
            for language in step.languages
        ):
            raise UserError(f"{workspace.folder(step.tokens)} has lost {split} lines. {advice}")


def warn_of_losses(step: Encoded, split: str, workspace: Workspace) -> None:
    from goodlearner.data.encode.round_trip import ceiling_bleu  # sacrebleu is slow to import

    for language in step.languages:
        if (ceiling := ceiling_bleu(step, split, language, workspace, SAMPLED_LINES)) < LEAST_CEILING:
            warn(
                f"under Moses, even a perfect model would get only {ceiling:.1f} BLEU in `{language}`. "
                "`subwords: {method: lossless, moses: false}` loses nothing."
            )


def run(step: Encoded, workspace: Workspace) -> Json:
    summary: Json = {}
    for (split, language), parts in groupby(run_shard(step, workspace, slice(None)), lambda part: part[0]):
        stem = workspace.folder(step) / f"{split}.{language}"
        join_sentences(stem, [part for _, part in parts])
        sentences = Sentences(stem)
        counts = {"sentences": len(sentences), "subwords": int(sentences.lengths.sum())}
        if split != "train":
            counts["unknown"] = int((sentences.ids == UNKNOWN).sum())
        if split == "test" and (longest := sentences.lengths.max()) > MOST_SUBWORDS:
            raise UserError(
                f"test sentence {sentences.lengths.argmax() + 1} of `{step.name}` ({language}) has "
                f"{longest} subwords; a model takes at most {MOST_SUBWORDS}. Split or remove it."
            )
        summary.setdefault(split, {})[language] = counts
    check_sizes(step, summary, workspace)
    if step.tokens.moses and step.spoken(step.languages[-1]).script:
        warn_of_losses(step, "test" if "test" in summary else "train", workspace)
    return summary
