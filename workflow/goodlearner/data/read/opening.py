"""Opens a source file, which may be compressed or inside an archive."""

import io
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

from xopen import xopen

from goodlearner.core.descriptions.sources import File
from goodlearner.core.download import fetch
from goodlearner.core.errors import DAMAGED_ARCHIVE, UserError
from goodlearner.core.lines import decoded_lines, tidy


def label(file: File) -> str:
    return (file.path or file.name) + (f" ({file.member})" if file.member else "")


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    path = fetch(file)
    try:
        with ExitStack() as stack:
            if not file.member:
                yield stack.enter_context(xopen(path, "rb", threads=0))
                return
            try:
                if zipfile.is_zipfile(path):
                    member = stack.enter_context(zipfile.ZipFile(path)).open(file.member)
                else:
                    member = stack.enter_context(tarfile.open(path)).extractfile(file.member) or io.BytesIO()
            except (RuntimeError, NotImplementedError) as error:  # a password, or an unusual compression
                raise UserError(f"{label(file)} cannot be unpacked: {error}") from None
            except KeyError:
                raise UserError(f"the archive {path} does not hold {file.member}") from None
            is_compressed = file.member.endswith((".gz", ".bz2", ".xz"))
            yield stack.enter_context(xopen(member, "rb", threads=0)) if is_compressed else member
    except DAMAGED_ARCHIVE as error:
        if isinstance(error, OSError) and error.errno:  # the disk's or the network's fault, which may pass
            raise
        raise UserError(f"{label(file)} is cut off or damaged: {error}") from error


@contextmanager
def seekable(file: File) -> Iterator[IO[bytes]]:
    """Open a source file for a format that is read from its end, copying it to the disk if it is
    compressed.
    """
    with opened(file) as binary:
        if isinstance(binary, io.BufferedReader) and isinstance(binary.raw, io.FileIO):
            yield binary
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(binary, copy)
            yield copy


def raw_lines(file: File) -> Iterator[str]:
    advice = "Name its encoding with the corpus's `encoding:` setting."
    with opened(file) as binary:
        yield from decoded_lines(binary, label(file), file.encoding, advice)


def plain_lines(file: File) -> Iterator[str]:
    return map(tidy, raw_lines(file))
