"""Reads a tab-separated file. A quote mark is text."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from goodlearner.corpora.reading import label, raw_lines, tidy
from goodlearner.descriptions.sources import Columns
from goodlearner.errors import UserError, warn

HEADER_WORDS = {"source", "target", "src", "tgt", "trg", "text", "sentence", "translation", "reference"}
HEADER_WORDS |= {"original", "english", "input", "output"}


def picked_columns(source: Columns, first_row: list[str], wanted: int) -> list[int]:
    name = label(source.file)
    if source.columns is None:
        if len(first_row) == wanted:
            return list(range(wanted))
        advice = "Pick yours with `columns:`." if len(first_row) > wanted else "Columns are parted by tabs."
        raise UserError(f"{name}: the first row has {len(first_row)} column(s), not {wanted}. {advice}")
    names = [tidy(cell) for cell in first_row]
    for column in source.columns:
        if column not in (names if isinstance(column, str) else range(1, len(names) + 1)):
            raise UserError(f"{name} has no column {column!r}: `columns:` counts from 1, in {names!s:.200}")
    return [names.index(column) if isinstance(column, str) else column - 1 for column in source.columns]


def has_header(source: Columns, cells: list[str], languages: tuple[str, ...]) -> bool:
    if any(isinstance(column, str) for column in source.columns or ()):
        return True
    if source.header is not None:
        return source.header
    if all(len(cell.split()) <= 3 and not cell.endswith((".", "?", "!")) for cell in cells):
        advice = "Say `header: true` or `header: false`, or pick `columns:` by name."
        words = set(re.findall(r"[^\W\d_]+", " ".join(cells).lower()))
        if words & {*HEADER_WORDS, *languages}:
            raise UserError(f"{label(source.file)}: the first row, {cells}, looks like a header. {advice}")
        warn(f"{label(source.file)}: the first row, {cells}, is taken as text, not as a header. {advice}")
    return False


def column_rows(source: Columns, languages: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    rows = (
        (number, line.split("\t")) for number, line in enumerate(raw_lines(source.file), 1) if line.strip()
    )
    if (first := next(rows, None)) is None:
        return
    width = len(first[1])
    picked = picked_columns(source, first[1], len(languages))
    if not has_header(source, [tidy(first[1][column]) for column in picked], languages):
        rows = (row for row in chain([first], rows))
    origins: Counter[str] = Counter()
    for number, cells in rows:
        if len(cells) != width:
            raise UserError(
                f"{label(source.file)}, row {number}: {len(cells)} column(s), but the first row has {width}"
            )
        if source.id_pattern:
            origins[re.split(r"-[a-z]?\d", cells[0], maxsplit=1)[0]] += 1
            if not re.search(source.id_pattern, cells[0]):
                continue
        yield tuple(tidy(cells[column]) for column in picked)
    if source.id_pattern:
        print(f"rows by the start of their id: {dict(origins.most_common(50))}")
