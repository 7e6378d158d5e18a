"""The config key that a warning tells the user to change.

Studies borrow each other's settings, and a step does not record which keys made it. So each key is tried out.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from goodlearner.config.section import Section
from goodlearner.config.sweeps import points_of
from goodlearner.core.descriptions.models import Model
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.errors import UserError
from goodlearner.core.yaml_files import value_at
from goodlearner.pipeline.configured_target import ConfiguredTarget


def in_full(configured: ConfiguredTarget, key: str) -> str:
    return ".".join(filter(None, [configured.target.nested_in, key]))


def sections_of(configured: ConfiguredTarget) -> dict[str, Section]:
    """Return the config sections that a target's settings may come from: its own, then those that it builds
    on.
    """
    config, target = configured.config, configured.target
    available = dict(config.sections[target.nested_in]) if target.nested_in else config.sections

    def with_foundations(name: str) -> list[str]:
        below = config.registry.studies[name].foundations
        return [name, *(each for other in below for each in with_foundations(other))]

    return {
        name: available[name]
        for name in with_foundations(target.part or configured.study)
        if name in available
    }


def changes(configured: ConfiguredTarget, step: Step, key: str, value: float) -> bool:
    config, sweep = configured.config, configured.config.general.sweep
    [(_, values)] = points_of({key: [value]}, config.values)
    try:
        other = replace(configured, config=config.with_values(values | {"sweep": sweep}), described={})
        return key in sweep or step.folder not in other.lineage
    except UserError:  # the value is past a limit, which says nothing of the key
        return False


def key_behind(configured: ConfiguredTarget, step: Step, names: list[str], value: float) -> str:
    """Return the first key with one of `names` whose change would change `step`. The key now has `value`."""
    keys = [
        in_full(configured, f"{section}.{name}")
        for section, settings in sections_of(configured).items()
        for name in names
        if hasattr(settings, name.partition(".")[0])
    ]
    *doubtful, last = keys or names
    return next((key for key in doubtful if changes(configured, step, key, value + 1)), last)


def recipe_key(configured: ConfiguredTarget, model: Model, name: str) -> str:
    """Return the key that sets a field of a model's recipe. A study's own `recipe_changes` come first."""
    own = (key for settings in sections_of(configured).values() for key, _ in settings)
    holders = [*dict.fromkeys(key for key in own if key.endswith("recipe_changes")), "recipe"]
    return key_behind(configured, model, [f"{key}.{name}" for key in holders], getattr(model.recipe, name))


def keys_with(value: int, values: Any, path: str) -> Iterator[str]:
    """Yield the keys under `path` that have this value."""
    if isinstance(values, dict):
        for name, inside in values.items():
            yield from keys_with(value, inside, f"{path}.{name}")
    elif str(values) == str(value):
        yield path


def updates_key(configured: ConfiguredTarget, model: Model, updates: int) -> str:
    """Return the key that gave `model` its number of updates. A study may have several such keys."""
    sections = [in_full(configured, name) for name in sections_of(configured)]
    found = (
        key for each in sections for key in keys_with(updates, value_at(configured.config.values, each), each)
    )
    *doubtful, last = [key for key in found if "updates" in key] or [f"{sections[0]}.recipe.updates"]
    return next((key for key in doubtful if changes(configured, model, key, updates + 1)), last)
