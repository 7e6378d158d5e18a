"""The errors that users see, and the prefixes by which the terminal picks lines out of a job's log."""

import gzip
import lzma
import os
import signal
import sys
import tarfile
import traceback
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from enum import IntEnum
from pathlib import Path

from goodlearner.core.redaction import redacted

ERROR = "Error: "
WARNING = "Warning: "
NOTE = "Note: "  # something to know, which needs no mending
INTERRUPTED = "Interrupted."
OUTCOME = "Outcome: "  # what the job turned out to be, where the plan could not know
# Faults of a file's bytes, unlike those of the disk or the network, which may pass.
BROKEN_STREAM = (EOFError, gzip.BadGzipFile, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)
DAMAGED_ARCHIVE = (OSError, *BROKEN_STREAM)

warned: list[str] = []  # by this process; a step keeps its own in its summary


class ExitStatus(IntEnum):
    """Why a job ended, as the processes that may start it again need to know."""

    CRASHED = 1
    USER_ERROR = 65  # another attempt would end the same way
    OUT_OF_GPU_MEMORY = 66  # likewise, unless other jobs shared the card
    SYSTEM_ERROR = 74  # of the disk or the network, which may pass
    DEVICE_BUSY = 75
    INTERRUPTED = 130


class UserError(Exception):
    """A fault that the user can mend. It is shown without a traceback."""

    status = ExitStatus.USER_ERROR


class OutOfGpuMemory(UserError):
    status = ExitStatus.OUT_OF_GPU_MEMORY


class DamagedFile(UserError):
    """One of the pipeline's own files cannot be read."""

    def __init__(self, path: Path, advice: str = "Delete it, and run the target again.") -> None:
        super().__init__(f"{path} is cut off or damaged. {advice}")
        self.path = path


def nearest(word: str, choices: Iterable[str]) -> str:
    matches = get_close_matches(word.lower(), list(choices), n=1, cutoff=0)
    return f"The nearest is `{matches[0]}`." if matches else ""


def warn(message: str, lasting: bool = True) -> None:
    """Print a warning.

    A `lasting` one is shown again with every figure that is made from the current step.
    """
    if lasting:
        warned.append(message)
    print(WARNING + message, file=sys.stderr, flush=True)


def note(message: str) -> None:
    print(NOTE + message, file=sys.stderr, flush=True)


def print_error(error: Exception) -> None:
    print(ERROR + redacted(str(error)), file=sys.stderr)


@contextmanager
def without_traceback() -> Iterator[None]:
    """End a command with a message and status 1 at an error that its user can mend."""
    try:
        yield
    except BrokenPipeError:  # the reader has had enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except (UserError, OSError) as error:
        print_error(error)
        sys.exit(1)
    except KeyboardInterrupt:
        print(INTERRUPTED, file=sys.stderr)
        sys.exit(ExitStatus.INTERRUPTED)


def exit_status(main: Callable[[], int]) -> int:
    """Run a job, report how it failed, and return the status that it should end with.

    It also flushes the output, so that the process can end with `os._exit`.
    """
    status: int
    try:
        status = main()
    except (UserError, OSError) as error:
        print_error(error)
        status = error.status if isinstance(error, UserError) else ExitStatus.SYSTEM_ERROR
    except KeyboardInterrupt:
        print(INTERRUPTED, file=sys.stderr)
        status = ExitStatus.INTERRUPTED
    except SystemExit as ending:
        status = int(ending.code or 0)
    except Exception:
        print(redacted(traceback.format_exc()), end="", file=sys.stderr)
        status = ExitStatus.CRASHED
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    return status % 256


def final_error(output: str) -> str:
    """Return the error message with which a job's output ends, or an empty string if it has none."""
    _, found, message = f"\n{output}".rpartition(f"\n{ERROR}")
    return message.strip() if found else ""


def log_text(path: Path | None, last_bytes: int = 200_000) -> str:
    if not (path and path.exists()):
        return ""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - last_bytes))
        return file.read().decode(errors="replace")
