"""Applies to a study's steps what enters their hashes from outside: the precision, and older revisions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from goodlearner.core.descriptions.models import Model, Precision
from goodlearner.core.descriptions.revisions import EQUIVALENT_REVISIONS, REVISIONS
from goodlearner.core.descriptions.steps import Step, rewritten, under_revisions
from goodlearner.core.workspace import Workspace
from goodlearner.studies.base import Steps
from goodlearner.studies.loading import Config


def with_precision(precision: Precision, step: Step) -> Step:
    return replace(step, precision=precision) if isinstance(step, Model) else step


def finished_equivalent(workspace: Workspace, step: Step) -> Step:
    """Return an equivalent model of an older revision, if that is finished and this one is not begun."""
    if not isinstance(step, Model) or workspace.folder(step).exists():
        return step
    older = under_revisions(REVISIONS | EQUIVALENT_REVISIONS, step)
    return older if workspace.has_summary(older) else step


def as_configured(steps: Steps, config: Config) -> Steps:
    revisions, precision = config.revisions, config.general.training_precision
    changes: list[Callable[[Step], Step]] = []
    # A run that did not know of this entry left the precision out of its hashes.
    if precision != "auto" and (revisions is None or "Model.fp32" in revisions):
        changes.append(partial(with_precision, precision))
    if revisions is not None and any(revisions.get(name, 1) != now for name, now in REVISIONS.items()):
        changes.append(partial(under_revisions, revisions))
    if config.is_saved:
        changes.append(partial(finished_equivalent, config.workspace))
    for change in changes:
        done: dict[str, Step] = {}
        steps = {key: rewritten(step, change, done) for key, step in steps.items()}
    return steps
