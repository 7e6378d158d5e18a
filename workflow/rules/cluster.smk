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


# A model's tests run in its job. This rule then only finds them done.
use rule prepare_corpus as collect with:
    input:
        lambda wildcards: plan.collection_inputs(wildcards.step),
    output:
        update(STEP + r"/{summary,(scores|fisher)\.json}"),
    log:
        STEP + "/{summary}.log",
    localrule: True


ruleorder: collect > translate > estimate_fisher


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
