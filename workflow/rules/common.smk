# What all rules share.
#
# A step's folder is named by all that it is made from, so a changed setting is a missing file to Snakemake.
# A step's output is its summary, which is marked `update`, so that a job can keep one that is still right.

from pathlib import Path

from goodlearner.pipeline.running.setup import Setup

setup = Setup(workflow, config)
graph, commands, cluster = setup.graph, setup.commands, setup.cluster
RESULTS = graph.results
STEP = f"{RESULTS}/{{step,(data|models)/.+}}"
AT_ONCE = 1  # a priority above any training's, so that results and failures show early
