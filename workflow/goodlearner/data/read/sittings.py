"""Reads Europarl as Laali and Kosseim (2017) keep it: several XML files of aligned sentences for a
sitting.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from defusedxml.ElementTree import fromstring

from goodlearner.core.descriptions.sources import File, Sittings
from goodlearner.core.download import fetch
from goodlearner.core.lines import tidy
from goodlearner.core.storage import location, matching_members
from goodlearner.data.near_duplicates import near_duplicates

Row = tuple[str, ...]


@lru_cache(maxsize=1)  # all splits of a corpus come from one archive
def chunks_by_file(archive: File, path: Path) -> dict[str, list[dict[str, str]]]:
    """Return each file's aligned sentences, by language. Marks around connectives leave only their text.

    The archive's `path` tells apart copies that claim to hold the same text, so that each is checked.
    """
    assert archive.member
    return {
        name: [
            {side.tag: tidy("".join(side.itertext())) for side in chunk}
            for chunk in fromstring(content).iter("ParallelChunk")
        ]
        for name, content in matching_members(fetch(archive), archive.member).items()
    }


def sitting_rows(source: Sittings, languages: tuple[str, ...]) -> Iterator[Row]:
    """Yield the rows in the order of the debates. Chairs repeat their formulas, so each source comes once."""
    rows: dict[str, Row] = {}
    elsewhere = []
    for name, chunks in chunks_by_file(source.archive, location(source.archive)).items():
        found = (tuple(chunk.get(language, "") for language in languages) for chunk in chunks)
        for row in (row for row in found if all(row) and max(map(len, row)) <= source.max_characters):
            if re.match(source.pattern or "", name):
                rows.setdefault(row[0], row)
            else:
                elsewhere.append(row[0])
    is_repeated = near_duplicates(list(rows), lambda: elsewhere) if source.is_test else [False] * len(rows)
    return (row for row, repeated in zip(rows.values(), is_repeated, strict=True) if not repeated)
