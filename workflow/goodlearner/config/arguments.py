"""Reads the targets and the config layers from a command line, as a run would."""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from goodlearner.core.descriptions.systems import is_outside
from goodlearner.core.files import Json
from goodlearner.core.locations import ROOT
from goodlearner.core.secrets import default_labels, sealed
from goodlearner.core.yaml_files import from_argument, from_file, read_overrides

MAY_HOLD_SECRETS = ("systems", "downloads", "sweep")  # config keys


def parse(arguments: list[str], command: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"goodlearner {command}")
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--configfile", "--configfiles", nargs="+", default=[], type=Path)
    parser.add_argument("--config", "-C", nargs="*", default=[])
    parser.add_argument("--directory", "-d", default=".")
    parser.add_argument("--profile")
    return parser.parse_args(arguments)


def system_labels(systems: list[Any]) -> list[str]:
    """Return a name for each of a list of `systems`.

    An entry that names no kind of system may be a command without its `cmd:`, which could hold a key. It gets
    a number.
    """
    names = [str(each.get("system", "") if isinstance(each, dict) else each) for each in systems]
    return default_labels([name if is_outside(name) else str(number) for number, name in enumerate(names, 1)])


def without_secrets(values: Json) -> Json:
    """Seal a config's commands and addresses, because it goes to every job and is saved with the results."""
    if isinstance(systems := values.get("systems"), list):
        values = values | {"systems": dict(zip(system_labels(systems), systems, strict=True))}
    return values | {key: sealed(values[key]) for key in MAY_HOLD_SECRETS if key in values}


def sealed_entry(entry: str) -> str:
    """Return a `--config` entry that means the same to this process and its jobs, and that can be logged."""
    ((key, value),) = from_argument(entry).items()
    if key not in MAY_HOLD_SECRETS or sealed(value) == value:
        return entry
    return f"{key}={json.dumps(sealed(value), ensure_ascii=False)}"


def holds_secrets(config_file: Path) -> bool:
    values = from_file(config_file)
    return any(sealed(values[key]) != values[key] for key in MAY_HOLD_SECRETS if key in values)


def layered(files: Iterable[Path], entries: Iterable[str], directory: str = ".", own: bool = True) -> Json:
    """Merge the project's config.yaml, the working folder's `own`, `--configfile` and `--config`, in that
    order.
    """
    local = Path(directory, "config.yaml")
    local_files = [local] if own and local.exists() else []
    return without_secrets(read_overrides([ROOT / "config.yaml", *local_files, *files], entries))


def overrides(options: argparse.Namespace) -> Json:
    return layered(options.configfile, options.config, options.directory)
