"""Shows a cleaned corpus under its plain name: `corpus_copies.py ORIGIN DESTINATION`."""

import shutil
import sys
from pathlib import Path

from goodlearner.core.descriptions.corpora import SPLITS, Corpus
from goodlearner.core.errors import DamagedFile, exit_status
from goodlearner.core.files import Json, read_json, write_json, write_lines
from goodlearner.core.store.contents import file_digest
from goodlearner.core.store.migration import is_unmarked_copy
from goodlearner.core.store.records import read_record
from goodlearner.data.texts import all_blocks, read_text

ORIGIN = ".origin"


def publish(origin: Path, destination: Path) -> None:
    for stale in [
        destination / ORIGIN,
        *(path for split in SPLITS for path in destination.glob(f"{split}.*")),
    ]:
        stale.unlink(missing_ok=True)
    languages = read_json(origin / Corpus.summary)["settings"]["languages"]
    names = {f"{split}.{language}" for split, language, *_ in all_blocks(origin, languages)}
    for name in names:
        write_lines(destination / name, read_text(origin, name))
    shutil.copyfile(origin / Corpus.summary, destination / Corpus.summary)
    record, files = (
        read_record(origin),
        {name: file_digest(destination / name) for name in [*names, Corpus.summary]},
    )
    write_json(
        destination / ORIGIN, {"step": origin.name, "content": record and record.content, "files": files}
    )


def origin_of(destination: Path) -> Json:
    try:
        return read_json(destination / ORIGIN) if (destination / ORIGIN).exists() else {}
    except DamagedFile:
        return {}


def is_copy_of(destination: Path, origin: Path) -> bool:
    """Tell whether a plain copy was made from the step in `origin`."""
    if noted := origin_of(destination):
        return bool(noted["step"] == origin.name)
    return is_unmarked_copy(destination, origin)


def is_published(destination: Path, origin: Path, content: str | None) -> bool:
    """Tell whether a plain copy holds all of a corpus's `content`, unchanged."""
    noted = origin_of(destination)
    return (noted.get("step"), noted.get("content", "")) == (origin.name, content) and all(
        (destination / name).exists() and file_digest(destination / name) == digest
        for name, digest in noted["files"].items()
    )


def main() -> int:
    publish(Path(sys.argv[1]), Path(sys.argv[2]))
    return 0


if __name__ == "__main__":
    sys.exit(exit_status(main))
