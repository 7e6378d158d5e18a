"""Targets and config from a command line, read as Snakemake reads them."""

import argparse
from pathlib import Path

import yaml

from goodlearner.config.loading import overlaid
from goodlearner.errors import UserError
from goodlearner.files import Json
from goodlearner.locations import ROOT


def parse(arguments: list[str], command: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"goodlearner {command}")
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--configfile", "--configfiles", nargs="+", default=[], type=Path)
    parser.add_argument("--config", "-C", nargs="*", default=[])
    parser.add_argument("--directory", "-d", default=".")
    parser.add_argument("--profile")
    return parser.parse_args(arguments)


def overrides(options: argparse.Namespace) -> Json:
    """In the Snakefile's order."""
    from snakemake.cli import parse_config  # slow to import

    own = [path for path in [Path(options.directory, "config.yaml")] if path.exists()]
    values: Json = {}
    try:
        for path in [ROOT / "config.yaml", *own, *options.configfile]:
            with path.open("rb") as file:
                if not isinstance(given := yaml.safe_load(file) or {}, dict):
                    raise UserError(f"{path} must hold keys and values")
            values = overlaid(values, given)
        merged: Json = overlaid(values, parse_config(options.config))
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"could not read the config: {error}") from None
    return merged
