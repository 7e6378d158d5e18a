"""Reads any source as rows: a sentence for each language, and perhaps further references."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from goodlearner.core.descriptions.sources import (
    Aligned,
    Catalogues,
    Columns,
    ParallelFiles,
    Sittings,
    Source,
    TableSource,
    format_of,
)
from goodlearner.core.download import fetch
from goodlearner.core.errors import UserError
from goodlearner.data.read.aligned import aligned_rows, in_step, sentences
from goodlearner.data.read.catalogues import catalogue_rows
from goodlearner.data.read.columns import column_rows
from goodlearner.data.read.opening import label
from goodlearner.data.read.string_edits import string_rows

Row = tuple[str, ...]


def zipped_rows(source: TableSource, languages: tuple[str, ...]) -> Iterator[Row]:
    """Read a zip archive that has a file for each language, as OPUS packs them, or one file of another
    format.
    """
    from goodlearner.data.read.language_names import places_of

    try:
        with zipfile.ZipFile(fetch(source.file)) as archive:
            paths = [PurePosixPath(each.filename) for each in archive.infolist() if not each.is_dir()]
    except zipfile.BadZipFile as error:
        raise UserError(f"{label(source.file)} is cut off or damaged: {error}") from None
    names = list(source.members) or [str(path) for path in paths if not path.name.startswith(".")]
    endings = [name.rpartition(".")[2] for name in names]
    found = [[names[place] for place in places_of(language, endings)] for language in languages]
    if len(source.members) == len(languages):
        found = [[member] for member in source.members]
    tables = [name for name in names if format_of(name) not in (None, "zip")]
    if all(len(each) == 1 for each in found) and not {each[0] for each in found} & {*tables}:
        return aligned_rows(Aligned(tuple(replace(source.file, member=each[0]) for each in found)))
    if len(tables) == 1 and not all(found):
        member = replace(source.file, member=tables[0])
        return rows_in(replace(source, file=member, format=str(format_of(tables[0]))), languages)
    raise UserError(
        f"{label(source.file)} holds {names!s:.300}. Name the file of each language with `members:`."
    )


def file_rows(source: TableSource, languages: tuple[str, ...]) -> Iterator[Row]:
    """Read a file with the reader of its format. Each reader is imported only if it is needed."""
    if source.format == "plain":
        return ((line,) for line in sentences(source.file, "plain"))
    if source.format == "sgml":
        return ((line,) for line in sentences(source.file, "segments"))
    if source.format == "zip":
        return zipped_rows(source, languages)
    if source.format == "xml":
        from goodlearner.data.read.markup import xml_rows

        return xml_rows(source.file, languages)
    if source.format == "xliff":
        from goodlearner.data.read import xliff

        return xliff.bilingual_rows(source.file, languages)
    if source.format == "po":
        from goodlearner.data.read import po

        return po.bilingual_rows(source.file, languages)
    if source.format in ("jsonl", "parquet"):
        from goodlearner.data.read.objects import object_rows

        return object_rows(source, languages)
    from goodlearner.data.read.headers import table_rows

    return table_rows(source, languages)


def rows_in(source: Source, languages: tuple[str, ...]) -> Iterator[Row]:
    match source:
        case Aligned():
            return aligned_rows(source)
        case TableSource():
            return file_rows(source, languages)
        case ParallelFiles() if all(part.format == "po" for part in source.tables):
            from goodlearner.data.read import po

            return po.joined_rows([part.file for part in source.tables], languages)
        case ParallelFiles() if all(part.format == "xliff" for part in source.tables):
            from goodlearner.data.read import xliff

            return xliff.joined_rows([part.file for part in source.tables], languages)
        case ParallelFiles():
            each = [*languages, *languages[-1:] * len(source.tables)]
            sides = [
                (row[0] for row in file_rows(part, (language,)))
                for part, language in zip(source.tables, each, strict=False)
            ]
            return in_step(sides, [part.file for part in source.tables])
        case Columns():
            return column_rows(source, languages)
        case Catalogues():
            return catalogue_rows(source, languages)
        case Sittings():
            from goodlearner.data.read.sittings import sitting_rows

            return sitting_rows(source, languages)
    return string_rows(source)
