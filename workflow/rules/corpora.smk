# From raw text to ids. On a cluster these run beside Snakemake, unless `prepare_large` takes them.

from goodlearner.core.descriptions.corpora import Corpus, Partition, Tokenized, Vocabulary
from goodlearner.core.descriptions.data import Entities


rule group_near_duplicates:
    """Reads the training files of a family of corpora, and chooses the groups that are held out."""
    input:
        unpack(steering.reading()),
    output:
        update(STEP + "/partition.json"),
    log:
        STEP + "/log.txt",
    localrule: True
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule prepare_corpus:
    """Reads or downloads a corpus, or derives one from its names, and writes its clean splits."""
    input:
        unpack(steering.reading(held_out=Partition, names=Entities)),
    output:
        update(STEP + "/stats.json"),
    log:
        STEP + "/log.txt",
    localrule: True
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule tokenize:
    """Splits the sentences into words, and counts them."""
    input:
        unpack(steering.reading(text=Corpus)),
        shards=steering.shards,
    output:
        update(STEP + "/tokens.json"),
    log:
        STEP + "/log.txt",
    localrule: True
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule learn_vocabulary:
    """Learns subwords and their ids from the counts."""
    input:
        unpack(steering.reading(words=Tokenized)),
    output:
        update(STEP + "/vocabulary.json"),
    log:
        STEP + "/log.txt",
    localrule: True
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule encode:
    """Writes each split as an array of ids, once for all the models that read it."""
    input:
        unpack(steering.reading(words=Tokenized, vocabulary=Vocabulary)),
        shards=steering.shards,
    output:
        update(STEP + "/ids.json"),
    log:
        STEP + "/log.txt",
    localrule: True
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule shard:
    """Tokenises or encodes some blocks of a large corpus."""
    input:
        lambda wildcards: steering.inputs(wildcards.step),
    output:
        temp(touch(STEP + r"/shard-{index,\d+}-of-{shards,\d+}")),
    log:
        STEP + "/shard-{index}-of-{shards}.log",
    resources:
        **cluster.resources,
    params:
        **JOB_PARAMS,
    message:
        "Preparing shard {wildcards.index} of {wildcards.step}"
    shell:
        "{PYTHON:q} -P {JOB:q} {params.job:q} --shard {wildcards.index} {wildcards.shards}" + LOGGED


for name, corpus in corpora.items():

    rule:
        name:
            f"show_corpus_{name}"
        input:
            lambda wildcards, name=name: steering.corpus_inputs(name),
        output:
            steering.corpus_files(name),
        log:
            f"{RESULTS}/logs/corpus_{name}.txt",
        localrule: True
        params:
            origin=lambda wildcards, output, corpus=corpus: f"{RESULTS}/{corpus.folder}",
            destination=lambda wildcards, output: Path(output[0]).parent,
        message:
            f"Copying corpora/{name}"
        shell:
            "{PYTHON:q} -P -m goodlearner.pipeline.running.publish {params.origin:q} {params.destination:q}"
            + LOGGED
