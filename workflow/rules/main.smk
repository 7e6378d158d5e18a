# The plan, the rules of each stage, and what happens around a run.

import json
import os
import sys
from functools import partial
from pathlib import Path

from snakemake.logging import logger

from goodlearner.config.arguments import layered
from goodlearner.core.arguments import as_argument
from goodlearner.core.errors import without_traceback
from goodlearner.pipeline.running.cluster import Cluster
from goodlearner.pipeline.running.eta import Forecast, expected_seconds
from goodlearner.pipeline.running.internals import (
    asked_of,
    check_working_folder,
    config_layers,
    default_resource,
    drop_rate_limit,
    keep_secrets_from,
)
from goodlearner.pipeline.planning.plan import Plan, Request
from goodlearner.pipeline.running.retries import STATUS_ENDING, Retries
from goodlearner.pipeline.running.slurm import mend_slurm_plugin
from goodlearner.pipeline.running.terminal import Terminal
from goodlearner.pipeline.running.steering import Steering
from goodlearner.pipeline.running import upkeep
from goodlearner.core.locations import JOB
from goodlearner.runtime.warm import keep_warm
from goodlearner.studies.loading import load_config

SLURM_CONF = os.environ.get("SLURM_CONF")  # before the plug-in can remove it


with without_traceback():
    check_working_folder()
    keep_secrets_from(workflow)
    plan = Plan(load_config(layered(*config_layers(workflow))), lambda: Request(**asked_of(workflow)))
    corpora = plan.corpora
steering, cluster, terminal = Steering(plan), Cluster(plan, partial(default_resource, workflow)), Terminal()
RESULTS, PYTHON, CONFIG = plan.results, sys.executable, as_argument(json.dumps(plan.config.stated))
if "--delete-all-output" in sys.argv:
    print(f"This deletes only tables and figures. The models and scores stay until you delete {RESULTS}.")

# A step's folder names it, and its description says all the rest, so every step's rule runs the same command.
# A rule's output is the step's summary. It is marked `update`, so that a job can keep one that is still right.
STEP = RESULTS + "/{step,(data|models)/.+}"
JOB_PARAMS = {
    "job": lambda wildcards, output: as_argument(plan.job(wildcards.step)),
    "task": lambda wildcards, output: str(plan.task(wildcards.step)),
}
# Snakemake does not pass on a failed job's exit status, which decides whether it is tried again.
LOGGED = " > {log:q} 2>&1 || {{ status=$?; echo $status > {log:q}" + STATUS_ENDING + "; exit $status; }}"
RUN_JOB = "{PYTHON:q} -P {JOB:q} {params.job:q} --threads {threads}" + LOGGED


include: "drawing.smk"
include: "corpora.smk"
include: "splits.smk"
include: "models.smk"
include: "cluster.smk"


onstart:
    with without_traceback():
        upkeep.start(steering)
    Retries().watch(workflow.scheduler)
    if plan.request.on_cluster:
        mend_slurm_plugin(SLURM_CONF)
    if workflow.local_exec:
        keep_warm()
        drop_rate_limit(workflow)
    if not (workflow.output_settings.verbose or workflow.output_settings.printshellcmds):
        terminal.replace_stream_of(logger, Forecast(expected_seconds(plan)))


onsuccess:
    terminal.finish(
        logger,
        plan.requested,
        steering.report_files if {"all", "report"} & {*plan.request.targets} else [],
    )
