"""What a batch transform can do with the words of one vocabulary."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from goodlearner.data.encode.subwords import CONTINUED, WORD_START, read_symbols, word_encoder
from goodlearner.engine.lengths import Words


class Speller(Words):
    def __init__(self, folder: Path, method: str) -> None:
        super().__init__(read_symbols(folder), method)
        self.folder, self.method = folder, method

    @cached_property
    def encode(self) -> Callable[[str], Sequence[int]]:
        """From a word to its ids."""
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
        ids, mark = {symbol: at for at, symbol in enumerate(self.symbols)}, CONTINUED * (self.method == "bpe")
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
