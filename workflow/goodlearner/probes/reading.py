"""Reads the user's test sentences, and what goes with them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from goodlearner.core.descriptions.languages import standard
from goodlearner.core.descriptions.sources import File, TableSource, format_of
from goodlearner.core.errors import UserError
from goodlearner.core.storage import local_file
from goodlearner.data.read.formats import rows_in
from goodlearner.data.read.opening import plain_lines
from goodlearner.probes.checks.terms import Glossary
from goodlearner.probes.kinds.similarity import highest_cosines
from goodlearner.probes.measures import word_count
from goodlearner.probes.test_set import TestSet

MOST_WORDS = 2000  # in a line
HEADING = re.compile(
    r"(?i)(source|target|src|tgt|original|translat\w+|terms?|text|language|from|to|[ _()-])+"
)


def file_at(path: Path) -> File:
    try:
        return local_file(str(path))
    except ValueError as error:
        raise UserError(str(error)) from None


def all_lines_of(path: Path) -> list[str]:
    if kind := format_of(path.name):
        raise UserError(f"{path} is a {kind} file by its name. Give plain text, one sentence a line.")
    return list(plain_lines(file_at(path)))


def lines_of(path: Path) -> list[str]:
    """Read a text file, without the blank lines at its end."""
    lines = all_lines_of(path)
    while lines and not lines[-1]:
        lines.pop()
    return lines


def glossary_rows(path: Path, languages: Sequence[str]) -> list[tuple[str, ...]]:
    """Read a table without its header, which may name the languages, or be such as "Source, Target"."""
    table = TableSource(
        file_at(path), format_of(path.name) or "tsv", None, None, None, 0, None, None, None, ()
    )
    with suppress(UserError, ValueError):
        first, *rows = filter(any, rows_in(replace(table, header=False), tuple(languages)))
        if all(map(HEADING.fullmatch, first)):
            return rows
    try:
        return list(filter(any, rows_in(table, tuple(languages))))
    except UserError as error:
        wanted = "two columns, without a header or under the languages' codes"
        raise UserError(f"a glossary needs {wanted}. {str(error).partition('. ')[0]}") from None


def read_glossary(path: Path, languages: Sequence[str]) -> Glossary:
    """Read a table of terms, in any format that a corpus may have. A term may have several rows."""
    glossary: dict[str, tuple[str, ...]] = {}
    for term, translation in glossary_rows(path, languages):
        if not (term and translation):
            raise UserError(f"{path}: `{term or translation}` has no translation")
        glossary[term] = (*glossary.get(term, ()), translation)
    if not glossary:
        raise UserError(f"{path} has no terms")
    return Glossary(glossary)


def refuse_long_lines(lines: Sequence[str], name: str) -> None:
    for number, line in enumerate(lines, 1):
        if len(line) > MOST_WORDS and word_count(line) > MOST_WORDS:
            raise UserError(f"{name}, line {number}: over {MOST_WORDS:,} words. Give one sentence a line.")


def make_test_set(
    sources: Sequence[str],
    references: Sequence[str] | None,
    languages: Sequence[str],
    limit: int | None = None,
    names: tuple[str, str] = ("the source", "the reference"),
) -> TestSet:
    """Make a test set of the first `limit` lines that are not blank. `names` stand in error messages."""
    if references is not None and len(references) != len(sources):
        raise UserError(f"{names[0]} has {len(sources)} lines, but {names[1]} has {len(references)}")
    if not (kept := [line for line, text in enumerate(sources[:limit]) if text]):
        raise UserError(f"{names[0]} has no text")
    refuse_long_lines(sources[:limit], names[0])
    for line in kept:
        if references is not None and not references[line]:
            raise UserError(f"{names[1]}, line {line + 1}: the reference is empty")
    return TestSet(
        [sources[line] for line in kept],
        None if references is None else [references[line] for line in kept],
        (standard(languages[0]), standard(languages[1])),
        line_numbers=[line + 1 for line in kept],
        total_lines=len(sources),
    )


def read_test_set(
    source: Path,
    reference: Path | None,
    languages: Sequence[str],
    limit: int | None = None,
    seed: int = 1,
    training: Path | None = None,
    glossary: Path | None = None,
    allowed: int = 0,
) -> TestSet:
    references = lines_of(reference) if reference else None
    test_set = make_test_set(lines_of(source), references, languages, limit, (str(source), str(reference)))
    return replace(
        test_set,
        seed=seed,
        likeness=highest_cosines(test_set.sources, plain_lines(file_at(training))) if training else None,
        glossary=read_glossary(glossary, languages) if glossary else None,
        allowed=allowed,
    )
