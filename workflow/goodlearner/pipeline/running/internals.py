"""All that reaches into Snakemake beyond its documented interface, each with the behaviour that forces it.

None of it decides what is made. It was tested on the versions in constraints.txt.
"""

import logging
import os
import re
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from goodlearner.config.arguments import holds_secrets, sealed_entry
from goodlearner.core.errors import UserError, warn
from goodlearner.core.files import Json


def config_layers(workflow: Any) -> tuple[list[Path], list[str]]:
    """Return the config files and `--config` entries unread.

    Snakemake drops a repeated key, and makes 1.10 1.1.
    """
    return workflow.config_settings.configfiles, workflow.config_settings.config_args


def keep_secrets_from(workflow: Any) -> None:
    """Seal the keys in Snakemake's own arguments, which it logs, writes into cluster jobs and reports."""
    entries = workflow.config_settings.config_args
    for place, entry in enumerate(entries):
        entries[place] = sealed_entry(entry)
        sys.argv[:] = [argument.replace(entry, entries[place]) for argument in sys.argv]
    workflow.configfiles[:] = [file for file in workflow.configfiles if not holds_secrets(Path(file))]


def check_working_folder() -> None:
    """Refuse a working folder with braces that Snakemake would take for an invalid wildcard."""
    from snakemake.io import regex_from_filepattern

    try:
        re.compile(regex_from_filepattern(str(Path.cwd())))
    except (re.error, ValueError):
        raise UserError(f"Snakemake cannot work in {Path.cwd()}. Rename it, without the braces.") from None


def is_module(workflow: Any) -> bool:
    """Tell whether another workflow has imported ours. A module must not take over that one's targets."""
    return not workflow.modifier.is_main_snakefile()


def asked_of(workflow: Any) -> Json:
    """Return the fields of a `plan.Request`. Snakemake has no way to tell a job that it was forced."""
    asked, is_remote = workflow.dag_settings, workflow.remote_exec
    targets = [os.path.relpath(target) for target in asked.targets] or ["quickstart"]
    forced = {os.path.relpath(each) for each in asked.forcerun}
    if asked.forcetargets:
        forced.update(targets)
    rules = (rule for rule in workflow.rules if rule.name in forced)
    forced |= {Path(str(output)).name for rule in rules for output in rule.output}
    return {
        "targets": targets + [each for each in forced if "/" in each],  # it takes a forced file for a target
        "forced": asked.forceall,
        "on_cluster": is_remote or workflow.non_local_exec,
        "in_allocation": is_remote,
        "forced_outputs": frozenset(forced),
        "touches": bool(workflow.executor_plugin and workflow.touch),
        "uses_conda": "conda" in map(str, workflow.deployment_settings.deployment_method),
    }


def give_up_early(scheduler: Any, is_hopeless: Callable[[frozenset[Path]], bool]) -> None:
    """Stop retrying a job once `is_hopeless(logs)`. Snakemake has no hook between a failure and its retry."""
    if not (handle_error := getattr(scheduler, "_handle_error", None)):
        warn("this Snakemake tries a failed job as often as `--retries` says, even if it gets no further.")
        return

    def handle(job: Any, *arguments: Any, **options: Any) -> None:
        if job.restart_times and (not job.log or is_hopeless(frozenset(map(Path, job.log)))):
            job.attempt = job.restart_times + 1
        handle_error(job, *arguments, **options)

    scheduler._handle_error = handle


def drop_rate_limit(workflow: Any) -> None:
    """Turn off the job rate limiter.

    It wakes the scheduler once a second for every job so far, at a real cost.
    """
    workflow.scheduler.job_rate_limiter = None


def default_resource(workflow: Any, name: str, wildcards: Any, **job: Any) -> Any:
    """Return what `--default-resources` gives a job, if anything. A rule cannot ask for that."""
    defaults = getattr(workflow.resource_settings, "_parsed_default_resources", {})
    if name not in defaults:
        return None
    return defaults[name].evaluate(wildcards, async_run=workflow.async_run, **job).value


def correct_slurm_states(corrected: Callable[[list[str], dict[str, str] | None], dict[str, str]]) -> None:
    """Pass the SLURM plug-in's answers through `corrected(awaited jobs, answer)`, which returns each job's
    state.
    """
    import snakemake_executor_plugin_slurm as plugin

    query, check = plugin.query_job_status, plugin.Executor.check_active_jobs
    awaited: list[str] = []

    def check_active_jobs(executor: Any, jobs: list[Any]) -> Any:
        awaited[:] = [job.external_jobid for job in jobs]
        return check(executor, jobs)

    async def query_job_status(*arguments: Any) -> tuple[Any, Any]:
        states, seconds = await query(*arguments)
        return corrected(awaited, states), seconds or 0.0

    plugin.query_job_status, plugin.Executor.check_active_jobs = query_job_status, check_active_jobs


def resubmit_refused_jobs(pause_after: Callable[[Path, str], float | None]) -> None:
    """Submit a job again after `sbatch` has refused it. The plug-in would count a failure, and retry at once.

    `pause_after` takes the job's log and the refusal. It returns the seconds to wait, or None to give up.
    """
    from snakemake_executor_plugin_slurm import Executor

    report_error = Executor._report_job_error_threadsafe

    def submit(executor: Any, job: Any) -> None:
        with suppress(RuntimeError):  # the run has been stopped since
            executor._submit_job(job)

    def report_or_resubmit(executor: Any, info: Any, message: str) -> None:
        refusal = re.search(r"The error message was '(.*)'\.\n\s*sbatch call:", message, re.DOTALL)
        if info.external_jobid or not (refusal and info.job.log):
            report_error(executor, info, message)
        elif (seconds := pause_after(Path(info.job.log[0]), refusal[1])) is None:
            report_error(executor, info, "")
        else:
            timer = threading.Timer(seconds, submit, [executor, info.job])
            timer.daemon = True
            timer.start()

    Executor._report_job_error_threadsafe = report_or_resubmit


def report_failed_group_submissions() -> None:
    """Make the run fail, and not hang, if the SLURM plug-in cannot submit a group of jobs.

    Its own handler of such an error reads `job.rule`, which a group lacks, and so dies in its thread.
    """
    from snakemake_executor_plugin_slurm import Executor, SubmittedJobInfo

    run_job = Executor.run_job

    def run_or_report(executor: Any, job: Any) -> None:
        try:
            run_job(executor, job)
        except AttributeError as error:
            # Snakemake drops the message of a group's error, so it is logged apart.
            executor.logger.error(f"SLURM was not given the job: {error.__context__ or error}")
            executor._report_job_error_threadsafe(SubmittedJobInfo(job), "")

    Executor.run_job = run_or_report


def usual_handler(settings: Any) -> logging.Handler:
    """Return the log handler that Snakemake would use without our logger."""
    from snakemake.logging import ColorizingTextHandler, DefaultFilter, DefaultFormatter

    handler = ColorizingTextHandler(
        nocolor=settings.nocolor, stream=sys.stdout if settings.stdout else sys.stderr
    )
    handler.addFilter(
        DefaultFilter(
            settings.quiet, settings.debug_dag, settings.verbose, settings.dryrun, settings.printshellcmds
        )
    )
    handler.setFormatter(DefaultFormatter(settings.quiet, settings.show_failed_logs))
    return handler
