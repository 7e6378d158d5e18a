"""Descriptions of the files that raw text is read from, and of their layouts."""

import re
from dataclasses import dataclass

from goodlearner.core.descriptions.steps import Description, unhashed

FORMATS = {name: name for name in ("tsv", "csv", "xlsx", "jsonl", "parquet", "xml", "sgml", "zip", "po")}
FORMATS |= {"xlsm": "xlsx", "json": "jsonl", "ndjson": "jsonl", "tmx": "xml", "sgm": "sgml"}
FORMATS |= dict.fromkeys(["xliff", "xlf", "sdlxliff", "mqxliff", "mxliff"], "xliff")


@dataclass(frozen=True)
class File(Description, kind="File"):
    """A local file or a download. Its identity is its checksum, or its address where none is known."""

    identity: str
    member: str | None = None  # inside a tar or zip archive; with a * it stands for several
    encoding: str = "utf-8"
    name: str = unhashed("")  # in the manifest
    lines: int = unhashed(0)  # roughly, if known
    checksum: str | None = unhashed(None)
    text_checksum: str | None = unhashed(None)  # of the decompressed file, or of the several members
    path: str | None = unhashed(None)
    url: str | None = unhashed(None)
    requirement: str | None = unhashed(None)  # for pip
    login: str | None = unhashed(None)  # prefix of the _USER and _PASSWORD variables
    advice: str = unhashed("")  # for a user who lacks the file or the login; a mirror has none


@dataclass(frozen=True)
class Aligned(Description, kind="Aligned"):
    """Parallel text as one file for each language, aligned line by line."""

    files: tuple[File, ...]
    layout: str = "plain"  # or: segments (SGML, XML), tagged (IWSLT training files), wikipedia


@dataclass(frozen=True)
class Columns(Description, kind="Columns"):
    """A tab-separated file under `text_edition: 1`. Columns are picked by name, or by number from 1."""

    file: File
    columns: tuple[int | str, ...] | None = None
    header: bool | None = None
    id_pattern: str | None = None  # keeps the rows whose first column matches


@dataclass(frozen=True)
class Catalogues(Description, kind="Catalogues"):
    """The gettext catalogues in some Python wheels, as pairs of English and `language`."""

    wheels: tuple[File, ...]
    language: str
    markup: bool = False
    portion: tuple[float, float] = (0.0, 1.0)  # a range of hashes of the English text


@dataclass(frozen=True)
class Sittings(Description, kind="Sittings"):
    """The distinct sentences of some days of the European Parliament, from an archive of XML files."""

    archive: File
    pattern: str | None  # keeps the files whose name matches
    max_characters: int  # longer sentences are left out, from the test set too
    is_test: bool  # which leaves out the sentences that another sitting nearly repeats


@dataclass(frozen=True)
class Strings(Description, kind="Strings"):
    """One of several disjoint samples of strings with lengths in (low, high], and their edited forms."""

    task: str
    low: int
    high: int
    sizes: tuple[int, ...]
    sample: int
    alphabet: str = "ab"
    labelled: bool = True
    flags: bool = False  # the label is two flags, flip and reverse, and not the task's name
    each_length: bool = False  # `sizes` are for each length, or as many as exist
    seed: int = 0  # only samples of one seed are disjoint


@dataclass(frozen=True)
class TableSource(Description, kind="Table"):
    """A file of rows in any of `FORMATS`. docs/keys.md explains each field."""

    file: File
    format: str
    columns: tuple[int | str, ...] | None
    header: bool | None
    id_pattern: str | None
    skip_rows: int
    delimiter: str | None
    quoted: bool | None
    sheet: str | None
    members: tuple[str, ...]


@dataclass(frozen=True)
class ParallelFiles(Description, kind="Sides"):
    """Parallel text as one file for each language and each further reference, in any format."""

    tables: tuple[TableSource, ...]


def format_of(name: str) -> str | None:
    """Return the format that a file name's ending stands for, looking past the ending of a compression."""
    return FORMATS.get(re.sub(r"\.(gz|bz2|xz|zst)$", "", name.lower()).rpartition(".")[2])


Source = Aligned | Columns | TableSource | ParallelFiles | Catalogues | Sittings | Strings
