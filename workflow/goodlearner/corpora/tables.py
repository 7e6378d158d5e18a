"""Finds the header of a table, and takes each language's column from it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from goodlearner.corpora import grids
from goodlearner.corpora.columns import has_header
from goodlearner.corpora.grids import Grid
from goodlearner.corpora.lines import tidy
from goodlearner.corpora.names import places_of
from goodlearner.corpora.reading import label
from goodlearner.descriptions.sources import Columns, Table
from goodlearner.errors import UserError, warn

Row = tuple[str, ...]
HEADER_WITHIN = 20  # rows
OTHER_FORMATS = {"{": "JSON Lines", "<": "XML"}


def named_columns(source: Table, cells: list[str], languages: tuple[str, ...]) -> list[int] | None:
    """If `cells` are a header that has all the wanted names."""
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


def numbered_columns(source: Table, cells: list[str], wanted: int) -> list[int]:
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


def header_and_columns(
    source: Table, head: list[tuple[int, list[str]]], languages: tuple[str, ...]
) -> tuple[int, list[int]]:
    """The number of leading rows that are no text, and the picked columns."""
    for at, (number, cells) in enumerate(head if source.header is not False or source.columns else []):
        if picked := named_columns(source, cells, languages):
            if not all(is_title(above) for _, above in head[:at]):
                raise UserError(
                    f"{label(source.file)}: row {number} looks like a header, but there is text above it. "
                    f"Set `skip_rows: {number - 1}`, or `header: false`."
                )
            return at + 1, picked
    wanted = len(languages)
    full = next((at for at, (_, cells) in enumerate(head) if wanted == 1 or not is_title(cells)), 0)
    picked = numbered_columns(source, head[full][1], wanted)
    first = [tidy(head[full][1][column]) for column in picked]
    if all(cell.startswith('"') and cell.endswith('"') for cell in first):
        warn(f"{label(source.file)}: the first row is all in quotes. To drop them, set `quoted: true`.")
    if has_header(Columns(source.file, source.columns, source.header), first, languages):
        return full + 1, picked
    return next(at for at, (_, cells) in enumerate(head) if any(cells) or at == full), picked


def picked_rows(source: Table, grid: Grid, languages: tuple[str, ...]) -> Iterator[Row]:
    # A row of bare delimiters is an empty pair; a blank line only parts documents.
    name, rows = label(source.file), (row for row in grid if row[1] and row[0] > source.skip_rows)
    if not (head := list(islice(rows, HEADER_WITHIN))):
        return
    skipped, picked = header_and_columns(source, head, languages)
    has_names = skipped > 0 and any(head[skipped - 1][1])
    width = len(next((cells for _, cells in head[skipped - has_names :] if len(cells) > max(picked)), []))
    is_by_place = source.columns is None and not (
        has_names and named_columns(source, head[skipped - 1][1], languages)
    )
    origins: Counter[str] = Counter()
    for number, cells in chain(head[skipped:], rows):
        if source.format == "xlsx":  # which stores no empty cells at a row's end
            cells = cells + [""] * (width - len(cells))
        elif len(cells) != width:
            advice = " If it is a title, pass over it with `skip_rows:`." * (number == head[0][0])
            raise UserError(
                f"{name}, row {number}: {len(cells)} column(s), but the first has {width}.{advice}"
            )
        if is_by_place and any(cells[len(picked) :]):
            raise UserError(f"{name}, row {number}: text beyond column {len(picked)}. Pick with `columns:`.")
        if source.id_pattern:
            origins[re.split(r"-[a-z]?\d", cells[0], maxsplit=1)[0]] += 1
            if not re.search(source.id_pattern, cells[0]):
                continue
        yield tuple(tidy(cells[column]) for column in picked)
    if source.id_pattern:
        print(f"rows by the start of their id: {dict(origins.most_common(50))}")


def sheet_name(source: Table, languages: tuple[str, ...]) -> str:
    """The one that is named, or has the languages, or has anything at all."""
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


def table_rows(source: Table, languages: tuple[str, ...]) -> Iterator[Row]:
    if source.format == "xlsx":
        wanted = sheet_name(source, languages)
        for title, grid in grids.sheet_grids(source):
            yield from picked_rows(source, grid, languages) if title == wanted else ()
    else:
        grid = grids.csv_grid(source, len(languages)) if source.format == "csv" else grids.tsv_grid(source)
        yield from picked_rows(source, grid, languages)
