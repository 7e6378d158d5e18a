# From raw text to ids. Every rule that makes a step is `prepare_corpus` with another output:
# the folder names the step, and the step's description says the rest. Outputs are marked
# `update`, so that a job can keep a summary that turns out to be right.

from goodlearner.locations import JOB

STEP = RESULTS + "/{step,(data|models)/.+}"


rule prepare_corpus:
    input:
        lambda wildcards: plan.inputs(wildcards.step) + plan.shards(wildcards.step),
    output:
        update(STEP + "/stats.json"),
    log:
        STEP + "/log.txt",
    threads: 1
    params:
        job=lambda wildcards, output: plan.job(wildcards.step),
        task=lambda wildcards, output: str(plan.task(wildcards.step)),
    message:
        "{params.task}"
    shell:
        "{PYTHON:q} -P {JOB:q} {params.job:q} --threads {threads} > {log:q} 2>&1"


use rule prepare_corpus as group_near_duplicates with:
    output:
        update(STEP + "/partition.json"),


use rule prepare_corpus as tokenize with:
    output:
        update(STEP + "/tokens.json"),


use rule prepare_corpus as learn_vocabulary with:
    output:
        update(STEP + "/vocabulary.json"),


use rule prepare_corpus as encode with:
    output:
        update(STEP + "/ids.json"),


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
            lambda wildcards, name=name: plan.corpus_inputs(name),
        output:
            plan.corpus_files(name),
        log:
            f"{RESULTS}/logs/corpus_{name}.txt",
        localrule: True
        params:
            origin=lambda wildcards, output, corpus=corpus: f"{RESULTS}/{corpus.folder}",
            destination=lambda wildcards, output: Path(output[0]).parent,
        message:
            f"Copying corpora/{name}"
        shell:
            "{PYTHON:q} -P -m goodlearner.pipeline.publish {params.origin:q} {params.destination:q} > {log:q} 2>&1"
