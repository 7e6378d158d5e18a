"""A command may hold a key. So its text is never written down, and a system appears under a label."""

import os
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from goodlearner.core.errors import UserError
from goodlearner.core.files import short_hash

COMMAND = "cmd:"
VARIABLE = "GOODLEARNER_COMMAND_"
SEALED = re.compile(rf"\$({VARIABLE}\w+)")
# Assignments of plain or simply quoted values, and then a program's path.
PROGRAM = re.compile(r"""\s*(?:\w+=(?:[\w.,:/+=@%-]*|'[^']*'|"[^"\\$`]*")\s+)*([\w./~+-]+)(?=$|[\s|;&<>])""")
SHORTEST_SECRET = 6


def program_of(command: str) -> str:
    """Nothing, unless it is beyond doubt which word that is."""
    found = PROGRAM.match(command)
    return PurePath(found[1]).name if found else ""


def default_labels(systems: Sequence[str]) -> list[str]:
    names = [
        COMMAND + program_of(each.removeprefix(COMMAND)) if each.startswith(COMMAND) else each
        for each in systems
    ]
    return [
        name if names.count(name) == 1 else f"{name} ({names[:number].count(name)})"
        for number, name in enumerate(names, 1)
    ]


def without_arguments(message: str, command: str) -> str:
    """For a command's error output, which may quote the command or a variable that it names."""
    words = re.findall(r"[\w.+/~-]+", command)
    values = [os.environ.get(name, "") for name in re.findall(r"\$\{?(\w+)", command)]
    for word in sorted({*words, *values}, key=len, reverse=True):
        if len(word) >= SHORTEST_SECRET and PurePath(word).name != program_of(command):
            message = message.replace(word, "…")
    return message


def is_sealed(command: str) -> bool:
    return bool(SEALED.fullmatch(command))


def sealed(value: Any) -> Any:
    """A part of a config, with each command moved into a variable of this process and of its jobs."""
    if isinstance(value, dict):
        return {key: sealed(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(sealed, value))
    if not (isinstance(value, str) and value.startswith(COMMAND)):
        return value
    command = value.removeprefix(COMMAND)
    if is_sealed(command) or not command.strip():
        return value
    name = VARIABLE + short_hash(command)
    os.environ[name] = command
    return f"{COMMAND}${name}"


def unsealed(command: str) -> str:
    if not (found := SEALED.fullmatch(command)):
        return command
    if found[1] not in os.environ:
        raise UserError("a saved config does not hold a command's text. Give it again under `systems`.")
    return os.environ[found[1]]
