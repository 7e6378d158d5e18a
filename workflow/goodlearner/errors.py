"""How a job speaks to the user: the terminal shows the log lines that start with these prefixes."""

import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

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
