"""Checks a run's requirements and prepares its results folder, before the first job."""

import shutil
from pathlib import Path

from goodlearner.core.descriptions.steps import Step
from goodlearner.core.errors import UserError
from goodlearner.core.locks import try_lock
from goodlearner.core.store.lifecycle import AFRESH, RESTORE, keep_log
from goodlearner.core.store.migration import migrate
from goodlearner.core.workspace import RUNNING
from goodlearner.pipeline.planning.plan import Plan
from goodlearner.pipeline.running.corpus_copies import is_copy_of
from goodlearner.pipeline.running.graph import Graph
from goodlearner.pipeline.saved import save_config, saved_runs
from goodlearner.runtime.cards import require_supported_cards
from goodlearner.runtime.gpus import require_visible_gpus, resolved_device
from goodlearner.runtime.launch import own_build
from goodlearner.runtime.requirements import check_engine


def mark_as_running(results: Path) -> None:
    """Mark a results folder as in use until this process ends, so that `clean` leaves it alone."""
    results.mkdir(parents=True, exist_ok=True)
    if try_lock(results / RUNNING, shared=True) is None:
        raise UserError(f"`goodlearner clean` is at work in {results}. Run this again when it has ended.")


def leave_requests(step: Step, plan: Plan) -> None:
    """Tell a step's job that it may not end at once, since Snakemake does not say why it starts a job."""
    if not (folder := plan.workspace.folder(step)).exists():
        return
    keep_log(folder)
    task, fault = plan.tasks.get(step.folder), plan.records.fault(step)
    requests = {AFRESH: task and task.kind == "force", RESTORE: task and fault and fault.kind == "incomplete"}
    for name, is_made in requests.items():
        if is_made:
            (folder / name).touch()
        else:
            (folder / name).unlink(missing_ok=True)


def remove_outdated_corpora(graph: Graph) -> None:
    """Remove the copies of what an earlier config meant by a name, unless this run writes them anew."""
    plan = graph.plan
    drawn_from = (name for configured in plan.requested for name in graph.corpora_to_show(configured))
    for name in plan.corpora.keys() - {*plan.requested_corpora, *drawn_from}:
        folder = Path(plan.results, "corpora", name)
        if folder.exists() and not is_copy_of(folder, plan.workspace.folder(plan.corpora[name])):
            shutil.rmtree(folder)


def check_requirements(plan: Plan) -> None:
    if plan.request.touches:
        raise UserError("`--touch` cannot mark anything as made: each step's record must fit its files.")
    if plan.request.uses_conda and plan.workspace.device != resolved_device(plan.config.general.device):
        raise UserError("under `--sdm conda`, a run on a cluster must state `device: cuda` or `device: cpu`.")
    if plan.obstacles:
        raise UserError("\n".join(plan.obstacles))
    on_gpus = [plan.workspace_for(step).gpus for step in plan.pending if step.takes_gpu]
    if plan.workspace.device == "cuda" and on_gpus and not plan.request.on_cluster:
        require_visible_gpus(max(on_gpus))
        for name in sorted({step.environment for step in plan.pending if step.environment}):
            if build := own_build(name, plan.workspace):
                require_supported_cards(build)
    if any(step.environment == "fairseq" for step in plan.pending):
        check_engine(plan.workspace)


def start(graph: Graph) -> None:
    plan, config = graph.plan, graph.plan.config
    check_requirements(plan)
    mark_as_running(config.results)
    migrate(plan.steps.values(), plan.workspace)
    for step in plan.steps.values():
        leave_requests(step, plan)
    if plan.wanted or not saved_runs(config.results):  # a report leaves the scores' config alone
        save_config(config, (configured.target.name for configured in plan.requested))
        remove_outdated_corpora(graph)
