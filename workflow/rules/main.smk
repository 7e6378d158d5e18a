# The plan, the rules of each stage, and what happens around a run.

import json
import os
import sys
from functools import partial
from pathlib import Path

from snakemake.logging import logger

from goodlearner.config.arguments import layered
from goodlearner.errors import without_traceback
from goodlearner.pipeline.cluster import Cluster
from goodlearner.pipeline.eta import Forecast, expected_seconds
from goodlearner.pipeline.internals import config_layers, default_resource, drop_rate_limit
from goodlearner.pipeline.plan import Plan, Request
from goodlearner.pipeline.quantiles import configured
from goodlearner.pipeline.retries import Retries
from goodlearner.pipeline.slurm import mend_slurm_plugin
from goodlearner.pipeline.terminal import Terminal
from goodlearner.warm import keep_warm

SLURM_CONF = os.environ.get("SLURM_CONF")  # before the plug-in can remove it


with without_traceback():
    plan = Plan(configured(layered(*config_layers(workflow))), lambda: Request.of(workflow))
cluster, terminal = Cluster(plan, partial(default_resource, workflow)), Terminal()
RESULTS, PYTHON, CONFIG = plan.results, sys.executable, json.dumps(plan.config.stated)
if "--delete-all-output" in sys.argv:
    print(f"This deletes only tables and figures. The models and scores stay until you delete {RESULTS}.")


include: "drawing.smk"
include: "corpora.smk"
include: "splits.smk"
include: "models.smk"
include: "cluster.smk"


onstart:
    with without_traceback():
        plan.start()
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
        logger, plan.requested, plan.report_files if {"all", "report"} & {*plan.request.targets} else []
    )
