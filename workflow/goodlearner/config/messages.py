"""Turns pydantic's validation errors into short messages about the config."""

from collections.abc import Iterator, Sequence
from dataclasses import is_dataclass
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ValidationError

from goodlearner.config.arguments import MAY_HOLD_SECRETS
from goodlearner.core.errors import nearest
from goodlearner.core.secrets import default_labels

UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")
QUOTE_IT = " YAML reads a bare no, yes, on or off as a truth value: quote it."


def keys_at(kind: Any, path: Sequence[str | int]) -> list[str]:
    """Return the keys that the type `kind` allows at `path`."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        fields = {name: field.annotation for name, field in kind.model_fields.items()}
    elif isinstance(kind, type) and is_dataclass(kind):
        fields = {name: hint for name, hint in get_type_hints(kind).items() if not name.startswith("_")}
    else:
        inside = path[1:] if get_origin(kind) in (dict, list) else path
        return [key for argument in get_args(kind) for key in keys_at(argument, inside)]
    return keys_at(fields.get(str(path[0])), path[1:]) if path else list(fields)


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    problems = error.errors()
    # A mistyped key also makes the right one missing.
    problems = [problem for problem in problems if problem["type"] in UNKNOWN_KEY] or problems
    lines = {}
    for problem in problems:
        # Unquoted, a command with a colon in it becomes a key of a mapping.
        path = [default_labels([part])[0] if isinstance(part, str) else part for part in problem["loc"]]
        value = problem["input"]
        key, message = ".".join(map(str, path)), problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "string_pattern_mismatch":
            message = "needs a short name without spaces or slashes"
        if problem["type"] in UNKNOWN_KEY:
            lines[key] = f"unknown config key `{key}`. {nearest(str(path[-1]), keys_at(model, path[:-1]))}"
        elif problem["type"] in ("value_error", "missing"):
            lines[message if problem["type"] == "value_error" else key] = f"config key `{key}`: {message}"
        elif path and path[0] in MAY_HOLD_SECRETS:
            lines[key] = f"config key `{key}`: {message}"
        else:
            hint = QUOTE_IT if isinstance(value, bool) else ""
            lines[key] = f"config key `{key}`: {message}, not {value!r:.60}.{hint}"
    return "\n".join(lines.values())


def truths_taken_as_numbers(given: Any, checked: Any, key: str = "") -> Iterator[str]:
    """Yield the keys at which pydantic has taken true for 1.

    Its strict mode would refuse the command line's text.
    """
    if isinstance(given, bool) and not isinstance(checked, bool):
        yield key
    elif isinstance(given, dict):
        for name, value in given.items():
            inside = checked.get(name, value) if isinstance(checked, dict) else getattr(checked, name, value)
            yield from truths_taken_as_numbers(value, inside, f"{key}.{name}".lstrip("."))
    elif isinstance(given, list) and isinstance(checked, list | tuple):
        for value, inside in zip(given, checked, strict=False):
            yield from truths_taken_as_numbers(value, inside, key)
