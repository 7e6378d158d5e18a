"""Saves and loads the configs that made a results folder's targets."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import yaml

from goodlearner import FORMAT
from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.files import Json, atomically, write_json
from goodlearner.core.locks import holding
from goodlearner.core.store.migration import runs_in
from goodlearner.core.workspace import READABLE_CONFIG, RECORD
from goodlearner.core.yaml_files import overlaid
from goodlearner.runtime.plugins import Plugin
from goodlearner.studies.loading import Config, load_config, stated_in_full

SAVING = ".saving"


@dataclass(frozen=True)
class SavedRun:
    config: Json
    files: dict[str, str]  # the checksums of the user's
    revisions: dict[str, int]
    targets: list[str] | None  # None stands for all
    plugins: list[str] = field(default_factory=list)  # by their hashes

    def loaded(self, results: Path, overrides: Json | None = None) -> Config:
        """Load this run's config.

        It needs none of the user's files and environments, which a copy may lack.
        """
        fixed = {"preset": self.config.get("preset", "laptop"), "name": results.name, "environments": {}}
        plugins = tuple(Plugin.stored(results, code) for code in self.plugins)
        config = load_config(
            overlaid(self.config, overrides or {}) | fixed, self.files, plugins, self.revisions
        )
        return replace(config, stated=None)

    def asked_for(self, target: str) -> bool:
        return self.targets is None or target in self.targets


def saved_runs(results: Path) -> list[SavedRun]:
    """Return the runs that a results folder remembers, the latest first."""
    return [SavedRun(**run) for run in runs_in(results)]


def joined(latest: SavedRun, earlier: list[SavedRun]) -> list[SavedRun]:
    """Add a run to the earlier ones.

    Of the runs with one config, only the last to ask for a target keeps it.
    """
    assert latest.targets is not None
    runs = [latest]
    for run in earlier:
        if run.targets is None or replace(run, targets=latest.targets) != latest:
            runs.append(run)
        elif len(runs) == 1:
            runs[0] = replace(latest, targets=sorted({*run.targets, *latest.targets}))
        elif left := sorted({*run.targets} - {*latest.targets}):
            runs.append(replace(run, targets=left))
    return runs


def run_of(config: Config, targets: Iterable[str]) -> SavedRun:
    values = json.loads(json.dumps(stated_in_full(config.values, config.registry)))  # without YAML's anchors
    plugins = [each.code for each in config.plugins]
    return SavedRun(values, config.library.checksums, dict(REVISIONS), sorted(targets), plugins)


def save_config_of_drawing(config: Config, target: str) -> None:
    """Save what the start of the run could not: bins that were chosen since, or a config inside a module."""
    with holding(config.results / SAVING):
        own = run_of(config, [target])
        saved = next((run for run in saved_runs(config.results) if run.asked_for(target)), None)
        if not (saved and saved.config == own.config and own.files.items() <= saved.files.items()):
            save_config(config, [target])


def save_config(config: Config, targets: Iterable[str] = ()) -> None:
    config.results.mkdir(parents=True, exist_ok=True)
    run = run_of(config, targets)
    for plugin in config.plugins:
        plugin.store(config.results)
    latest, *earlier = map(vars, joined(run, saved_runs(config.results)))
    write_json(config.results / RECORD, {"format": FORMAT, **latest, "earlier": earlier}, indent=None)
    with atomically(config.results / READABLE_CONFIG) as partial:
        partial.write_text(yaml.safe_dump(run.config, sort_keys=False))


def saved_config(results: Path) -> Config | None:
    """Return the config that last ran in a results folder, if any did."""
    runs = saved_runs(results)
    return runs[0].loaded(results) if runs else None
