"""Finds a source file on this machine, and computes its checksum."""

import hashlib
import tarfile
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from goodlearner.core.descriptions.sources import File
from goodlearner.core.files import atomically, short_hash
from goodlearner.core.locations import cache, writable_cache

COMPRESSED, COMPRESSION = {".gz", ".tgz", ".bz2", ".xz", ".zip"}, 3
BYTES_A_LINE = 100


def location(file: File) -> Path:
    if file.path:
        return Path(file.path)
    suffixes = "".join(Path(urlsplit(file.url or "").path).suffixes[-2:])
    return cache("downloads") / f"{file.name}-{short_hash(file.identity)}{suffixes}"


def checksum(path: Path, algorithm: str = "sha256") -> str:
    """Return a file's checksum as `algorithm:hex`.

    It is cached until the file changes, because corpora are large.
    """
    status = path.stat()
    state = [str(path), algorithm, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    note = writable_cache("checksums") / short_hash(state)
    if not note.exists():
        digest = hashlib.new(algorithm)
        with path.open("rb") as file, atomically(note) as partial:
            while block := file.read(2**20):
                digest.update(block)
            partial.write_text(f"{algorithm}:{digest.hexdigest()}")
    return note.read_text()


def local_file(path: str, lines: int = 0, **details: Any) -> File:
    absolute = Path(path).expanduser().absolute()
    if not absolute.is_file():
        raise ValueError(f"there is no file {absolute}")
    size = absolute.stat().st_size * (COMPRESSION if absolute.suffix in COMPRESSED else 1)
    known = details.pop("checksum", None) or checksum(absolute)
    return File(known, checksum=known, path=str(absolute), lines=lines or size // BYTES_A_LINE, **details)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))


def matching_members(archive: Path, pattern: str) -> dict[str, bytes]:
    """Return the content of a tar archive's files whose paths end as `pattern` does, sorted by file name."""
    found = {}
    with tarfile.open(archive) as members:
        for member in members:
            path = PurePosixPath(member.name)
            if path.match(pattern) and member.isfile() and (content := members.extractfile(member)):
                found[path.name] = content.read()
    return dict(sorted(found.items()))


def as_plain_file(file: File, scratch: Path) -> Path:
    """Return a real path to a file, extracting it into `scratch` if it is a member of a zip archive."""
    if not (file.member and zipfile.is_zipfile(location(file))):
        return location(file)
    with zipfile.ZipFile(location(file)) as archive:
        return Path(archive.extract(file.member, scratch))
