"""Reads the user's test sentences, and what goes with them."""

from collections.abc import Sequence
from pathlib import Path

from goodlearner.core.descriptions.languages import standard
from goodlearner.core.descriptions.sources import File, TableSource, format_of
from goodlearner.core.errors import UserError
from goodlearner.core.storage import local_file
from goodlearner.data.read.formats import rows_in
from goodlearner.data.read.opening import plain_lines
from goodlearner.probes.kinds.similarity import highest_cosines
from goodlearner.probes.systems.measures import word_count
from goodlearner.probes.test_set import TestSet

MOST_WORDS = 2000  # in a line


def file_at(path: Path) -> File:
    try:
        return local_file(str(path))
    except ValueError as error:
        raise UserError(str(error)) from None


def lines_of(path: Path) -> list[str]:
    if kind := format_of(path.name):
        raise UserError(f"{path} is a {kind} file by its name. Give plain text, one sentence a line.")
    lines = list(plain_lines(file_at(path)))
    while lines and not lines[-1]:
        lines.pop()
    return lines


def read_glossary(path: Path, languages: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """A table, read as a corpus is. A term may have several rows."""
    table = TableSource(
        file_at(path), format_of(path.name) or "tsv", None, None, None, 0, None, None, None, ()
    )
    glossary: dict[str, tuple[str, ...]] = {}
    try:
        rows = [row for row in rows_in(table, tuple(languages)) if any(row)]
    except UserError as error:
        wanted = "two columns, without a header or under the languages' codes"
        raise UserError(f"a glossary needs {wanted}. {str(error).partition('. ')[0]}") from None
    for term, translation in rows:
        if not (term and translation):
            raise UserError(f"{path}: `{term or translation}` has no translation")
        glossary[term] = (*glossary.get(term, ()), translation)
    if not glossary:
        raise UserError(f"{path} has no terms")
    return glossary


def read_test_set(
    source: Path,
    reference: Path | None,
    languages: Sequence[str],
    limit: int | None = None,
    seed: int = 1,
    training: Path | None = None,
    glossary: Path | None = None,
) -> TestSet:
    sources, references = lines_of(source), lines_of(reference) if reference else None
    if references is not None and len(references) != len(sources):
        raise UserError(f"{source} has {len(sources)} lines, but {reference} has {len(references)}")
    if not (kept := [line for line, text in enumerate(sources[:limit]) if text]):
        raise UserError(f"{source} has no text")
    for line in kept:
        if word_count(sources[line]) > MOST_WORDS:
            raise UserError(
                f"{source}, line {line + 1}: over {MOST_WORDS:,} words. Give one sentence a line."
            )
        if references is not None and not references[line]:
            raise UserError(f"{reference}, line {line + 1}: the reference is empty")
    sources = [sources[line] for line in kept]
    return TestSet(
        sources,
        references and [references[line] for line in kept],
        (standard(languages[0]), standard(languages[1])),
        seed,
        highest_cosines(sources, plain_lines(file_at(training))) if training else None,
        read_glossary(glossary, languages) if glossary else None,
    )
