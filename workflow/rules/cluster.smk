# On a cluster, small corpus steps run beside Snakemake and large ones are queued.

import re


localrules:
    prepare_corpus,
    group_near_duplicates,
    tokenize,
    learn_vocabulary,
    encode,
    rank,
    count,
    survey,
    score_other_system,


use rule prepare_corpus as prepare_large with:
    output:
        update(RESULTS + "/{step}/{summary}"),
    log:
        RESULTS + "/{step}/{summary}.log",
    wildcard_constraints:
        step="|".join(map(re.escape, cluster.large_steps)) or "-",
        summary=r"\w+\.json",
    resources:
        **cluster.resources,


ruleorder:
    prepare_large
    > prepare_corpus
    > group_near_duplicates
    > tokenize
    > learn_vocabulary
    > encode
    > rank
    > count
    > survey
    > score_other_system


rule train_together:
    input:
        lambda wildcards: plan.bundle_inputs(wildcards.bundle),
    output:
        temp(touch(RESULTS + "/bundles/{bundle}/ended")),
    log:
        RESULTS + "/bundles/{bundle}/log.txt",
    threads: lambda wildcards: plan.bundle_threads(wildcards.bundle)
    resources:
        **cluster.resources,
    params:
        folder=lambda wildcards, output: Path(output[0]).parent,
        models=lambda wildcards, output: len(plan.members(wildcards.bundle)),
    message:
        "Training {params.models} small models in one job"
    shell:
        "{PYTHON:q} -P -m goodlearner.pipeline.together {params.folder:q} {threads} > {log:q} 2>&1"


# A model's tests run in its job, and a small model in that of its bundle. This rule only finds them done.
rule collect:
    input:
        lambda wildcards: plan.collection_inputs(wildcards.step),
    output:
        update(STEP + r"/{summary,(model|scores|fisher)\.json}"),
    log:
        STEP + "/{summary}.log",
    localrule: True
    params:
        job=lambda wildcards, output: plan.job(wildcards.step),
        task=lambda wildcards, output: str(plan.task(wildcards.step)),
        maker_log=lambda wildcards, output: plan.maker_log(wildcards.step),
    message:
        "{params.task}"
    shell:
        "{PYTHON:q} -P {JOB:q} {params.job:q} --made-in {params.maker_log:q} > {log:q} 2>&1"


ruleorder: collect > train > translate > estimate_fisher


rule fetch:
    log:
        f"{RESULTS}/logs/fetch.txt",
    localrule: True
    params:
        config=lambda wildcards: CONFIG,
        device=lambda wildcards: plan.workspace.device,
    message:
        "Fetching downloads and environments"
    shell:
        "{PYTHON:q} -P -m goodlearner.pipeline.prefetch {params.config:q} {params.device} > {log:q} 2>&1"
