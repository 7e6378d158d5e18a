"""Loads the config of a command that takes --config, --configfile and --directory as `run` does."""

import os
from dataclasses import dataclass
from pathlib import Path

from goodlearner.config.arguments import overrides, parse
from goodlearner.studies.loading import Config, load_config


@dataclass(frozen=True)
class Invocation:
    """A command's positional `arguments`, and the config values that its options give."""

    arguments: list[str]
    values: dict
    is_stated: bool  # whether the command line has --config or --configfile

    @classmethod
    def enter(cls, command: str, words: list[str]) -> "Invocation":
        """Read the options, and move into their --directory, from which the config's paths start."""
        options = parse(words, command)
        values = overrides(options)
        os.chdir(options.directory)
        return cls(options.targets, values, bool(options.config or options.configfile))

    def config(self) -> Config:
        return load_config(self.values)

    def results_folders(self) -> list[Path]:
        """Return the stated config's folder, or else every folder in results/."""
        return [self.config().results] if self.is_stated else sorted(Path("results").glob("*/"))
