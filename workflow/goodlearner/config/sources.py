"""Chooses how a split's files are read, from their number, their endings and the reading options."""

import codecs
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, field_validator

from goodlearner.config.section import Grid, Section
from goodlearner.core.descriptions.languages import standard
from goodlearner.core.descriptions.sources import (
    FORMATS,
    Aligned,
    Columns,
    File,
    ParallelFiles,
    Source,
    TableSource,
    format_of,
)

UNREAD = {
    ".xls": "xlsx",
    ".ods": "xlsx",
    ".numbers": "xlsx",
    ".docx": "plain text",
    ".mo": "PO",
}


class Reading(Section):
    """The options for reading a file. They can stand on one source, or on a corpus for all its files."""

    encoding: str = "utf-8"
    columns: Grid[Annotated[int | str, Field(union_mode="left_to_right")]] | None = None
    header: bool | None = None
    format: (
        Literal["plain", "tsv", "csv", "xlsx", "jsonl", "parquet", "tmx", "xml", "sgml", "zip", "po", "xliff"]
        | None
    ) = None
    skip_rows: NonNegativeInt = 0
    delimiter: Annotated[str, Field(pattern=r'^[^"\r\n]$')] | None = None
    quoted: bool | None = None
    sheet: str | None = None
    members: list[str] = []

    @field_validator("encoding")
    @classmethod
    def known_encoding(cls, name: str) -> str:
        try:
            b"a".decode(name, "ignore")
        except LookupError:
            raise ValueError(f"there is no encoding `{name}`") from None
        return codecs.lookup(name).name


def check_order(names: Sequence[str], languages: list[str], by_standard_code: bool) -> None:
    def spelled(code: str) -> str:
        return standard(code).code if by_standard_code else code

    codes = [spelled(language) for language in languages]
    endings = [
        {spelled(part) for part in Path(name).name.split(".")[1:] if part} & set(codes) for name in names
    ]
    if len(set(codes)) > 1 and endings[:2] == [{code} for code in reversed(codes)]:
        raise ValueError(
            f"{list(names)} are not in the order of `languages`, {languages}; the sides would be swapped"
        )
    if repeated := [name for name in names if names.count(name) > 1]:
        how = "for both languages" if repeated[0] == names[0] else "twice"
        raise ValueError(f"{repeated[0]} is given {how}")


def first_edition_source(
    files: tuple[File, ...],
    names: list[str],
    layout: str,
    pattern: str | None,
    reading: Reading,
    languages: list[str],
) -> Source:
    if newer := [key for key in list(Reading.model_fields)[3:] if getattr(reading, key)]:
        raise ValueError(f"`{newer[0]}` needs `text_edition: 2`")
    columns = tuple(reading.columns) if reading.columns else None
    if len(files) == 1 and (len(languages) > 1 or columns):
        if columns and len(columns) != len(languages):
            raise ValueError(f"`columns` must name one column for each of {languages}")
        return Columns(files[0], columns, reading.header, pattern)
    if len(files) != len(languages) or any(".tsv" in Path(name).suffixes for name in names):
        raise ValueError(f"{names} must be one TSV file, or a plain file for each of {languages}")
    check_order(names, languages, by_standard_code=False)
    return Aligned(files, layout)


def table_of(file: File, name: str, otherwise: str, pattern: str | None, reading: Reading) -> TableSource:
    if (ending := Path(name).suffix.lower()) in UNREAD and not reading.format:
        raise ValueError(
            f"{name} is in a format that is not read. Save its {ending} content as {UNREAD[ending]}."
        )
    kind = FORMATS.get(reading.format, reading.format) if reading.format else format_of(name) or otherwise
    columns = tuple(reading.columns) if reading.columns and kind != "plain" else None
    given = reading.skip_rows, reading.delimiter, reading.quoted, reading.sheet, tuple(reading.members)
    return TableSource(file, kind, columns, reading.header, pattern, *given)


def source_of(
    files: tuple[File, ...],
    names: list[str],
    layout: str,
    pattern: str | None,
    reading: Reading,
    languages: list[str],
    is_test: bool,
) -> Source:
    """Describe how the files of one source are read. Only a test set may have further references."""
    wanted = len(languages)

    def fits(count: int) -> bool:
        return count == wanted or (count > wanted > 1 and is_test)

    if len(files) == 1 and (
        wanted > 1 or reading.columns or (layout == "plain" and format_of(names[0]) not in (None, "tsv"))
    ):
        if reading.columns and not fits(len(reading.columns)):
            raise ValueError(f"`columns` must name one column for each of {languages}")
        table = table_of(files[0], names[0], "xml" if layout == "segments" else "tsv", pattern, reading)
        if table.format in ("plain", "sgml") and wanted > 1:
            raise ValueError(f"{names[0]} has one language. Give a file for each of {languages}.")
        return table
    if not fits(len(files)) or (wanted > 1 and any(format_of(name) == "tsv" for name in names)):
        references = " Only `test` takes further references." if len(files) > wanted > 1 else ""
        raise ValueError(
            f"{names} must be one TSV file, or a plain file for each of {languages}.{references}"
        )
    check_order(names, languages, by_standard_code=True)
    if layout != "plain" or not (reading.format or (wanted > 1 and any(map(format_of, names)))):
        return Aligned(files, layout)
    each = reading.model_copy(update={"columns": None})
    return ParallelFiles(
        tuple(table_of(file, name, "plain", pattern, each) for file, name in zip(files, names, strict=True))
    )
