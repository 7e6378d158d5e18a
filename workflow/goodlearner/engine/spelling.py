"""Splits, spells and encodes the words of one vocabulary, for batch transforms and logits processors."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from goodlearner.data.encode.subwords import CONTINUED, WORD_START, read_symbols, word_encoder

CLAUSE_ENDS = set(".!?,;:。！？，；：")


class Words:
    """Finds the word boundaries in a list of subword ids."""

    def __init__(self, symbols: Sequence[str], method: str) -> None:
        self.symbols, self.is_marked_at_start = symbols, method in ("lossless", "sentencepiece")

    def starts(self, ids: Sequence[int]) -> list[int]:
        if self.is_marked_at_start:
            return [at for at, each in enumerate(ids) if not at or self.symbols[each].startswith(WORD_START)]
        return [at for at in range(len(ids)) if not at or not self.symbols[ids[at - 1]].endswith(CONTINUED)]

    def split(self, ids: list[int]) -> list[list[int]]:
        return [ids[start:end] for start, end in pairwise([*self.starts(ids), len(ids)])]

    def pieces(self, ids: list[int], count: int, clause_bonus: int = 0) -> list[list[int]]:
        """Split `ids` between words into up to `count` pieces of about equal length.

        A cut moves by up to `clause_bonus` tokens to reach the end of a clause.
        """
        starts = np.array(self.starts(ids)[1:], dtype=int)
        bonus = clause_bonus * np.array([self.symbols[ids[at - 1]][-1] in CLAUSE_ENDS for at in starts])
        wanted = (part * len(ids) / count for part in range(1, count) if len(starts))
        cuts = sorted({int(starts[np.argmin(abs(starts - place) - bonus)]) for place in wanted})
        return [ids[start:end] for start, end in pairwise([0, *cuts, len(ids)])]


class Speller(Words):
    def __init__(self, folder: Path, method: str) -> None:
        super().__init__(read_symbols(folder), method)
        self.folder, self.method = folder, method

    @cached_property
    def encode(self) -> Callable[[str], Sequence[int]]:
        """The function that turns a word into its ids."""
        return word_encoder(self.folder, self.method)

    @cached_property
    def letters(self) -> list[str]:
        """Each id's text, without the marks of subwords."""
        return [symbol.removesuffix(CONTINUED).removeprefix(WORD_START) for symbol in self.symbols]

    @cached_property
    def suffixes(self) -> list[bool]:
        """For each id, whether it adds letters to any word before it."""
        return [self.is_marked_at_start and symbol.isalpha() for symbol in self.symbols]

    @cached_property
    def syllables(self) -> list[str]:
        """The short subwords of plain letters."""
        return sorted(
            {each.lower() for each in self.letters if each.isascii() and each.isalpha() and len(each) <= 3}
        )

    @cached_property
    def halves(self) -> list[list[tuple[int, int]]]:
        """For each id, the pairs of ids that spell the same."""
        ids = {symbol: at for at, symbol in enumerate(self.symbols)}
        mark = CONTINUED if self.method == "bpe" else ""
        return [
            [
                (ids[symbol[:at] + mark], ids[symbol[at:]])
                for at in range(1, len(symbol))
                if symbol[:at] + mark in ids
                and symbol[at:] in ids
                and letters.isalpha()
                and self.method != "words"
            ]
            for symbol, letters in zip(self.symbols, self.letters, strict=True)
        ]
