"""Fills the cache with all that `all` needs from the network: `prefetch.py CONFIG DEVICE`."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from goodlearner.core.arguments import json_argument
from goodlearner.core.descriptions.data import Entities, Ranking
from goodlearner.core.descriptions.models import Comet
from goodlearner.core.descriptions.sources import File
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.descriptions.systems import HuggingFace, HuggingFaceInference
from goodlearner.core.download import fetch
from goodlearner.core.errors import UserError, exit_status, final_error
from goodlearner.core.locations import JOB
from goodlearner.pipeline.planning.plan import Plan, Request
from goodlearner.runtime.hub import fetched_mark
from goodlearner.runtime.launch import overlay_variables, prefix_of
from goodlearner.runtime.overlays import for_scoring
from goodlearner.studies.loading import load_config


def loaded_by(step: Step) -> object:
    """Return the model or program that only the step's own worker knows how to fetch, if there is one."""
    match step:
        case (
            Entities(tagger=needed)
            | Comet(scorers=needed)
            | Ranking(method=needed)
            | HuggingFaceInference(model=needed)
        ):
            return needed
    return None


def prefetch(plan: Plan) -> None:
    """Fetch everything that a plan needs.

    One failure does not stop the rest, and all are reported at the end.
    """
    workspace, problems = replace(plan.workspace, scheduled=True), []
    probed = (system for step in plan.outline.values() for system in step.parts(HuggingFace))
    loaders = {
        loaded_by(step): step
        for step in [*plan.pending, *map(HuggingFaceInference, probed)]
        if loaded_by(step)
    }
    files = {(file.name, file.identity): file for step in plan.pending for file in step.parts(File)}
    environments = {step.environment for step in plan.pending if step.environment}

    def load(step: Step) -> None:
        job = workspace.job(step)
        answer = subprocess.run(
            [sys.executable, "-P", JOB, job, "--call", "prefetch"], stderr=subprocess.PIPE, text=True
        )
        if answer.returncode:
            raise UserError(final_error(answer.stderr) or answer.stderr.strip()[-1000:])
        if mark := fetched_mark(step):
            mark.touch()

    tasks: list[Callable[[], object]] = [partial(fetch, file) for file in files.values()]
    tasks += [partial(prefix_of, name, workspace) for name in sorted(environments)]
    scored = {str(for_scoring(step)): step for step in plan.pending if step.environment == "fairseq"}
    tasks += [partial(overlay_variables, step, workspace) for step in scored.values()]
    tasks += [partial(load, step) for step in loaders.values()]
    for task in tasks:
        try:
            task()
        except UserError as error:
            problems.append(str(error))
    if problems:
        raise UserError("\n".join(["everything was fetched but this:", *dict.fromkeys(problems)]))


def main() -> int:
    config = load_config(json_argument(sys.argv[1]) | {"device": sys.argv[2]})
    prefetch(Plan(config, lambda: Request(["all"])))
    return 0


if __name__ == "__main__":
    sys.exit(exit_status(main))
