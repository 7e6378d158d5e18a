"""Hashes the content of a step's folder, leaving out how and when it was written."""

import gzip
import hashlib
import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from goodlearner.core.descriptions.steps import Step
from goodlearner.core.errors import BROKEN_STREAM, DamagedFile
from goodlearner.core.files import read_json, short_hash
from goodlearner.core.storage import checksum
from goodlearner.core.store.origins import MADE_BY
from goodlearner.core.workspace import CHECKPOINTS

BOOKKEEPING = re.compile(
    r"\..*|log(\.\d+)?\.txt|.*\.(log|status)|shard-\d+-of-\d+|record\.json|started\.json"
)
# One holds times. The other holds its own path, and the dictionary beside it stands for it.
UNCOUNTED = ("curve.csv", "sentencepiece.model")
BLOCK_ENDING = re.compile(r"(\.\d{5})?\.gz$")
ARRAY = re.compile(r"/data/|\.npy$")
REMEMBERED_FROM = 2**20  # bytes; a smaller file is read as quickly as a note on it
DIGITS = 20


def own_files(folder: Path) -> list[str]:
    """List a step's files by their paths inside `folder`.

    Subfolders other than the checkpoints' are other steps.
    """
    return sorted(
        f"{part}/{entry.name}".lstrip("/")
        for part in ("", CHECKPOINTS)
        if (folder / part).is_dir()
        for entry in os.scandir(folder / part)
        if entry.is_file() and not BOOKKEEPING.fullmatch(entry.name)
    )


def file_digest(path: Path) -> str:
    if path.stat().st_size < REMEMBERED_FROM:
        return hashlib.sha256(path.read_bytes()).hexdigest()[:DIGITS]
    return checksum(path).partition(":")[2][:DIGITS]


def significant_bytes(path: Path) -> Iterator[bytes]:
    """Yield the bytes of a file that matter: text and arrays uncompressed, and a checkpoint's
    tensors alone.
    """
    try:
        if path.suffix in (".pt", ".npz"):
            with zipfile.ZipFile(path) as archive:
                yield from map(archive.read, filter(ARRAY.search, sorted(archive.namelist())))
        else:
            with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
                yield from iter(lambda: file.read(2**20), b"")
    except BROKEN_STREAM:
        raise DamagedFile(path) from None


def content_of(step: Step, folder: Path) -> str | None:
    """Return a hash of what later steps read from a step, or None if its folder has only the summary."""
    summary = read_json(folder / step.summary)
    if not step.has_data_files:
        return short_hash(
            [
                summary[key]
                for key in sorted(summary.keys() - {"format", "settings", "search_seconds", MADE_BY})
            ],
            DIGITS,
        )
    hashes: dict[str, hashlib._Hash] = {}
    for name in (name for name in own_files(folder) if name not in (step.summary, *UNCOUNTED)):
        whole = hashes.setdefault(BLOCK_ENDING.sub("", name), hashlib.sha256())
        for piece in significant_bytes(folder / name):
            whole.update(piece)
    return short_hash({name: each.hexdigest() for name, each in hashes.items()}, DIGITS) if hashes else None
