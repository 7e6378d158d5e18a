"""What a run checks, and does to its results folder, before the first job."""

import os
import shutil
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from goodlearner.core.descriptions.steps import Step, lineage
from goodlearner.core.errors import UserError
from goodlearner.core.files import write_json
from goodlearner.core.locks import try_lock
from goodlearner.core.store.lifecycle import AFRESH, FOLLOWERS
from goodlearner.core.store.recorded import recorded_steps
from goodlearner.core.store.records import RECORD, Records
from goodlearner.core.workspace import BUNDLE, LOG, RUNNING, Workspace, folder_record
from goodlearner.pipeline.planning.plan import Plan
from goodlearner.pipeline.planning.schedule import Task
from goodlearner.pipeline.running.publish import is_copy_of
from goodlearner.pipeline.running.steering import Steering
from goodlearner.pipeline.saved import save_config, saved_runs
from goodlearner.runtime.cards import require_supported_cards
from goodlearner.runtime.gpus import require_visible_gpus
from goodlearner.runtime.launch import own_build
from goodlearner.runtime.requirements import check_engine

FIRST_WITH_RECORDS = 3  # format


def add_records(steps: Iterable[Step], workspace: Workspace) -> None:
    """The migration from formats 1 and 2. It changes no file that is there."""
    records, results = Records(workspace), Path(workspace.results)
    older = recorded_steps(results) if folder_record(results)["format"] < FIRST_WITH_RECORDS else []
    for step in lineage([*steps, *older]).values():
        if not (workspace.folder(step) / RECORD).exists() and not records.fault(step):
            records.write(step)


def mark_as_running(results: Path) -> None:
    """Until this process ends."""
    results.mkdir(parents=True, exist_ok=True)
    if try_lock(results / RUNNING, shared=True) is None:
        raise UserError(f"`goodlearner clean` is at work in {results}. Run this again when it has ended.")


def keep_log(folder: Path) -> None:
    """Snakemake removes a job's log before it starts the job."""
    numbered = (folder / f"log.{number}.txt" for number in count(1))
    kept = next(path for path in numbered if not path.exists() or path.samefile(folder / LOG))
    if not kept.exists():
        try:
            os.link(folder / LOG, kept)
        except OSError:
            shutil.copyfile(folder / LOG, kept)


def prepare_folder(task: Task, followers: list[str], workspace: Workspace) -> None:
    """Leaves for the job what a compute node cannot work out again."""
    folder = workspace.folder(task.step)
    if (folder / LOG).exists():
        keep_log(folder)
    for name, content in {AFRESH: task.kind == "force", FOLLOWERS: followers}.items():
        if content:
            folder.mkdir(parents=True, exist_ok=True)
            write_json(folder / name, content)
        else:
            (folder / name).unlink(missing_ok=True)


def prepare_bundle(folder: Path, jobs: dict[str, str], threads: int) -> None:
    """`jobs` are by their steps' folders, and each takes so many `threads`."""
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / BUNDLE, {"jobs": jobs, "threads": threads})


def remove_outdated_corpora(steering: Steering) -> None:
    """Copies of what an earlier config meant by a name, unless this run writes them anew."""
    plan = steering.plan
    drawn_from = (name for product in plan.requested for name in steering.corpora_to_show(product))
    for name in plan.corpora.keys() - {*plan.requested_corpora, *drawn_from}:
        folder = Path(plan.results, "corpora", name)
        if folder.exists() and not is_copy_of(folder, plan.workspace.folder(plan.corpora[name])):
            shutil.rmtree(folder)


def check_requirements(plan: Plan) -> None:
    if plan.request.touches:
        raise UserError(
            "`--touch` cannot mark anything as made: results are tracked by their content, not by time."
        )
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


def start(steering: Steering) -> None:
    plan = steering.plan
    check_requirements(plan)
    config = plan.config
    mark_as_running(config.results)
    add_records(plan.steps.values(), plan.workspace)
    for folder, task in plan.tasks.items():
        prepare_folder(task, [plan.job(each.folder) for each in plan.followers(folder)], plan.workspace)
    for name, models in plan.bundles.items():
        jobs = {f"{plan.results}/{model.folder}": plan.job(model.folder) for model in models}
        prepare_bundle(plan.bundle_folder(name), jobs, config.general.threads)
    if plan.wanted or not saved_runs(config.results):  # a report leaves the scores' config alone
        save_config(config, (product.target.name for product in plan.requested))
        remove_outdated_corpora(steering)
