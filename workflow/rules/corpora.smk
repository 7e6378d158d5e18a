# From raw text to ids. Every rule that makes a step is `prepare_corpus` with another output:
# the folder names the step, and the step's description says the rest.

from goodlearner.locations import JOB

STEP = RESULTS + "/{step,(data|models)/.+}"


rule prepare_corpus:
    input:
        lambda wildcards: plan.inputs(wildcards.step) + plan.shards(wildcards.step),
    output:
        STEP + "/stats.json",
    log:
        STEP + "/log.txt",
    threads: 1
    params:
        job=lambda wildcards, output: plan.job(wildcards.step),
    message:
        "Preparing {wildcards.step}"
    shell:
        "{PYTHON:q} -P {JOB:q} {params.job:q} --threads {threads} > {log:q} 2>&1"


use rule prepare_corpus as tokenize with:
    output:
        STEP + "/tokens.json",
    message:
        "Tokenising {wildcards.step}"


use rule prepare_corpus as learn_vocabulary with:
    output:
        STEP + "/vocabulary.json",
    message:
        "Learning {wildcards.step}"


use rule prepare_corpus as encode with:
    output:
        STEP + "/ids.json",
    message:
        "Encoding {wildcards.step}"


rule shard:
    input:
        lambda wildcards: plan.inputs(wildcards.step),
    output:
        temp(touch(STEP + r"/shard-{index,\d+}-of-{shards,\d+}")),
    log:
        STEP + "/shard-{index}-of-{shards}.log",
    resources:
        **cluster.resources,
    params:
        job=lambda wildcards, output: plan.job(wildcards.step),
    message:
        "Preparing shard {wildcards.index} of {wildcards.step}"
    shell:
        "{PYTHON:q} -P {JOB:q} {params.job:q} --shard {wildcards.index} {wildcards.shards} > {log:q} 2>&1"


for name, corpus in plan.corpora.items():

    rule:
        name:
            f"show_corpus_{name}"
        input:
            plan.summaries([corpus]),
        output:
            plan.corpus_files(name),
        log:
            f"{RESULTS}/logs/corpus_{name}.txt",
        localrule: True
        params:
            origin=f"{RESULTS}/{corpus.folder}",
            destination=lambda wildcards, output: Path(output[0]).parent,
        message:
            f"Copying corpora/{name}"
        shell:
            "{PYTHON:q} -P -m goodlearner.pipeline.publish {params.origin:q} {params.destination:q} > {log:q} 2>&1"
