"""Passes JSON of any size to a child process. Linux limits an argument, or a shell command, to 128 kB."""

import atexit
import json
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from goodlearner.core.files import short_hash

LONGEST_ARGUMENT = 30_000  # characters
IN_FILE = "@"


@cache
def spool() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="goodlearner-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def as_argument(text: str) -> str:
    """Return the JSON `text` itself, or else the name of a file that holds it until this process ends."""
    if len(text) <= LONGEST_ARGUMENT:
        return text
    path = spool() / short_hash(text, 20)
    if not path.exists():
        path.write_text(text, encoding="utf-8")
    return f"{IN_FILE}{path}"


def json_argument(argument: str) -> Any:
    return json.loads(Path(argument[1:]).read_bytes() if argument.startswith(IN_FILE) else argument)
