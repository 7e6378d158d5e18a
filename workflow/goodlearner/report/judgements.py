"""The sheet on which people judge translations, and the reading of it once they have."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from goodlearner.core.descriptions.sources import File
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json, atomically, short_hash

COLUMNS = {"id": 13, "source": 60, "translation": 60, "judgement": 12}  # with their widths
MARKS = {"very_good": ("very good", "**"), "good": ("good", "*"), "bad": ("bad", "×", "x")}


def write_sheet(folder: Path, name: str, rows: list[Json]) -> Path:
    """Write a sheet for judges.

    It is named by its content and never overwritten, as someone may be filling it in.
    """
    from openpyxl import Workbook  # slow to import
    from openpyxl.styles import Alignment
    from openpyxl.worksheet.datavalidation import DataValidation

    lines = [[row["id"], row["source"], row["value"]] for row in rows]
    path = folder / f"{name}-{short_hash(lines)}.xlsx"
    if path.exists():
        return path
    book = Workbook()
    sheet = book.worksheets[0]
    for line in [list(COLUMNS), *lines]:
        sheet.append(line)
    for cell in (cell for line in sheet.iter_rows(max_col=3) for cell in line):
        cell.data_type = "s"  # even if it starts like a formula
        cell.number_format, cell.alignment = "@", Alignment(wrap_text=True, vertical="top")
    for letter, width in zip("ABCD", COLUMNS.values(), strict=True):
        sheet.column_dimensions[letter].width = width
    choices = DataValidation(type="list", formula1=f'"{",".join(marks[0] for marks in MARKS.values())}"')
    choices.add(f"D2:D{len(lines) + 1}")
    sheet.add_data_validation(choices)
    folder.mkdir(exist_ok=True)
    with atomically(path) as partial:
        book.save(partial)
    return path


def instructions(caption: str, sheet: Path, name: str) -> str:
    return (
        f"{caption}\n\nThis table needs people's judgements. Give each judge a copy of\n\n    {sheet}\n\n"
        "They mark rows `very good`, `good` or `bad`, and may leave some blank. Then list the\n"
        f"filled copies in your config, and ask for `{name}` again:\n\n"
        f"    judgements:\n      {name}: [first.xlsx, second.csv]\n"
    )


def saved_rows(file: File) -> Iterator[Sequence[Any]]:
    assert file.path
    if not zipfile.is_zipfile(file.path):
        # Only ids and marks are read, so a sentence in another encoding does no harm.
        text = Path(file.path).read_text(encoding="utf-8-sig", errors="replace")
        separator = re.search("[,;\t]", text)
        return csv.reader(io.StringIO(text), delimiter=separator[0] if separator else ",")
    if not file.path.lower().endswith(".xlsx"):
        raise UserError(f"{file.path}: save the sheet as .xlsx or .csv")
    from openpyxl import load_workbook

    return load_workbook(file.path, data_only=True).worksheets[0].iter_rows(values_only=True)


def read_sheet(file: File) -> dict[str, str]:
    """Return the judgement for each id that a filled sheet has one for."""
    rows = ([str("" if cell is None else cell).strip().lower() for cell in row] for row in saved_rows(file))
    header = next(rows, [])
    if not {"id", "judgement"} <= set(header):
        raise UserError(f"{file.path}: the first row must name the columns `id` and `judgement`")
    verdicts = {}
    for number, row in enumerate(rows, 2):
        cells = dict(zip(header, row, strict=False))
        if mark := cells.get("judgement"):
            verdict = next((verdict for verdict, marks in MARKS.items() if mark in marks), None)
            if not verdict:
                raise UserError(f"{file.path}, row {number}: {mark!r} is not `very good`, `good` or `bad`")
            if cells["id"] in verdicts:
                raise UserError(f"{file.path}, row {number}: the id {cells['id']!r} is judged twice")
            verdicts[cells["id"]] = verdict
    return verdicts
