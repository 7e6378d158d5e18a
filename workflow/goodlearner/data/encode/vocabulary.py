"""Learns subwords and their dictionary from word counts."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from goodlearner.core.descriptions.corpora import Vocabulary
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json, atomically, read_json, write_lines
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode import lossless, subwords
from goodlearner.data.encode.bpe import learn_merges
from goodlearner.data.encode.tokenize import WORD_COUNTS
from goodlearner.symbols import SPECIAL_SYMBOLS

SENTENCEPIECE_MARKERS, LONGEST_LEARNED = 3, 1000


def learn_bpe(words: Counter[str], merges: int, folder: Path) -> None:
    codes = [" ".join(pair) for pair in learn_merges(words, merges)]
    if not codes:
        raise UserError("BPE found nothing to merge. Use more text, or `subwords: {method: words}`.")
    write_lines(folder / subwords.BPE_CODES, ["#version: 0.2", *codes])


def learn_sentencepiece(words: Counter[str], pieces: int, folder: Path, **options: Any) -> None:
    from sentencepiece import SentencePieceTrainer

    counts = folder / "counts.tsv"
    write_lines(counts, (f"{word}\t{count}" for word, count in words.items()))
    try:
        with atomically(folder / subwords.SENTENCEPIECE_MODEL) as partial, partial.open("wb") as model:
            SentencePieceTrainer.train(
                input=[str(counts)],
                input_format="tsv",
                model_writer=model,
                vocab_size=pieces,
                hard_vocab_limit=False,
                character_coverage=1.0,
                normalization_rule_name="identity",
                num_threads=1,  # the result depends on it
                minloglevel=2,
                **options,
            )
    except RuntimeError as error:
        raise UserError(f"SentencePiece failed; try a larger `subwords: {{size: ...}}`. {error}") from error
    counts.unlink()


def learn_lossless(words: Counter[str], merges: int, folder: Path) -> None:
    parts: Counter[str] = Counter()
    for word, count in words.items():  # the trainer passes over longer ones
        for start in range(0, len(word), LONGEST_LEARNED):
            parts[word[start : start + LONGEST_LEARNED]] += count
    alphabet = len({letter for word in words for letter in word} | {lossless.WORD_START})
    learn_sentencepiece(
        parts, SENTENCEPIECE_MARKERS + lossless.BYTES + alphabet + merges, folder, **lossless.OPTIONS
    )


LEARNERS: dict[str, Callable[..., None]] = {
    "bpe": learn_bpe,
    "sentencepiece": learn_sentencepiece,
    "lossless": learn_lossless,
}


def run(step: Vocabulary, workspace: Workspace) -> Json:
    folder, method = workspace.folder(step), step.subwords.method
    words: Counter[str] = Counter()
    for text in step.texts:
        words.update(read_json(workspace.folder(text) / WORD_COUNTS))
    if method in LEARNERS:
        LEARNERS[method](words, step.subwords.size, folder)

    segment = subwords.segmenter(folder, method)
    symbols = Counter(dict.fromkeys(map(subwords.tag, step.tags), 0))
    for word, count in words.items():
        for subword in segment(word):
            symbols[subword] += count
    if method == "bpe":  # so that a known character can stand anywhere in a word
        corpus = step.texts[0].corpus
        needs_case = corpus.spoken(corpus.languages[0]).script is None  # under `text_edition: 1`
        letters = {letter for word in words for letter in word}
        for letter in (letter for letter in letters if not needs_case or letter.lower() != letter.upper()):
            symbols.update({letter: 0, letter + subwords.CONTINUED: 0})
    if method in ("sentencepiece", "lossless"):
        model = subwords.sentencepiece(folder)
        symbols.update(dict.fromkeys(set(map(model.id_to_piece, range(len(model)))) - {*SPECIAL_SYMBOLS}, 0))
    ordered = sorted(symbols.items(), key=lambda entry: (-entry[1], entry[0]))
    write_lines(folder / subwords.DICTIONARY, (f"{symbol} {count}" for symbol, count in ordered))
    return {"symbols": len(SPECIAL_SYMBOLS) + len(symbols)}
