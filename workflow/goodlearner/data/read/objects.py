"""Reads JSON Lines and Parquet, with flat fields or with the `translation` field of Hugging Face's
datasets.
"""

import json
from collections.abc import Iterator
from typing import Any

from goodlearner.core.descriptions.sources import TableSource
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json
from goodlearner.core.lines import MAX_LINE_CHARACTERS, tidy
from goodlearner.data.read.grids import cell_text
from goodlearner.data.read.language_names import places_of
from goodlearner.data.read.opening import label, raw_lines, seekable

NESTED = "translation"
USUAL_NAMES: dict[int, list[tuple[str, ...]]] = {
    1: [("text",), ("sentence",)],
    2: [("source", "target"), ("src", "tgt"), ("src", "trg")],
}
ROWS_AT_ONCE = 1000


def json_objects(source: TableSource) -> Iterator[tuple[int, Json]]:
    for number, line in enumerate(raw_lines(source.file), 1):
        if not line.strip():
            continue
        try:
            found = json.loads(line)
        except (ValueError, RecursionError):
            found = None
        if not isinstance(found, dict):
            raise UserError(
                f"{label(source.file)}, line {number}: JSON Lines needs one whole object on each line"
            )
        yield number, found


def parquet_objects(source: TableSource) -> Iterator[tuple[int, Json]]:
    import pyarrow  # slow to import
    import pyarrow.parquet

    with seekable(source.file) as file:
        try:
            table = pyarrow.parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
            batches = table.iter_batches(ROWS_AT_ONCE, use_threads=False)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
        except pyarrow.ArrowException as error:
            raise UserError(f"{label(source.file)} is not a whole Parquet file: {error}") from None


def flattened(found: Json) -> Json:
    nested = found.get(NESTED)
    if isinstance(nested, dict) and {"language", NESTED} <= nested.keys():  # with varying languages
        nested = zip(nested["language"], nested[NESTED], strict=False)
    elif not isinstance(nested, dict) and not (
        isinstance(nested, list) and all(isinstance(each, tuple) for each in nested)
    ):
        return found
    return dict(nested) | {
        key: value for key, value in found.items() if key != NESTED and key not in dict(nested)
    }


def fields_for(source: TableSource, first: Json, languages: tuple[str, ...]) -> list[str]:
    names, folded = list(first), [name.casefold() for name in first]
    if source.columns:
        choices = [[str(each).casefold().removeprefix(f"{NESTED}.") for each in source.columns]]
        found = [
            [at for at, name in enumerate(folded) if name == each or each == str(at + 1)]
            for each in choices[0]
        ]
    elif not all(found := [places_of(language, names) for language in languages]):
        usual = next((each for each in USUAL_NAMES[len(languages)] if set(each) <= set(folded)), ())
        found = [[folded.index(name)] for name in usual] or found
    if any(len(places) != 1 for places in found) or len({places[0] for places in found}) < len(found):
        wanted = list(source.columns or languages)
        raise UserError(
            f"{label(source.file)}: its fields {names!s:.200} do not give {wanted}. Set `columns:`."
        )
    return [names[places[0]] for places in found]


def text_in(value: Any, where: str) -> str:
    if isinstance(value, bytes):
        value = value.decode(errors="surrogateescape")
    if isinstance(value, dict | list):
        raise UserError(f"{where} is not text, but {value!s:.60}. Name other fields with `columns:`.")
    if len(text := cell_text(value)) > MAX_LINE_CHARACTERS:
        raise UserError(f"{where} is longer than {MAX_LINE_CHARACTERS:,} characters")
    try:
        text.encode()
    except UnicodeError:
        raise UserError(f"{where} is not valid Unicode") from None
    return tidy(text)


def object_rows(source: TableSource, languages: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    fields, name = None, label(source.file)
    for number, found in json_objects(source) if source.format == "jsonl" else parquet_objects(source):
        flat = flattened(found)
        fields = fields or fields_for(source, flat, languages)
        yield tuple(text_in(flat.get(field), f"{name}, row {number}: `{field}`") for field in fields)
