"""Lossless subwords: SentencePiece's BPE without normalisation, with bytes for any character that
it lacks.
"""

import re
from collections.abc import Callable
from typing import Any

from goodlearner.symbols import SPECIAL_SYMBOLS

WORD_START = "▁"
BYTE = re.compile(r"<0x([0-9A-F]{2})>")
TAG = re.compile(r"<2[A-Za-z][\w-]*>")
BYTES = 256
OPTIONS = {"model_type": "bpe", "byte_fallback": True, "remove_extra_whitespaces": False}


def segmenter(model: Any) -> Callable[[str], list[str]]:
    def segment(word: str) -> list[str]:
        if WORD_START in word:  # which SentencePiece would take for a space
            return [WORD_START, *(f"<0x{byte:02X}>" for byte in word.encode())]
        pieces: list[str] = model.id_to_piece(model.encode(word))
        return pieces

    return segment


def spelling(symbol: str) -> bytes:
    """Return the bytes of text that a symbol stands for.

    Pieces never mix letters with other characters, so none can be mistaken for a byte, a tag or a marker.
    """
    if byte := BYTE.fullmatch(symbol):
        return bytes.fromhex(byte[1])
    return (
        b""
        if symbol in SPECIAL_SYMBOLS or TAG.fullmatch(symbol)
        else symbol.replace(WORD_START, " ").encode()
    )


def is_punctuation(symbol: str) -> bool:
    return (
        bool(letters := symbol.strip(WORD_START)) and letters.isascii() and not any(map(str.isalnum, letters))
    )
