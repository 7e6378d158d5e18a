"""Targets and config from a command line, read as a run reads them."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path

from goodlearner.config.reading import read_overrides
from goodlearner.core.files import Json
from goodlearner.core.locations import ROOT
from goodlearner.core.secrets import default_labels, sealed

NESTED = "GOODLEARNER_NESTED"  # inside another workflow, whose config.yaml is not ours


def parse(arguments: list[str], command: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"goodlearner {command}")
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--configfile", "--configfiles", nargs="+", default=[], type=Path)
    parser.add_argument("--config", "-C", nargs="*", default=[])
    parser.add_argument("--directory", "-d", default=".")
    parser.add_argument("--profile")
    return parser.parse_args(arguments)


def without_commands(values: Json) -> Json:
    """They may hold a key, and a config is passed to every job and saved with the results."""
    systems = values.get("systems")
    if isinstance(systems, list):
        names = [str(each.get("system", "") if isinstance(each, dict) else each) for each in systems]
        values = values | {"systems": dict(zip(default_labels(names), systems, strict=True))}
    return values | {key: sealed(values[key]) for key in ("systems", "sweep") if key in values}


def layered(files: Iterable[Path], entries: Iterable[str], directory: str = ".", own: bool = True) -> Json:
    """The project's config.yaml, the working folder's `own`, `--configfile` and `--config`, in turn."""
    local = Path(directory, "config.yaml")
    local_files = [local] if own and local.exists() and NESTED not in os.environ else []
    return without_commands(read_overrides([ROOT / "config.yaml", *local_files, *files], entries))


def overrides(options: argparse.Namespace) -> Json:
    return layered(options.configfile, options.config, options.directory)
