# The plan, the rules of each stage, and what happens around a run.

import json
import os
import sys
from functools import partial
from pathlib import Path

from snakemake.logging import logger

from goodlearner.config.arguments import layered
from goodlearner.core.errors import without_traceback
from goodlearner.pipeline.running.cluster import Cluster
from goodlearner.pipeline.running.eta import Forecast, expected_seconds
from goodlearner.pipeline.running.internals import asked_of, config_layers, default_resource, drop_rate_limit
from goodlearner.pipeline.planning.plan import Plan, Request
from goodlearner.pipeline.planning.quantiles import configured
from goodlearner.pipeline.running.retries import Retries
from goodlearner.pipeline.running.slurm import mend_slurm_plugin
from goodlearner.pipeline.running.terminal import Terminal
from goodlearner.pipeline.running.steering import Steering
from goodlearner.pipeline.running import upkeep
from goodlearner.core.locations import JOB
from goodlearner.runtime.warm import keep_warm

SLURM_CONF = os.environ.get("SLURM_CONF")  # before the plug-in can remove it


with without_traceback():
    plan = Plan(configured(layered(*config_layers(workflow))), lambda: Request(**asked_of(workflow)))
steering, cluster, terminal = Steering(plan), Cluster(plan, partial(default_resource, workflow)), Terminal()
RESULTS, PYTHON, CONFIG = plan.results, sys.executable, json.dumps(plan.config.stated)
if "--delete-all-output" in sys.argv:
    print(f"This deletes only tables and figures. The models and scores stay until you delete {RESULTS}.")

# A step's folder names it, and its description says all the rest, so every step's rule runs the same command.
# A rule's output is the step's summary. It is marked `update`, so that a job can keep one that is still right.
STEP = RESULTS + "/{step,(data|models)/.+}"
JOB_PARAMS = {
    "job": lambda wildcards, output: plan.job(wildcards.step),
    "task": lambda wildcards, output: str(plan.task(wildcards.step)),
}
RUN_JOB = "{PYTHON:q} -P {JOB:q} {params.job:q} --threads {threads} > {log:q} 2>&1"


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
