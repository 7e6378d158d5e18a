import json
import os
import sys
from pathlib import Path

from snakemake.logging import logger
from snakemake.utils import min_version

from goodlearner.config.arguments import layered
from goodlearner.errors import without_traceback
from goodlearner.pipeline.cluster import Cluster
from goodlearner.pipeline.plan import Plan, Request
from goodlearner.pipeline.quantiles import configured
from goodlearner.pipeline.retries import Retries
from goodlearner.pipeline.slurm import mend_slurm_plugin
from goodlearner.pipeline.terminal import Terminal
from goodlearner.warm import keep_warm

min_version("9.27")
SLURM_CONF = os.environ.get("SLURM_CONF")  # before the plug-in can remove it


with without_traceback():
    # Snakemake's own reading of the config drops a repeated key, and takes the name 1.10 for 1.1.
    given = workflow.config_settings
    plan = Plan(configured(layered(given.configfiles, given.config_args)), lambda: Request.of(workflow))
cluster, terminal = Cluster(plan), Terminal()
RESULTS, PYTHON, CONFIG = plan.results, sys.executable, json.dumps(plan.config.stated)
if "--delete-all-output" in sys.argv:
    print(f"This deletes only tables and figures. The models and scores stay until you delete {RESULTS}.")


for group in plan.groups:  # the first, quickstart, is the default

    rule:
        name:
            group
        input:
            lambda wildcards, group=group: plan.files(group),
        localrule: True
        message:
            f"Finishing {group}"


include: "workflow/rules/drawing.smk"
include: "workflow/rules/corpora.smk"
include: "workflow/rules/splits.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/cluster.smk"


onstart:
    with without_traceback():
        plan.start()
    Retries().watch(workflow.scheduler)
    if plan.request.on_cluster:
        mend_slurm_plugin(SLURM_CONF)
    if workflow.local_exec:
        keep_warm()
        # The limiter wakes the scheduler once a second for every job so far, which soon costs real CPU time.
        workflow.scheduler.job_rate_limiter = None
    if not (workflow.output_settings.verbose or workflow.output_settings.printshellcmds):
        terminal.replace_stream_of(logger)


onsuccess:
    terminal.show(plan.requested, plan.report_files if {"all", "report"} & {*plan.request.targets} else [])
