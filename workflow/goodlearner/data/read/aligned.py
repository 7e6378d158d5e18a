"""Reads parallel text from one file for each language, line by line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from goodlearner.core.descriptions.sources import Aligned, File
from goodlearner.core.errors import UserError
from goodlearner.core.lines import tidy
from goodlearner.data.read.opening import label, plain_lines

SEGMENT = re.compile(r"<seg\b.*?>(.*)</seg>")
IWSLT_TAGS = "url|keywords|speaker|talkid|title|description|doc|reviewer|translator|transcript"
IWSLT_TAG = re.compile(rf"</?({IWSLT_TAGS})\b")


def sentences(file: File, layout: str) -> Iterator[str]:
    if layout == "wikipedia":
        from goodlearner.data.read.wikipedia import article_sentences  # its libraries are slow to import

        return article_sentences(file)
    lines = plain_lines(file)
    if layout == "segments":  # entities stay as they are, as in sacrebleu
        return (tidy(match[1]) for match in map(SEGMENT.match, lines) if match)
    if layout == "tagged":
        return (line for line in lines if not IWSLT_TAG.match(line))
    return lines


def aligned_rows(source: Aligned) -> Iterator[tuple[str, ...]]:
    return in_step([sentences(file, source.layout) for file in source.files], source.files)


def in_step(sides: Sequence[Iterable[str]], files: Sequence[File]) -> Iterator[tuple[str, ...]]:
    rows = zip_longest(*sides)
    for number, row in enumerate(rows):
        if None not in row:
            yield row
            continue
        # One file has ended. That is fine if the other has only blank lines left.
        left, has_text = 1, any(row)
        for later in rows:
            left, has_text = left + 1, has_text or any(later)
        if has_text:
            counts = (
                f"{label(file)} has {number if side is None else number + left}"
                for file, side in zip(files, row, strict=True)
            )
            raise UserError(f"the files differ in their number of lines: {', '.join(counts)}")
