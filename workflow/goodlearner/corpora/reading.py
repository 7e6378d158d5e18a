"""Lines of a file, as users really save it."""

import io
import re
import tarfile
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

from xopen import xopen

from goodlearner.corpora.download import fetch
from goodlearner.descriptions.sources import File
from goodlearner.errors import DAMAGED_ARCHIVE, UserError

MAX_LINE_CHARACTERS = 1_000_000
UNDECODED = re.compile("[\udc80-\udcff]")
# Controls and line separators. No-break spaces and zero-width joiners are spelling, and stay.
BLANKS = re.compile("[\x00-\x20\x7f-\x9f\u2028\u2029]+")


def label(file: File) -> str:
    return (file.path or file.name) + (f" ({file.member})" if file.member else "")


def tidy(sentence: str) -> str:
    return BLANKS.sub(" ", unicodedata.normalize("NFC", sentence)).strip()


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    path = fetch(file)
    try:
        with ExitStack() as stack:
            if not file.member:
                yield stack.enter_context(xopen(path, "rb", threads=0))
                return
            try:
                if zipfile.is_zipfile(path):
                    member = stack.enter_context(zipfile.ZipFile(path)).open(file.member)
                else:
                    member = stack.enter_context(tarfile.open(path)).extractfile(file.member) or io.BytesIO()
            except KeyError:
                raise UserError(f"the archive {path} does not hold {file.member}") from None
            yield member
    except DAMAGED_ARCHIVE as error:
        raise UserError(f"{label(file)} is cut off or damaged: {error}") from error


def raw_lines(file: File) -> Iterator[str]:
    """Lines end at LF alone."""
    advice = f"is not {file.encoding}. Name its encoding with the corpus's `encoding:` setting."
    with opened(file) as binary:
        text = io.TextIOWrapper(binary, file.encoding, errors="surrogateescape", newline="\n")
        try:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise UserError(
                        f"{label(file)}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters. "
                        "Each line must be one sentence, and end with LF or CRLF."
                    )
                if UNDECODED.search(line) or (number == 1 and "\0" in line):
                    raise UserError(f"{label(file)}, line {number}: the text {advice}")
                if number == 1 and line.count("\r") > 1 and not line.endswith("\n"):
                    raise UserError(f"{label(file)}: its lines end with CR alone. Save it with LF or CRLF.")
                yield line.removeprefix("\ufeff").rstrip("\r\n")
        except UnicodeError as error:
            raise UserError(f"{label(file)} {advice}") from error


def plain_lines(file: File) -> Iterator[str]:
    return map(tidy, raw_lines(file))
