"""Loads the config: lays the user's values over a preset, checks them, and chooses any automatic bins."""

from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, TypeVar

from pydantic import (
    ValidationError,
    create_model,
)

from goodlearner.config.arguments import MAY_HOLD_SECRETS
from goodlearner.config.completion import (
    FIRST_STUDIES,
    Filler,
    filled,
    lacking,
    present_default,
    released_default,
)
from goodlearner.config.corpora import CorpusLibrary
from goodlearner.config.general import General, preset
from goodlearner.config.messages import explain, truths_taken_as_numbers
from goodlearner.config.section import Section
from goodlearner.config.sweeps import points_of
from goodlearner.core.descriptions.data import CorpusSurvey
from goodlearner.core.descriptions.steps import as_made_under
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json
from goodlearner.core.store.records import Records
from goodlearner.core.workspace import Workspace
from goodlearner.core.yaml_files import nested, overlaid
from goodlearner.registry import Registry
from goodlearner.runtime.plugins import Plugin, installed_plugins, with_plugins
from goodlearner.studies import length
from goodlearner.studies.builtin import our_registry
from goodlearner.studies.corpus_defaults import LENGTH_SECTIONS, fitted_preset

Checked = TypeVar("Checked", bound=Section)


@dataclass(frozen=True)
class Config:
    general: General
    sections: dict[str, Section]  # each study's
    library: CorpusLibrary
    values: Json  # the preset's and the user's, before checking
    stated: Json | None = None  # the user's alone
    revisions: dict[str, int] | None = None  # those of an earlier run, in place of the code's
    plugins: tuple[Plugin, ...] = ()
    is_saved: bool = False  # it is the config.yaml of a results folder, perhaps with changes
    registry: Registry = field(default_factory=our_registry, repr=False, compare=False)
    summaries_from: Workspace | None = None  # in place of its results folder

    @cached_property
    def variants(self) -> list[tuple[dict[str, str], "Config"]]:
        """The key columns and the config of each combination of the `sweep`."""
        found = []
        for point, values in points_of(self.general.sweep, self.values):
            try:
                config = self.with_values(values)
            except UserError as error:
                where = ", ".join(
                    key if key.startswith(MAY_HOLD_SECRETS) else f"{key} = {value}"
                    for key, value in point.items()
                )
                raise UserError(f"in `sweep`, with {where}: {error}") from None
            self.library.checksums |= config.library.checksums
            found.append((point, config))
        return found

    def with_values(self, values: Json) -> "Config":
        """Return a config of the same origin with other `values`, such as a combination of its sweep."""
        other = checked_config(values, self.library.remembered, self.registry)
        return replace(
            self, general=other.general, sections=other.sections, library=other.library, values=other.values
        )

    def length_settings(self, path: str) -> length.Settings:
        """Return one of `LENGTH_SECTIONS`."""
        study, *inside = path.split(".")
        settings = reduce(getattr, inside, self.sections[study])
        assert isinstance(settings, length.Settings)
        return settings

    @cached_property
    def awaited_surveys(self) -> dict[str, list[CorpusSurvey]]:
        """For each section whose bins are placeholders, the steps whose summaries will decide them.

        The combinations of a sweep are compared bin by bin, so they share their bins.
        """
        awaited = {}
        for path in (path for path in LENGTH_SECTIONS if self.length_settings(path).bin_choice):
            configs = [config for _, config in self.variants] or [self]
            awaited[path] = list(dict.fromkeys(each.length_settings(path).survey for each in configs))
        return awaited

    @property
    def results(self) -> Path:
        return Path("results", self.general.name)

    @property
    def workspace(self) -> Workspace:
        """A workspace that is enough to find and read the steps' folders."""
        return self.summaries_from or Workspace(str(self.results))

    @property
    def label(self) -> str:
        """The words that stand on every table and figure, so that a small run is never taken for the
        thesis's.
        """
        general = self.general
        named = f"{general.name}, " if general.name != general.preset else ""
        return f"{named}preset {general.preset}" + (f": {general.caveat}" if general.caveat else "")


def checked(model: type[Checked], values: Json, library: CorpusLibrary | None = None) -> Checked:
    try:
        section = model.model_validate(values, context=library)
    except ValidationError as error:
        raise UserError(explain(error, model)) from None
    if key := next(truths_taken_as_numbers(values, section), None):
        raise UserError(f"config key `{key}`: needs a number, not a truth value")
    return section


def stated_in_full(values: Json, registry: Registry, filler: Filler = present_default) -> Json:
    studies = {name: study for name, study in registry.studies.items() if name in values}
    general: Json = filled(General, values, filler)
    return general | {
        name: filled(study.settings, values[name], filler, f"{name}.") for name, study in studies.items()
    }


def is_saved(values: Json, registry: Registry) -> bool:
    """Tell whether a config has a name and the whole of every study, as that of a results folder has."""
    return "name" in values and all(
        isinstance(values.get(name), dict)
        and set(lacking(registry.studies[name].settings, values[name]))
        <= set(registry.studies[name].foundations)
        for name in FIRST_STUDIES
    )


def with_preset(overrides: Json, registry: Registry) -> Json:
    """Lay the user's values over their preset.

    A saved config takes only the studies that it lacks from there.
    """
    chosen = str(overrides.get("preset", "laptop"))
    base = overlaid(
        {name: study.defaults_under(chosen) for name, study in registry.studies.items()}, preset(chosen)
    )
    if not is_saved(overrides, registry):
        merged: Json = overlaid(fitted_preset(base, overrides), overrides)
        return merged
    new_studies = {name: base[name] for name in registry.studies if name not in overrides}
    return {"preset": chosen} | stated_in_full(overrides, registry, released_default) | new_studies


def plugins_of(overrides: Json) -> tuple[Plugin, ...]:
    if not isinstance(files := overrides.get("plugins") or [], list):
        raise UserError("config key `plugins`: needs a list of Python files")
    return (*installed_plugins(), *(Plugin.of_file(str(file)) for file in files))


def load_config(
    overrides: Json,
    remembered: Json | None = None,
    plugins: tuple[Plugin, ...] | None = None,
    revisions: dict[str, int] | None = None,
) -> Config:
    """Lay the user's `overrides` over their preset, and check the result.

    An earlier run is loaded with the checksums that it `remembered`, and its own `plugins` and `revisions`.
    """
    plugins = plugins_of(overrides) if plugins is None else plugins
    registry = with_plugins(our_registry(), plugins)
    if taken := registry.studies.keys() & General.model_fields.keys():
        raise UserError(
            f"the name `{min(taken)}` is a general config key. Rename that study in your plug-in."
        )
    config = checked_config(with_preset(overrides, registry), remembered, registry)
    config = replace(config, stated=overrides, is_saved=is_saved(overrides, registry))
    return with_chosen_bins(replace(config, plugins=plugins, revisions=revisions))


def with_chosen_bins(config: Config) -> Config:
    """Return the config with real bins in place of placeholders, where its results folder has the surveys."""
    values, records = config.values, Records(config.workspace)
    for path, surveys in config.awaited_surveys.items():
        if config.revisions is not None:
            surveys = [as_made_under(config.revisions, each) for each in surveys]
        if (choice := config.length_settings(path).bin_choice) and not any(map(records.fault, surveys)):
            bounds = choice.bounds(list(map(config.workspace.summary, surveys)))
            values = overlaid(values, nested(f"{path}.bins", bounds))
    return config if values is config.values else config.with_values(values)


def checked_config(values: Json, remembered: Json | None, registry: Registry) -> Config:
    """Check values that already include their preset's. Other modules call `load_config` instead."""
    # The studies name corpora, so they are checked second.
    unchecked: Json = dict.fromkeys(registry.studies, (Any, ...))
    general = checked(create_model("Config", __base__=General, **unchecked), values)
    library = CorpusLibrary(
        general.corpora, general.downloads, remembered, general.text_edition, general.group_near_duplicates
    )
    library.registry = registry
    sections: dict[str, Section] = {}

    def section(name: str) -> Section:
        if name not in sections:
            study, given = registry.studies[name], values[name]
            if isinstance(given, dict):
                given = {other: section(other) for other in study.foundations} | given
            typed: Json = {name: (study.settings, ...)}
            sections[name] = getattr(
                checked(create_model(name, __base__=Section, **typed), {name: given}, library), name
            )
        return sections[name]

    return Config(
        general, {name: section(name) for name in registry.studies}, library, values, registry=registry
    )
