"""Learns subwords and their dictionary from word counts."""

import io
from collections import Counter
from contextlib import redirect_stderr
from pathlib import Path

from goodlearner.corpora import subwords
from goodlearner.corpora.tokenize import WORD_COUNTS
from goodlearner.descriptions.corpora import Vocabulary
from goodlearner.errors import UserError
from goodlearner.files import Json, read_json, write_lines
from goodlearner.symbols import SPECIAL_SYMBOLS
from goodlearner.workspace import Workspace


def learn_bpe(words: Counter[str], merges: int, folder: Path) -> None:
    from subword_nmt import learn_bpe

    codes = io.StringIO()
    if any(len(word) > 1 for word in words):
        with redirect_stderr(io.StringIO()):  # its progress bar
            learn_bpe.learn_bpe((f"{word} {n}" for word, n in words.items()), codes, merges, is_dict=True)
    if codes.getvalue().count("\n") < 2:
        raise UserError("BPE found nothing to merge. Use more text, or `subwords: {method: words}`.")
    (folder / subwords.BPE_CODES).write_text(codes.getvalue(), encoding="utf-8")


def learn_sentencepiece(words: Counter[str], pieces: int, folder: Path) -> None:
    from sentencepiece import SentencePieceTrainer

    counts = folder / "counts.tsv"
    write_lines(counts, (f"{word}\t{count}" for word, count in words.items()))
    try:
        with (folder / subwords.SENTENCEPIECE_MODEL).open("wb") as model:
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
            )
    except RuntimeError as error:
        raise UserError(f"SentencePiece failed; try a larger `subwords: {{size: ...}}`. {error}") from error
    counts.unlink()


def run(step: Vocabulary, workspace: Workspace) -> Json:
    folder, method = workspace.folder(step), step.subwords.method
    words: Counter[str] = Counter()
    for text in step.texts:
        words.update(read_json(workspace.folder(text) / WORD_COUNTS))
    if method != "words":
        (learn_bpe if method == "bpe" else learn_sentencepiece)(words, step.subwords.size, folder)

    segment = subwords.segmenter(folder, method)
    symbols = Counter(dict.fromkeys(map(subwords.tag, step.tags), 0))
    for word, count in words.items():
        for subword in segment(word):
            symbols[subword] += count
    if method == "bpe":  # so that any name in a known alphabet can be spelled
        for letter in {letter for word in words for letter in word if letter.lower() != letter.upper()}:
            symbols.update({letter: 0, letter + subwords.CONTINUED: 0})
    if method == "sentencepiece":
        model = subwords.sentencepiece(folder)
        symbols.update(dict.fromkeys(set(map(model.id_to_piece, range(len(model)))) - {*SPECIAL_SYMBOLS}, 0))
    ordered = sorted(symbols.items(), key=lambda entry: (-entry[1], entry[0]))
    write_lines(folder / subwords.DICTIONARY, (f"{symbol} {count}" for symbol, count in ordered))
    return {"symbols": len(SPECIAL_SYMBOLS) + len(symbols)}
