"""The shell commands of the rules, their parameters, and the environments that the rules declare."""

import json
import shutil
import sys
from collections.abc import Callable
from typing import Any

from goodlearner.core.arguments import as_argument
from goodlearner.core.locations import JOB, PACKAGE
from goodlearner.environments import environment_file
from goodlearner.pipeline.running.graph import Graph
from goodlearner.pipeline.running.retries import STATUS_ENDING
from goodlearner.runtime.gpus import resolved_device
from goodlearner.runtime.launch import build_for

# Snakemake does not pass on a failed job's exit status, which decides whether it is tried again.
LOGGED = " > {log:q} 2>&1 || {{ status=$?; echo $status > {log:q}" + STATUS_ENDING + "; exit $status; }}"
MODULE = "{params.python:q} -m goodlearner.pipeline."
# A step's folder names it, and its description says all the rest, so every step's rule runs the same command.
MAKE_STEP = "{params.python:q} {params.script:q} {params.job:q} --threads {threads}" + LOGGED
MAKE_SHARD = (
    "{params.python:q} {params.script:q} {params.job:q} --shard {wildcards.index} {wildcards.shards}" + LOGGED
)
COPY_CORPUS = MODULE + "running.corpus_copies {params.origin:q} {params.destination:q}" + LOGGED
BRIEF = MODULE + "drawing.draw briefing {params.run:q} {params.config:q}" + LOGGED
DRAW = MODULE + "drawing.draw target {params.name:q} {params.config:q}" + LOGGED
REPORT = MODULE + "drawing.draw report {params.config:q}" + LOGGED
FETCH = MODULE + "running.prefetch {params.config:q} {params.device}" + LOGGED

Parameters = dict[str, Callable[..., Any]]


class Commands:
    """Provides the `params:` of the rules.

    Snakemake reruns nothing for a change in a parameter that takes `output`, so all of these take it.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.config = as_argument(json.dumps(graph.plan.config.stated))

    def python(self, is_launcher: bool = False) -> list[str]:
        """Return the command for Python.

        A launcher starts beside Snakemake, and then enters its step's environment.
        """
        if self.graph.plan.request.uses_conda and not is_launcher:
            return ["env", f"PYTHONPATH={PACKAGE.parent}", "python", "-P"]
        return [sys.executable, "-P"]

    @property
    def for_module(self) -> Parameters:
        """The parameters of a rule that runs one of our modules on the config."""
        return {
            "python": lambda wildcards, output: self.python(),
            "config": lambda wildcards, output: self.config,
        }

    @property
    def for_step(self) -> Parameters:
        graph = self.graph
        return {
            "python": lambda wildcards, output: self.python(
                bool(graph.plan.step(wildcards.step).environment)
            ),
            "script": lambda wildcards, output: str(JOB),
            "job": lambda wildcards, output: as_argument(graph.plan.job(wildcards.step)),
            "task": lambda wildcards, output: str(graph.plan.task(wildcards.step)),
        }

    def threads(self, wildcards: Any) -> int:
        return self.graph.plan.threads(wildcards.step)

    def environment(self, name: str) -> str | None:
        """Return the file of envs/ for a rule's `conda:`. The name "engine" stands for the config's."""
        # Snakemake cannot archive a workflow that declares environments unless conda is there to pack them.
        if "--archive" in sys.argv and not shutil.which("conda"):
            return None
        general = self.graph.plan.config.general
        own = general.engine if name == "engine" else name
        return str(environment_file(build_for(own, resolved_device(general.device))))
