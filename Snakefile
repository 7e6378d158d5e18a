import json
import sys
from pathlib import Path

from snakemake.logging import logger
from snakemake.utils import min_version

from goodlearner.config.loading import load_config
from goodlearner.errors import without_traceback
from goodlearner.pipeline.cluster import Cluster
from goodlearner.pipeline.plan import Plan, Request
from goodlearner.pipeline.retries import Retries
from goodlearner.pipeline.terminal import Terminal

min_version("9.27")


configfile: Path(workflow.basedir, "config.yaml")


if Path("config.yaml").exists():  # the working folder's own

    configfile: "config.yaml"


with without_traceback():
    plan = Plan(load_config(config), lambda: Request.of(workflow))
cluster, terminal = Cluster(plan), Terminal()
RESULTS, PYTHON = plan.results, sys.executable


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
    if workflow.local_exec:
        # The limiter wakes the scheduler once a second for every job so far, which soon costs real CPU time.
        workflow.scheduler.job_rate_limiter = None
    if not (workflow.output_settings.verbose or workflow.output_settings.printshellcmds):
        terminal.replace_stream_of(logger)


onsuccess:
    terminal.show(plan.requested, plan.report_files if {"all", "report"} & {*plan.request.targets} else [])
