"""Europarl, as Laali and Kosseim (2017) keep it: XML files of aligned sentences, several for each sitting."""

import re
from collections.abc import Iterator
from functools import lru_cache

from defusedxml.ElementTree import fromstring

from goodlearner.core.descriptions.sources import File, Sittings
from goodlearner.core.download import fetch
from goodlearner.core.lines import tidy
from goodlearner.core.storage import matching_members


@lru_cache(maxsize=1)  # all splits of a corpus come from one archive
def chunks_by_file(archive: File) -> dict[str, list[dict[str, str]]]:
    """Return each file's aligned sentences, by language. Marks around connectives leave only their text."""
    assert archive.member
    return {
        name: [
            {side.tag: tidy("".join(side.itertext())) for side in chunk}
            for chunk in fromstring(content).iter("ParallelChunk")
        ]
        for name, content in matching_members(fetch(archive), archive.member).items()
    }


def sitting_rows(source: Sittings, languages: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Yield the rows in the order of the debates. Chairs repeat their formulas, so each source comes once."""
    seen = set()
    for name, chunks in chunks_by_file(source.archive).items():
        for chunk in chunks if re.match(source.pattern or "", name) else ():
            row = tuple(chunk.get(language, "") for language in languages)
            if all(row) and max(map(len, row)) <= source.max_characters and row[0] not in seen:
                seen.add(row[0])
                yield row
