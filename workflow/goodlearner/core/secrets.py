"""Keeps keys out of configs, step descriptions and results.

A command or an address may hold a key. It is therefore *sealed* as soon as the config is read: its text moves
into an environment variable, which the jobs inherit, and only that variable's name is ever written down.
"""

import os
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from goodlearner.core.errors import UserError
from goodlearner.core.files import short_hash
from goodlearner.core.redaction import HIDDEN, SHORTEST_SECRET, redacted, replaced, variables_to_hide

COMMAND = "cmd:"
ENDPOINT = re.compile(r"(openai:.+?)@(https?://.*|\$GOODLEARNER_SECRET_\w+)", re.DOTALL)
COMMAND_VARIABLE, ADDRESS_VARIABLE = "GOODLEARNER_COMMAND_", "GOODLEARNER_SECRET_"
SEALED_COMMAND = re.compile(rf"\$({COMMAND_VARIABLE}\w+)")
SEALED_PART = re.compile(rf"\$({ADDRESS_VARIABLE}\w+)")
ADDRESS = re.compile(r"(https?://[^/?#]*)([^?#]*)(.*)", re.DOTALL)  # the host, the path, and any query
# Assignments of plain or simply quoted values, and then a program's path.
PROGRAM = re.compile(r"""\s*(?:\w+=(?:[\w.,:/+=@%-]*|'[^']*'|"[^"\\$`]*")\s+)*([\w./~+-]+)(?=$|[\s|;&<>])""")
WORD = re.compile(r"[\w.+/~-]+")
FILE_ENDING = re.compile(r"\.[a-z][a-z0-9]{1,7}$")


def looks_like_a_key(word: str) -> bool:
    """Tell whether a word has a long run of mixed letters and digits, unlike a name such as
    `newstest2019`.
    """
    return any(
        not (run.isalpha() or run.isdigit() or re.fullmatch(r"[a-z]{,12}\d{,8}", run))
        for run in re.findall(r"[A-Za-z0-9]{10,}", word)
    )


def program_of(command: str) -> str:
    """Return the name of the program that a command starts, or nothing if there is any doubt."""
    if found := SEALED_COMMAND.fullmatch(command):
        command = os.environ.get(found[1], "")
    found = PROGRAM.match(command)
    return PurePath(found[1]).name if found else ""


def without_secrets(system: str) -> str:
    """Name a command after its program alone, and a server after its model alone."""
    if system.startswith(COMMAND):
        return COMMAND + program_of(system.removeprefix(COMMAND))
    return found[1] if (found := ENDPOINT.fullmatch(system)) else system


def secrets_of_address(address: str) -> list[str]:
    """Return the words of an address that are shaped like a key."""
    return [word for word in re.findall(r"[\w.~+-]+", address) if looks_like_a_key(word)]


def default_labels(systems: Sequence[str]) -> list[str]:
    """Name each system as the user did, but without what may be secret. Equal names get numbers."""
    names = [without_secrets(each) for each in systems]
    return [
        name if names.count(name) == 1 else f"{name} ({names[:number].count(name)})"
        for number, name in enumerate(names, 1)
    ]


def redacted_errors(errors: str, command: str) -> str:
    """Return a command's error output without its arguments, and without any variable that it could read."""
    words = (word for word in WORD.findall(command) if len(word) >= SHORTEST_SECRET)
    arguments = {word: HIDDEN for word in words if PurePath(word).name != program_of(command)}
    return redacted(replaced(errors, arguments | variables_to_hide(every=True)))


def keys_known_to(command: str) -> dict[str, str]:
    """Return a replacement for each key that a command could echo in place of a translation.

    Ordinary words must stay in a translation, so this takes only what is named or shaped like a key.
    """
    candidates = dict.fromkeys(WORD.findall(command), HIDDEN) | variables_to_hide(every=True)
    return {word: each for word, each in candidates.items() if looks_like_a_key(word)} | variables_to_hide()


def is_sealed(command: str) -> bool:
    return bool(SEALED_COMMAND.fullmatch(command))


def in_variable(secret: str, prefix: str) -> str:
    os.environ[name := prefix + short_hash(secret)] = secret
    return f"${name}"


def sealed_address(host: str, path: str, query: str) -> str:
    """Seal the query, and each folder of the path that looks like a key. A file keeps its name."""

    def part(secret: str) -> str:
        return secret if SEALED_PART.fullmatch(secret) else in_variable(secret, ADDRESS_VARIABLE)

    names = [
        part(name) if looks_like_a_key(name) and not FILE_ENDING.search(name) else name
        for name in path.split("/")
    ]
    return host + "/".join(names) + (query[0] + part(query[1:]) if query[1:] else "")


def sealed(value: Any) -> Any:
    """Return a part of a config with each command, and each key in an address, sealed."""
    if isinstance(value, dict):
        return {key: sealed(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(sealed, value))
    if not isinstance(value, str):
        return value
    if address := ADDRESS.fullmatch(value):
        return sealed_address(*address.groups())
    if (endpoint := ENDPOINT.fullmatch(value)) and not SEALED_PART.fullmatch(endpoint[2]):
        return f"{endpoint[1]}@{in_variable(endpoint[2], ADDRESS_VARIABLE)}"
    command = value.removeprefix(COMMAND)
    if command == value or is_sealed(command) or not command.strip():
        return value
    return COMMAND + in_variable(command, COMMAND_VARIABLE)


def unsealed(text: str, key: str) -> str:
    """Return the command or the address that a sealed one stands for. `key` is where a config gives it."""
    pattern = SEALED_COMMAND if is_sealed(text) else SEALED_PART
    try:
        return pattern.sub(lambda found: os.environ[found[1]], text)
    except KeyError:
        raise UserError(
            f"a saved config holds no command, and no key of an address. Give it again under `{key}`."
        ) from None
