"""How a job speaks to the user: the terminal shows the log lines that start with these prefixes."""

import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ERROR = "Error: "
WARNING = "Warning: "
DAMAGED_ARCHIVE = (EOFError, OSError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)


class UserError(Exception):
    """A fault that the user can mend. It is shown without a traceback."""


def warn(message: str) -> None:
    print(WARNING + message, file=sys.stderr, flush=True)


@contextmanager
def without_traceback() -> Iterator[None]:
    try:
        yield
    except (UserError, OSError) as error:
        print(f"{ERROR}{error}", file=sys.stderr)
        sys.exit(1)


def named_fault(output: str) -> str:
    """The message with which `without_traceback` ended a job, or nothing."""
    _, found, message = f"\n{output}".rpartition(f"\n{ERROR}")
    return message.strip() if found else ""


def log_text(path: Path | None, last_bytes: int = 200_000) -> str:
    if not (path and path.exists()):
        return ""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - last_bytes))
        return file.read().decode(errors="replace")
