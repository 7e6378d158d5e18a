# From raw text to ids. On a cluster these run beside Snakemake, unless `prepare_large` takes them.

from goodlearner.core.descriptions.corpora import Corpus, Partition, Tokenized, Vocabulary
from goodlearner.core.descriptions.data import Entities
from goodlearner.pipeline.running.commands import COPY_CORPUS, MAKE_SHARD, MAKE_STEP


rule group_near_duplicates:
    """Reads the training files of a family of corpora, and chooses the groups that are held out."""
    input:
        unpack(graph.reading()),
    output:
        update(f"{STEP}/partition.json"),
    log:
        f"{STEP}/log.txt",
    localrule: True
    conda:
        commands.environment("workflow")
    params:
        **commands.for_step,
    message:
        "{params.task}"
    shell:
        MAKE_STEP


rule prepare_corpus:
    """Reads or downloads a corpus, or derives one from its names, and writes its clean splits."""
    input:
        unpack(graph.reading(held_out=Partition, names=Entities)),
    output:
        update(f"{STEP}/stats.json"),
    log:
        f"{STEP}/log.txt",
    localrule: True
    conda:
        commands.environment("workflow")
    params:
        **commands.for_step,
    message:
        "{params.task}"
    shell:
        MAKE_STEP


rule tokenize:
    """Splits the sentences into words, and counts them."""
    input:
        unpack(graph.reading(text=Corpus)),
        shards=graph.shards,
    output:
        update(f"{STEP}/tokens.json"),
    log:
        f"{STEP}/log.txt",
    localrule: True
    conda:
        commands.environment("workflow")
    params:
        **commands.for_step,
    message:
        "{params.task}"
    shell:
        MAKE_STEP


rule learn_vocabulary:
    """Learns subwords and their ids from the counts."""
    input:
        unpack(graph.reading(words=Tokenized)),
    output:
        update(f"{STEP}/vocabulary.json"),
    log:
        f"{STEP}/log.txt",
    localrule: True
    conda:
        commands.environment("workflow")
    params:
        **commands.for_step,
    message:
        "{params.task}"
    shell:
        MAKE_STEP


rule encode:
    """Writes each split as an array of ids, once for all the models that read it."""
    input:
        unpack(graph.reading(words=Tokenized, vocabulary=Vocabulary)),
        shards=graph.shards,
    output:
        update(f"{STEP}/ids.json"),
    log:
        f"{STEP}/log.txt",
    localrule: True
    conda:
        commands.environment("workflow")
    params:
        **commands.for_step,
    message:
        "{params.task}"
    shell:
        MAKE_STEP


rule shard:
    """Tokenises or encodes some blocks of a large corpus."""
    input:
        graph.parents,
    output:
        temp(touch(rf"{STEP}/shard-{{index,\d+}}-of-{{shards,\d+}}")),
    log:
        f"{STEP}/shard-{{index}}-of-{{shards}}.log",
    conda:
        commands.environment("workflow")
    resources:
        **cluster.resources,
    params:
        **commands.for_step,
    message:
        "Preparing shard {wildcards.index} of {wildcards.step}"
    shell:
        MAKE_SHARD


for name, corpus in setup.corpora.items():

    rule:
        name:
            f"show_corpus_{name}"
        input:
            lambda wildcards, name=name: graph.corpus_inputs(name),
        output:
            graph.corpus_files(name),
        log:
            f"{RESULTS}/logs/corpus_{name}.txt",
        localrule: True
        conda:
            commands.environment("workflow")
        params:
            python=commands.for_module["python"],
            origin=lambda wildcards, input: Path(input[0]).parent,
            destination=lambda wildcards, output: Path(output[0]).parent,
        message:
            f"Copying corpora/{name}"
        shell:
            COPY_CORPUS
