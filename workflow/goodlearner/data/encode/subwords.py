"""Segments words into subword ids under a learned vocabulary, and joins them again."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from goodlearner.core.files import read_lines
from goodlearner.data.encode import lossless
from goodlearner.symbols import SPECIAL_SYMBOLS, UNKNOWN

DICTIONARY = "dict.txt"  # in fairseq's format
BPE_CODES = "codes.txt"
SENTENCEPIECE_MODEL = "sentencepiece.model"
CONTINUED, WORD_START = "@@", lossless.WORD_START


def tag(language: str) -> str:
    return f"<2{language}>"


def read_symbols(folder: Path) -> list[str]:
    return [*SPECIAL_SYMBOLS, *(line.rpartition(" ")[0] for line in read_lines(folder / DICTIONARY))]


def sentencepiece(folder: Path) -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_file=str(folder / SENTENCEPIECE_MODEL))


def segmenter(folder: Path, method: str, known: set[str] | None = None) -> Callable[[str], list[str]]:
    """Return the function from a word to its subwords. BPE undoes the merges whose result is not `known`."""
    if method == "bpe":
        from subword_nmt.apply_bpe import BPE

        with (folder / BPE_CODES).open(encoding="utf-8") as codes:
            model = BPE(codes, vocab=known)
        return lambda word: model.segment_tokens([word])
    if method == "lossless":
        return lossless.segmenter(sentencepiece(folder))
    if method == "sentencepiece":
        return partial(sentencepiece(folder).encode, out_type=str)
    return lambda word: [word]


def word_encoder(folder: Path, method: str) -> Callable[[str], tuple[int, ...]]:
    ids = {symbol: index for index, symbol in enumerate(read_symbols(folder))}
    segment = segmenter(folder, method, known=set(ids))

    @lru_cache(maxsize=2**20)
    def encode(word: str) -> tuple[int, ...]:
        return tuple(ids.get(subword, UNKNOWN) for subword in segment(word))

    return encode


class Joiner:
    def __init__(self, folder: Path, method: str) -> None:
        symbols = read_symbols(folder)
        self.spellings = list(map(lossless.spelling, symbols)) if method == "lossless" else None
        if method == "sentencepiece":
            self.pieces = [symbol.replace(WORD_START, " ") for symbol in symbols]
        else:
            self.pieces = [
                symbol.removesuffix(CONTINUED) if symbol.endswith(CONTINUED) else symbol + " "
                for symbol in symbols
            ]

    def words(self, ids: list[int]) -> list[str]:
        if self.spellings:  # a weak model can end a character's bytes too early
            text = b"".join(self.spellings[index] for index in ids).decode(errors="ignore")
            return list(filter(None, text.split(" ")))
        return "".join(self.pieces[index] for index in ids).split()
