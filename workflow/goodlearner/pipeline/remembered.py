"""Finds the config that last made each target, for the commands that only draw."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from goodlearner.core.errors import UserError
from goodlearner.core.files import Json
from goodlearner.core.store.records import Records
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.saved import saved_runs
from goodlearner.pipeline.targets import configured_targets
from goodlearner.studies.loading import Config


def remembered_targets(
    results: Path, overrides: Json | None, given: Config | None
) -> dict[str, ConfiguredTarget]:
    """Return each target under the config that last made it, with `overrides` if the scores for that exist
    too.

    A target that no saved config has scores for comes under the `given` one, or else under the latest.
    """
    runs = saved_runs(results)

    @cache
    def under(index: int, is_changed: bool) -> dict[str, ConfiguredTarget]:
        if not is_changed:
            return configured_targets(runs[index].loaded(results))
        with suppress(UserError):  # the overrides do not fit that config
            return configured_targets(runs[index].loaded(results, overrides)) if overrides else {}
        return {}

    fallback = configured_targets(given) if given else under(0, False)
    records, found = Records(next(iter(fallback.values())).config.workspace), {}
    for name in {**fallback, **(under(0, False) if runs else {})}:
        indices = [index for index, run in enumerate(runs) if run.asked_for(name)] + ([0] if runs else [])
        candidates = (under(index, is_changed).get(name) for index in indices for is_changed in (True, False))
        scored = (each for each in candidates if each and all(map(records.is_finished, each.steps.values())))
        found[name] = next(scored, None) or fallback.get(name) or under(0, False)[name]
    return found
