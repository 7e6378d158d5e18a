# The rules that only a cluster needs.


rule prepare_large:
    """Any step on a corpus that is too large for the login node."""
    input:
        unpack(steering.reading()),
        shards=steering.shards,
    output:
        update(RESULTS + "/{step}/{summary}"),
    log:
        RESULTS + "/{step}/{summary}.log",
    wildcard_constraints:
        step="|".join(cluster.large_steps) or "-",
        summary=r"\w+\.json",
    resources:
        **cluster.resources,
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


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
    """Trains a bundle of small models in one allocation."""
    input:
        lambda wildcards: steering.bundle_inputs(wildcards.bundle),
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
        "{PYTHON:q} -P -m goodlearner.pipeline.running.together {params.folder:q} {threads}" + LOGGED


rule collect:
    """A model's tests run in its job, and a small model in that of its bundle. This only finds them done."""
    input:
        lambda wildcards: steering.collection_inputs(wildcards.step),
    output:
        update(STEP + r"/{summary,(model|scores|fisher)\.json}"),
    log:
        STEP + "/{summary}.log",
    localrule: True
    params:
        **JOB_PARAMS,
        maker_log=lambda wildcards, output: steering.maker_log(wildcards.step),
    message:
        "{params.task}"
    shell:
        "{PYTHON:q} -P {JOB:q} {params.job:q} --made-in {params.maker_log:q}" + LOGGED


ruleorder: collect > train > translate > estimate_fisher


rule fetch:
    """Fills the cache with all that `all` needs from the network."""
    log:
        f"{RESULTS}/logs/fetch.txt",
    localrule: True
    params:
        config=lambda wildcards: CONFIG,
        device=lambda wildcards: plan.workspace.device,
    message:
        "Fetching downloads and environments"
    shell:
        "{PYTHON:q} -P -m goodlearner.pipeline.running.prefetch {params.config:q} {params.device}" + LOGGED
