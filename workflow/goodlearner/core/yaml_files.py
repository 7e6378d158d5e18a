"""Reads YAML for a config.

A key may not come twice, and a name such as 1.10 or 007 stays as it was written.
"""

import json
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from goodlearner.core.errors import UserError
from goodlearner.core.files import Json

TAG = "tag:yaml.org,2002:"
PLAIN_NUMBER = re.compile(r"\d+(\.\d*)?")


MOST_VALUES, DEEPEST = 100_000, 50  # once its aliases are expanded; a saved config has about 2,000 values


def check_size(document: yaml.Node) -> None:
    """Refuse a document whose nested aliases would take gigabytes, or would never end."""
    pending, values = [(document, 0)], 0
    while pending:
        node, depth = pending.pop()
        if depth > DEEPEST:
            raise ValueError(f"it is nested more than {DEEPEST} deep")
        if isinstance(node, yaml.CollectionNode):
            inside = chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value
            pending += [(each, depth + 1) for each in inside]
            values += len(node.value)
        if values > MOST_VALUES:
            raise ValueError(f"with its aliases expanded, it has over {MOST_VALUES:,} values")


class FileLoader(yaml.SafeLoader):
    def get_single_node(self) -> yaml.Node | None:
        try:
            document = super().get_single_node()
        except RecursionError:
            raise ValueError(f"it is nested more than {DEEPEST} deep") from None
        if document:
            check_size(document)
        return document

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        lines: dict[str, int] = {}
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode) and key.value != "<<"):
            if key.value in lines:
                where = f"on lines {lines[key.value]} and {key.start_mark.line + 1}"
                raise ValueError(f"the key `{key.value}` is given twice, {where}. Join the two.")
            lines[key.value] = key.start_mark.line + 1
        return super().construct_mapping(node, deep)

    def construct_number(self, node: yaml.ScalarNode) -> Any:
        """Keep a number as text if it would lose digits. A key that needs a number converts it later."""
        number = yaml.SafeLoader.yaml_constructors[node.tag](self, node)
        return node.value if PLAIN_NUMBER.fullmatch(node.value) and str(number) != node.value else number

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        super().flatten_mapping(node)
        # A merged key that is overridden would count twice when an alias brings this node back.
        node.value = list({str(key.value): (key, value) for key, value in node.value}.values())


for kind in ("int", "float"):
    FileLoader.add_constructor(TAG + kind, FileLoader.construct_number)
FileLoader.add_constructor(TAG + "timestamp", lambda loader, node: node.value)


class ArgumentLoader(FileLoader):
    """Reads every value but `null` as text, as Snakemake's command line does, so that `no` is Norwegian."""

    yaml_implicit_resolvers = {first: [(TAG + "null", re.compile("(null|~)$"))] for first in "n~"}


def overlaid(base: Any, top: Any) -> Any:
    """Lay `top` over `base`. Mappings merge key by key, and anything else is replaced."""
    if not (isinstance(base, dict) and isinstance(top, dict)):
        return top
    return base | {key: overlaid(base.get(key), value) for key, value in top.items()}


def value_at(values: Any, path: str) -> Any:
    """Return the value of a key that is written with dots, or None if it is not there."""
    for key in path.split("."):
        values = values.get(key) if isinstance(values, dict) else None
    return values


def nested(path: str, value: Any) -> Any:
    """Return the mapping in which a key that is written with dots has `value`."""
    for key in reversed(path.split(".")):
        value = {key: value}
    return value


def from_file(path: Path) -> Json:
    try:
        text = path.read_text(encoding="utf-8-sig")
        # JSON is YAML but for its tabs, which it allows only as white space.
        values = yaml.load(text.replace("\t", " ") if path.suffix == ".json" else text, FileLoader) or {}
    except yaml.MarkedYAMLError as error:  # its own message quotes the line, which may hold a key
        where = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = ", ".join(filter(None, [error.context, error.problem]))
        raise UserError(f"could not read the config {path}{where}: {problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"could not read the config {path}: {error}") from None
    if not isinstance(values, dict):
        raise UserError(f"{path} must hold keys and values")
    if "__use_yte__" in values:  # a template, which Snakemake fills in
        from snakemake.common.configfile import load_configfile

        values = load_configfile(path)
    plain: Json = json.loads(json.dumps(values, default=str))  # with text for keys, and without shared parts
    return plain


def from_argument(entry: str) -> Json:
    key, equals, text = entry.partition("=")
    if not equals:
        given = f", not `{entry}`" if re.fullmatch(r"[\w./-]+", entry) else ""  # anything else may hold a key
        raise UserError(f"`--config` takes KEY=VALUE{given}. Put targets before it.")
    try:
        return {key: yaml.load(text, ArgumentLoader)}
    except yaml.YAMLError:
        return {key: text}
    except ValueError as error:
        raise UserError(f"in `--config {key}=`, {error}") from None


def read_overrides(files: Iterable[Path], entries: Iterable[str]) -> Json:
    values: Json = {}
    for layer in [*map(from_file, files), *map(from_argument, entries)]:
        values = overlaid(values, layer)
    return values
