"""Reads the rows of cells in a TSV, CSV or xlsx file."""

import csv
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from goodlearner.core.descriptions.sources import TableSource
from goodlearner.core.errors import UserError
from goodlearner.core.lines import MAX_LINE_CHARACTERS
from goodlearner.data.read.opening import label, raw_lines, seekable

Grid = Iterator[tuple[int, list[str]]]  # each row with its number
SAMPLED_ROWS = 50
DELIMITERS = (",", ";", "\t")
QUOTED_CELL = re.compile(r'"[^"]*(?:""[^"]*)*"')
MOST_LINES_IN_A_CELL = 20
# openpyxl holds a workbook's strings in memory.
LARGEST_STRINGS, LARGEST_PART = 256 * 2**20, 1024 * 2**20
csv.field_size_limit(MAX_LINE_CHARACTERS)


def parsed(lines: Iterable[str], delimiter: str, name: str) -> Grid:
    reader, number = (
        csv.reader((line.replace("\r", " ") + "\n" for line in lines), delimiter=delimiter, strict=True),
        0,
    )
    try:
        for cells in reader:
            yield number + 1, cells if len(cells) > 1 or "".join(cells).strip() else []
            number = reader.line_num
    except csv.Error as error:
        raise UserError(
            f"{name}, row {number + 1}: its quote marks are not those of a CSV file ({error}). "
            "If they are all part of the text, set `quoted: false`."
        ) from None


def is_quoted(source: TableSource) -> bool:
    """Tell whether a TSV uses CSV's quoting: all its quote marks fit that, and they prove it.

    They do if one is doubled, if they enclose a line break or every cell, or just the cells with a comma.
    """
    is_proved, are_all_quoted, lines = False, True, raw_lines(source.file)
    explaining = {",", ";"}  # the marks that stand in every quoted cell so far, and in no other
    has_quotes = False
    for line in lines:
        if '"' not in line:
            are_all_quoted &= not line.strip()
            explaining = {mark for mark in explaining if mark not in line}
            continue
        for _ in range(MOST_LINES_IN_A_CELL):
            line += "\n" + next(lines, "") if line.count('"') % 2 else ""
        for cell in line.split("\t"):
            if '"' in cell and not QUOTED_CELL.fullmatch(cell):
                return False
            is_proved |= '""' in cell[1:-1] or ("\n" in cell and '"' in cell)
            are_all_quoted &= '"' in cell
            explaining = {mark for mark in explaining if (mark in cell) == ('"' in cell)}
        has_quotes = True
    return is_proved or are_all_quoted or (has_quotes and bool(explaining))


def split_at(source: TableSource, delimiter: str, lines: Iterable[str], quoted: bool) -> Grid:
    if quoted:
        return parsed(lines, delimiter, label(source.file))
    return (
        (number, line.split(delimiter) if line.strip(" ") else []) for number, line in enumerate(lines, 1)
    )


def delimiter_of(source: TableSource, sample: list[str], wanted: int) -> str:
    """Return the delimiter that gives most rows the same number of cells, and at least `wanted` of them."""
    fits = {}
    for delimiter in DELIMITERS:
        widths = []
        with suppress(UserError):
            for _, cells in split_at(source, delimiter, sample, source.quoted is not False):
                if len(cells) >= max(2, wanted):
                    widths.append(len(cells))
        fits[delimiter] = max(map(widths.count, widths), default=0)
    best = [delimiter for delimiter, fit in fits.items() if fit == max(fits.values())]
    if len(best) > 1 and fits[best[0]]:
        raise UserError(
            f"{label(source.file)}: its delimiter could be {best[0]!r} or {best[1]!r}. Set `delimiter:`."
        )
    return best[0]


def csv_grid(source: TableSource, wanted: int) -> Grid:
    lines = raw_lines(source.file)
    sample, delimiter = list(islice(lines, SAMPLED_ROWS)), source.delimiter
    if sample and (declared := re.fullmatch(r"sep=(.)", sample[0])):  # for Excel
        sample[0], delimiter = "", delimiter or declared[1]
    delimiter = delimiter or delimiter_of(source, sample, wanted)
    quoted = source.quoted
    if quoted is None:
        quoted = delimiter != "\t" or is_quoted(source)
    return split_at(source, delimiter, chain(sample, lines), quoted)


def tsv_grid(source: TableSource) -> Grid:
    quoted = is_quoted(source) if source.quoted is None else source.quoted
    return split_at(source, source.delimiter or "\t", raw_lines(source.file), quoted)


def cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def sheet_grids(source: TableSource) -> Iterator[tuple[str, Grid]]:
    """Yield each visible sheet of a workbook: its name, and its rows."""
    from openpyxl import load_workbook  # slow to import
    from openpyxl.utils.escape import unescape

    def rows(sheet: Any) -> Grid:
        sheet.reset_dimensions()  # which some programs write wrongly
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            yield number, [unescape(cell_text(value)) for value in row]

    with seekable(source.file) as file:
        try:
            for part in zipfile.ZipFile(file).infolist():
                if part.file_size > (
                    limit := LARGEST_STRINGS if "sharedStrings" in part.filename else LARGEST_PART
                ):
                    raise UserError(
                        f"{label(source.file)} unpacks to over {limit // 2**20} MB. Save it as CSV."
                    )
            book = load_workbook(file, read_only=True, data_only=True)
        except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
            raise UserError(f"{label(source.file)} is not a whole xlsx workbook: {error}") from None
        yield from ((sheet.title, rows(sheet)) for sheet in book.worksheets if sheet.sheet_state == "visible")
