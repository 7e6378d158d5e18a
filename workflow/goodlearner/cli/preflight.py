"""Checks what Snakemake would fail on before it reads the workflow, such as a read-only folder."""

import argparse
import os
from pathlib import Path

from goodlearner.core.errors import UserError
from goodlearner.core.locations import is_writable, writable_cache
from goodlearner.core.yaml_files import read_overrides


def prepare_for_snakemake(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--configfile", "--configfiles", nargs="*", default=[], type=Path)
    parser.add_argument("--config", "-C", nargs="*", default=[])
    options = parser.parse_known_args(arguments)[0]
    if not is_writable(options.directory / ".snakemake"):
        folder = options.directory.absolute()
        raise UserError(f"{folder} is read-only. Run in another folder, or name one with --directory.")
    # Snakemake's own reader has no limits, and its errors quote keys.
    read_overrides(options.configfile, options.config)
    leave_read_only_home()


def leave_read_only_home() -> None:
    """Move XDG_CACHE_HOME, under which Snakemake and pip keep their caches, if it cannot be written to."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
    if not is_writable(usual / "snakemake"):
        os.environ.setdefault("GOODLEARNER_CACHE", str(usual / "goodlearner"))
        os.environ["XDG_CACHE_HOME"] = str(writable_cache("other-tools"))
