"""All the tables and figures under one config, and the names that group them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from goodlearner.core.descriptions.models import Model
from goodlearner.core.descriptions.steps import Step, lineage
from goodlearner.core.errors import UserError, nearest
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.swept import SweptTarget
from goodlearner.studies.loading import Config

QUICKSTART = ["table_4_1", "figure_4_4"]
OTHER_TARGETS = ("fetch", "report")
MOST_STEPS = 50_000  # the thesis has 1,500


def configured_targets(config: Config) -> dict[str, ConfiguredTarget]:
    kind = SweptTarget if config.general.sweep else ConfiguredTarget
    found = [
        kind(target, name, config)
        for name, study in config.registry.studies.items()
        for target in study.targets
    ]
    return {each.target.name: each for each in sorted(found, key=lambda each: each.target.reading_order)}


def check_step_count(chosen: Iterable[ConfiguredTarget]) -> None:
    """Refuse targets with far too many steps, before they have all been described."""
    counts: dict[int, set[str]] = defaultdict(set)
    for configured in chosen:
        counts[len(configured.seeds)] |= {
            step.folder for step in configured.steps_for(configured.seeds[0]).values()
        }
        if sum(seeds * len(folders) for seeds, folders in counts.items()) > MOST_STEPS:
            raise UserError(
                f"the targets need over {MOST_STEPS:,} steps. Give fewer `seeds`, or smaller grids."
            )


def all_steps(chosen: Iterable[ConfiguredTarget]) -> dict[str, Step]:
    check_step_count(chosen := list(chosen))
    return lineage(step for configured in chosen for step in configured.steps.values())


def no_such_target(target: str, known: Iterable[str]) -> UserError:
    name = re.sub(r"\.[a-z]+$", "", Path(target).name)
    spelled = "_".join(re.findall(r"[a-z]+|\d+", name.lower()))  # such as figure4.4
    return UserError(f"there is no target `{target}`. {nearest(spelled, [*known, *OTHER_TARGETS])}")


def named_targets(
    configured_targets: dict[str, ConfiguredTarget], targets: Iterable[str], strict: bool = True
) -> list[ConfiguredTarget]:
    """Return the configured targets that `targets` ask for by name, by group or by path."""
    meanings = groups(configured_targets) | {
        file: [name] for name, each in configured_targets.items() for file in each.files
    }
    if strict and (unknown := {*targets} - {*meanings, *OTHER_TARGETS}):
        raise no_such_target(min(unknown), groups(configured_targets))
    names = {name for target in targets for name in meanings.get(target, [])}
    return [configured for name, configured in configured_targets.items() if name in names]


def models_by_study(chosen: Iterable[ConfiguredTarget]) -> dict[str, list[Model]]:
    """Group the models of some targets by study. A model that studies share counts for the first."""
    owners: dict[str, tuple[str, Model]] = {}
    for configured in chosen:
        for folder, step in configured.lineage.items():
            if isinstance(step, Model):
                owners.setdefault(folder, (configured.study, step))
    studies: dict[str, list[Model]] = {}
    for study, model in owners.values():
        studies.setdefault(study, []).append(model)
    return studies


def groups(configured_targets: dict[str, ConfiguredTarget]) -> dict[str, list[str]]:
    """Return every name that can be asked for, with the targets that it stands for."""
    grouped = {"quickstart": QUICKSTART}
    for name, configured in configured_targets.items():
        for group in configured.target.groups:
            grouped.setdefault(group, []).append(name)
    return grouped | {name: [name] for name in configured_targets}
