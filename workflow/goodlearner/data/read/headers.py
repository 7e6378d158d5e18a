"""Finds the header of a table, and takes each language's column from it."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from goodlearner.core.descriptions.sources import Columns, TableSource
from goodlearner.core.errors import UserError, warn
from goodlearner.core.lines import tidy
from goodlearner.data.read import grids
from goodlearner.data.read.columns import has_header, with_ids_like
from goodlearner.data.read.grids import Grid
from goodlearner.data.read.language_names import places_of
from goodlearner.data.read.opening import label

Row = tuple[str, ...]
Head = list[tuple[int, list[str]]]  # a table's first rows, with their numbers
HEADER_WITHIN = 20  # rows
OTHER_FORMATS = {"{": "JSON Lines", "<": "XML"}


def named_columns(source: TableSource, cells: list[str], languages: tuple[str, ...]) -> list[int] | None:
    """Return the index of each language's column, or None unless `cells` are a header with all the wanted
    names.
    """
    names = [tidy(cell) for cell in cells]
    if source.columns is None:
        found = [places_of(language, names) for language in languages]
    elif any(isinstance(column, str) for column in source.columns):
        folded = [name.casefold() for name in names]
        found = [
            [column - 1]
            if isinstance(column, int)
            else [at for at, name in enumerate(folded) if name == column.casefold()]
            for column in source.columns
        ]
    else:
        return None
    if not all(found):
        return None
    if any(len(places) > 1 for places in found) or len({places[0] for places in found}) < len(found):
        raise UserError(
            f"{label(source.file)}: more than one column of {names} fits. Pick by number with `columns:`."
        )
    return [places[0] for places in found]


def numbered_columns(source: TableSource, cells: list[str], wanted: int) -> list[int]:
    name = label(source.file)
    for column in source.columns or ():
        if isinstance(column, str) or not 1 <= column <= len(cells):
            raise UserError(
                f"{name}: `columns:` asks for {column!r}, but the first row's cells are {cells!s:.200}"
            )
    if source.columns:
        return [int(column) - 1 for column in source.columns]
    if len(cells) >= wanted and not any(cells[wanted:]):
        return list(range(wanted))
    advice = "Pick yours with `columns:`."
    if len(cells) < wanted:
        looks = OTHER_FORMATS.get(
            cells[0].lstrip()[:1], "CSV" if re.search("[,;]", cells[0]) else "another format"
        )
        advice = f"Separate columns by tabs, or if this is {looks}, name it with `format:`."
    raise UserError(f"{name}: the first row has {len(cells)} column(s), not {wanted}. {advice}")


def is_title(cells: list[str]) -> bool:
    return sum(bool(cell.strip()) for cell in cells) < 2


class Layout(NamedTuple):
    start: int  # the first row of text, among those of the head
    columns: list[int]  # of the languages
    width: int
    is_by_place: bool  # so that text in any further column would be lost unnoticed


def named_layout(source: TableSource, head: Head, languages: tuple[str, ...]) -> Layout | None:
    """Find the layout under a header that names the columns, if there is one.

    Only titles may stand above it.
    """
    if source.header is False and not source.columns:
        return None
    for at, (number, cells) in enumerate(head):
        if columns := named_columns(source, cells, languages):
            if not all(is_title(above) for _, above in head[:at]):
                raise UserError(
                    f"{label(source.file)}: row {number} looks like a header, but there is text above it. "
                    f"Set `skip_rows: {number - 1}`, or `header: false`."
                )
            return Layout(at + 1, columns, width_of(head[at:], columns), is_by_place=False)
    return None


def numbered_layout(source: TableSource, head: Head, languages: tuple[str, ...]) -> Layout:
    """Find the layout by column numbers.

    The first row that is no title is a header of unknown names, or text.
    """
    rows = [cells for _, cells in head]
    first = next((at for at, cells in enumerate(rows) if len(languages) == 1 or not is_title(cells)), 0)
    columns = numbered_columns(source, rows[first], len(languages))
    cells = [tidy(rows[first][column]) for column in columns]
    if all(cell.startswith('"') and cell.endswith('"') for cell in cells):
        warn(f"{label(source.file)}: the first row is all in quotes. To drop them, set `quoted: true`.")
    if has_header(Columns(source.file, source.columns, source.header), cells, languages):
        return Layout(first + 1, columns, width_of(head[first:], columns), source.columns is None)
    start = next((at for at in range(first) if any(rows[at])), first)  # without a header, a title is text
    return Layout(start, columns, width_of(head[start:], columns), source.columns is None)


def width_of(head: Head, columns: list[int]) -> int:
    return next((len(cells) for _, cells in head if len(cells) > max(columns)), 0)


def checked_rows(
    source: TableSource, rows: Iterable[tuple[int, list[str]]], layout: Layout, top: int
) -> Iterator[list[str]]:
    name = label(source.file)
    for number, cells in rows:
        if source.format == "xlsx":  # which stores no empty cells at a row's end
            cells = cells + [""] * (layout.width - len(cells))
        elif len(cells) != layout.width:
            advice = " If it is a title, pass over it with `skip_rows:`." if number == top else ""
            raise UserError(
                f"{name}, row {number}: {len(cells)} column(s), but the first has {layout.width}.{advice}"
            )
        if layout.is_by_place and any(cells[len(layout.columns) :]):
            raise UserError(
                f"{name}, row {number}: text beyond column {len(layout.columns)}. Pick with `columns:`."
            )
        yield cells


def picked_rows(source: TableSource, grid: Grid, languages: tuple[str, ...]) -> Iterator[Row]:
    # A row of bare delimiters is an empty pair; a blank line only parts documents.
    rows = ((number, cells) for number, cells in grid if cells and number > source.skip_rows)
    if not (head := list(islice(rows, HEADER_WITHIN))):
        return
    layout = named_layout(source, head, languages) or numbered_layout(source, head, languages)
    text = checked_rows(source, chain(head[layout.start :], rows), layout, top=head[0][0])
    for cells in with_ids_like(source.id_pattern, text):
        yield tuple(tidy(cells[column]) for column in layout.columns)


def sheet_name(source: TableSource, languages: tuple[str, ...]) -> str:
    """Choose the sheet to read: the one that is named, or has the languages, or is alone in having
    any text.
    """
    heads = {
        title: [cells for _, cells in islice(grid, HEADER_WITHIN) if any(cells)]
        for title, grid in grids.sheet_grids(source)
    }
    titles = [title for title, head in heads.items() if (title == source.sheet if source.sheet else head)]
    if len(titles) > 1:
        titles = [
            title
            for title in titles
            if any(named_columns(source, cells, languages) for cells in heads[title])
        ]
    if len(titles) != 1:
        raise UserError(
            f"{label(source.file)} has the sheets {list(heads)}. Pick one that has text with `sheet:`."
        )
    return titles[0]


def table_rows(source: TableSource, languages: tuple[str, ...]) -> Iterator[Row]:
    if source.format == "xlsx":
        wanted = sheet_name(source, languages)
        for title, grid in grids.sheet_grids(source):
            if title == wanted:
                yield from picked_rows(source, grid, languages)
    else:
        grid = grids.csv_grid(source, len(languages)) if source.format == "csv" else grids.tsv_grid(source)
        yield from picked_rows(source, grid, languages)
