# The rules that another workflow gets from `module`: one for each target. goodlearner plans by content and for
# the targets that are asked for, which a module cannot see. So each rule starts a run of its own.

import json
import sys

from goodlearner.config.arguments import layered, without_secrets
from goodlearner.config.reading import overlaid
from goodlearner.core.errors import without_traceback
from goodlearner.pipeline.planning.plan import Plan, Request
from goodlearner.pipeline.running.steering import Steering
from goodlearner.studies.loading import load_config

with without_traceback():
    given = without_secrets(json.loads(json.dumps(config, default=str)))
    settings = load_config(overlaid(layered([], [], own=False), given))
    plan = Plan(settings, lambda: Request([]))
steering = Steering(plan)
ENTRIES = [f"{key}={json.dumps(value)}" for key, value in settings.stated.items()]


for name, product in plan.products.items():

    rule:
        name:
            name
        input:
            lambda wildcards, product=product: steering.renewal_of(product),
        output:
            [update(file) for file in product.files],
        log:
            f"{plan.results}/logs/run_{name}.txt",
        localrule: True
        threads: workflow.cores
        params:
            name=name,
            python=lambda wildcards, output: sys.executable,
            entries=lambda wildcards, output: ENTRIES,
        shell:
            "GOODLEARNER_NESTED=1 {params.python:q} -P -c 'from goodlearner.cli.app import app; app()' "
            "run {params.name:q} --cores {threads} --nolock --config {params.entries:q} > {log:q} 2>&1"
