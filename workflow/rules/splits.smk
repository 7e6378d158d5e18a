# What picks or checks the lines that a model reads.

from goodlearner.core.descriptions.corpora import Corpus, Ids
from goodlearner.core.descriptions.data import Ranking


rule rank:
    """Orders the training pairs by their likeness to the holdout split. KenLM is built on first use."""
    input:
        unpack(steering.reading(ids=Ids)),
    output:
        update(STEP + "/ranking.json"),
    log:
        STEP + "/log.txt",
    localrule: True
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule tag_entities:
    """Finds the pairs that copy one name. It needs the tagger's environment."""
    input:
        unpack(steering.reading(text=Corpus)),
    output:
        update(STEP + "/entities.json"),
    log:
        STEP + "/log.txt",
    resources:
        **cluster.resources,
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule count:
    """Counts what each bin or filter holds, and objects to one that is empty."""
    input:
        unpack(steering.reading(ids=Ids, rankings=Ranking)),
    output:
        update(STEP + "/census.json"),
    log:
        STEP + "/log.txt",
    localrule: True
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule survey:
    """Measures a corpus's lengths, its near-duplicates and its highest possible BLEU."""
    input:
        unpack(steering.reading(ids=Ids)),
    output:
        update(STEP + "/overview.json"),
    log:
        STEP + "/log.txt",
    localrule: True
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule await_data:
    """Training waits for this, so that every fault in the data shows first. It says what each model will see."""
    input:
        lambda wildcards: steering.data_checks,
    output:
        temp(touch(RESULTS + "/.data-ready-{run}")),
    log:
        RESULTS + "/logs/briefings/{run}.txt",
    localrule: True
    params:
        run=lambda wildcards, output: as_argument(steering.briefing),
        config=lambda wildcards, output: CONFIG,
    message:
        "The data is ready"
    shell:
        "{PYTHON:q} -P -m goodlearner.pipeline.drawing.draw briefing {params.run:q} {params.config:q}"
        + LOGGED
