"""Decodes and normalises the lines of users' text files."""

import io
import re
import unicodedata
from collections.abc import Iterator
from typing import IO

from goodlearner.core.errors import UserError

MAX_LINE_CHARACTERS = 1_000_000
UNDECODED = re.compile("[\udc80-\udcff]")
# Controls and line separators. No-break spaces and zero-width joiners are spelling, and stay.
BLANKS = re.compile("[\x00-\x20\x7f-\x9f\u2028\u2029]+")


def tidy(sentence: str) -> str:
    if sentence.isprintable() and "  " not in sentence:  # most are, and the pattern is slow
        return unicodedata.normalize("NFC", sentence).strip()
    return BLANKS.sub(" ", unicodedata.normalize("NFC", sentence)).strip()


def decoded_lines(binary: IO[bytes], name: str, encoding: str, advice: str) -> Iterator[str]:
    """Yield the lines of a stream, split at LF alone.

    `advice` ends the error for text in another encoding.
    """
    text = io.TextIOWrapper(binary, encoding, errors="surrogateescape", newline="\n")
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise UserError(
                    f"{name}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters. "
                    "Each line must be one sentence, and end with LF or CRLF."
                )
            if UNDECODED.search(line) or (number == 1 and "\0" in line):
                raise UserError(f"{name}, line {number}: the text is not {encoding}. {advice}")
            if number == 1 and line.count("\r") > 1 and not line.endswith("\n"):
                raise UserError(f"{name}: its lines end with CR alone. Save it with LF or CRLF.")
            yield line.removeprefix("\ufeff").rstrip("\r\n")
    except UnicodeError as error:
        raise UserError(f"{name} is not {encoding}. {advice}") from error
