"""Joins the config, the graph and the terminal to Snakemake's workflow."""

import json
import os
import sys
from functools import partial
from typing import Any

from snakemake.logging import logger

from goodlearner.config.arguments import layered, without_secrets
from goodlearner.core.errors import without_traceback
from goodlearner.core.files import Json
from goodlearner.core.yaml_files import overlaid
from goodlearner.pipeline.planning.plan import Plan, Request
from goodlearner.pipeline.running import internals, startup
from goodlearner.pipeline.running.cluster import ClusterResources
from goodlearner.pipeline.running.commands import Commands
from goodlearner.pipeline.running.eta import Forecast, expected_seconds
from goodlearner.pipeline.running.graph import Graph
from goodlearner.pipeline.running.retries import Retries
from goodlearner.pipeline.running.slurm import mend_slurm_plugin
from goodlearner.pipeline.running.terminal import Terminal
from goodlearner.runtime.warm import keep_warm
from goodlearner.studies.loading import load_config


def overrides_of(workflow: Any, config: Json) -> Json:
    """Return the user's config. Inside another workflow, the working folder's config.yaml is not ours."""
    if internals.is_module(workflow):
        given = without_secrets(json.loads(json.dumps(config, default=str)))
        merged: Json = overlaid(layered([], [], own=False), given)
        return merged
    internals.keep_secrets_from(workflow)
    return layered(*internals.config_layers(workflow))


class Setup:
    def __init__(self, workflow: Any, config: Json) -> None:
        self.workflow, self.is_module, self.terminal = workflow, internals.is_module(workflow), Terminal()
        self.slurm_configuration = os.environ.get("SLURM_CONF")  # before the plug-in can remove it
        with without_traceback():
            internals.check_working_folder()
            plan = Plan(load_config(overrides_of(workflow, config)), self.request)
            self.corpora = plan.corpora
        self.graph = Graph(plan)
        self.commands = Commands(self.graph)
        self.cluster = ClusterResources(self.graph, partial(internals.default_resource, workflow))
        if "--delete-all-output" in sys.argv:
            print(f"This deletes the scores too. The checkpoints stay until you delete {plan.results}.")

    def request(self) -> Request:
        return Request(**internals.asked_of(self.workflow))

    def on_start(self) -> None:
        workflow, graph = self.workflow, self.graph
        with without_traceback():
            startup.start(graph)
        internals.give_up_early(workflow.scheduler, Retries().is_hopeless)
        if graph.plan.request.on_cluster:
            mend_slurm_plugin(self.slurm_configuration)
        else:
            keep_warm()
            internals.drop_rate_limit(workflow)
        if not (workflow.output_settings.verbose or workflow.output_settings.printshellcmds):
            self.terminal.replace_stream_of(logger, Forecast(lambda: expected_seconds(graph.plan)))

    def on_success(self) -> None:
        plan = self.graph.plan
        has_report = not {"all", "report"}.isdisjoint(plan.request.targets)
        self.terminal.finish(logger, plan.requested, self.graph.report_files if has_report else [])
