"""Reads a tab-separated file under `text_edition: 1`. A quote mark is text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, starmap

from goodlearner.core.descriptions.sources import Columns
from goodlearner.core.errors import UserError, warn
from goodlearner.core.lines import tidy
from goodlearner.data.read.opening import label, raw_lines

HEADER_WORDS = {"source", "target", "src", "tgt", "trg", "text", "sentence", "translation", "reference"}
HEADER_WORDS |= {"original", "english", "input", "output"}


def header_names(first_row: list[str]) -> list[str]:
    return [tidy(cell).casefold() for cell in first_row]


def picked_columns(source: Columns, first_row: list[str], wanted: int) -> list[int]:
    name, names = label(source.file), header_names(first_row)
    if source.columns is None:
        if len(names) >= wanted and not any(names[wanted:]):
            return list(range(wanted))
        advice = "Pick yours with `columns:`." if len(names) > wanted else "Separate columns by tabs."
        raise UserError(f"{name}: the first row has {len(names)} column(s), not {wanted}. {advice}")
    picked = []
    for column in source.columns:
        if isinstance(column, str) and names.count(column.casefold()) == 1:
            picked.append(names.index(column.casefold()))
        elif isinstance(column, int) and 1 <= column <= len(names):
            picked.append(column - 1)
        else:
            raise UserError(
                f"{name}: `columns:` asks for {column!r}, but the first row's cells are {first_row!s:.200}"
            )
    return picked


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


def with_ids_like(pattern: str | None, rows: Iterator[list[str]]) -> Iterator[list[str]]:
    """Yield the rows whose first cell matches `pattern`.

    The log counts all ids, for a pattern that matches none.
    """
    if not pattern:
        yield from rows
        return
    origins: Counter[str] = Counter()
    for cells in rows:
        origins[re.split(r"-[a-z]?\d", cells[0], maxsplit=1)[0]] += 1
        if re.search(pattern, cells[0]):
            yield cells
    print(f"rows by the start of their id: {dict(origins.most_common(50))}")


def column_rows(source: Columns, languages: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    name, numbered = label(source.file), enumerate(raw_lines(source.file), 1)
    # A row of bare tabs is an empty pair; a blank line only parts documents.
    rows: Iterator[tuple[int, list[str]]] = ((n, line.split("\t")) for n, line in numbered if line.strip(" "))
    if (first := next(rows, None)) is None:
        return
    first_row = first[1]
    names_languages = set(header_names(list(languages))) <= set(header_names(first_row))
    if source.columns is None and source.header is not False and names_languages:
        source = replace(source, columns=languages)
    picked = picked_columns(source, first_row, len(languages))
    if all(cell.startswith('"') and cell.endswith('"') for cell in first_row):
        warn(f"{name}: the first row's cells are all in quotes. Quotes are read as text, so save it without.")
    if not has_header(source, [tidy(first_row[column]) for column in picked], languages):
        rows = chain([first], rows)

    def checked(number: int, cells: list[str]) -> list[str]:
        if len(cells) != len(first_row):
            raise UserError(
                f"{name}, row {number}: {len(cells)} column(s), but the first has {len(first_row)}"
            )
        if source.columns is None and any(cells[len(picked) :]):
            raise UserError(f"{name}, row {number}: text beyond column {len(picked)}. Pick with `columns:`.")
        return cells

    for cells in with_ids_like(source.id_pattern, starmap(checked, rows)):
        yield tuple(tidy(cells[column]) for column in picked)
