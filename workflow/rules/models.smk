# Training, and everything that needs a trained model. A cluster queues these, and gives them a GPU.

from goodlearner.core.descriptions.corpora import Corpus, Ids
from goodlearner.core.descriptions.models import Evaluation, Fisher, Model


rule train:
    """Trains a model in the engine's environment, and writes its checkpoints and its curve."""
    input:
        unpack(steering.reading(ids=Ids, parents=Model, importance=Fisher)),
    output:
        update(STEP + "/model.json"),
    log:
        STEP + "/log.txt",
    threads: lambda wildcards: plan.threads(wildcards.step)
    resources:
        **cluster.resources,
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule translate:
    """Translates a model's test sets, and keeps each sentence's statistics."""
    input:
        unpack(steering.reading(model=Model, ids=Ids)),
    output:
        update(STEP + "/scores.json"),
    log:
        STEP + "/log.txt",
    threads: lambda wildcards: plan.threads(wildcards.step)
    resources:
        **cluster.resources,
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule estimate_fisher:
    """Writes how much each weight of a model matters to its task, for EWC."""
    input:
        unpack(steering.reading(model=Model, ids=Ids)),
    output:
        update(STEP + "/fisher.json"),
    log:
        STEP + "/log.txt",
    threads: lambda wildcards: plan.threads(wildcards.step)
    resources:
        **cluster.resources,
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule back_translate:
    """Pairs monolingual text with a model's translations of it, as a new corpus."""
    input:
        unpack(steering.reading(model=Model, ids=Ids)),
    output:
        update(STEP + "/back_translation.json"),
    log:
        STEP + "/log.txt",
    threads: lambda wildcards: plan.threads(wildcards.step)
    resources:
        **cluster.resources,
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule score_with_comet:
    """Scores translations in COMET's own environment."""
    input:
        unpack(steering.reading(translations=Evaluation)),
    output:
        update(STEP + "/comet.json"),
    log:
        STEP + "/log.txt",
    threads: lambda wildcards: plan.threads(wildcards.step)
    resources:
        **cluster.resources,
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule score_other_system:
    """Scores a file of someone else's translations as ours are scored."""
    input:
        unpack(steering.reading(ids=Ids)),
    output:
        update(STEP + "/outside.json"),
    log:
        STEP + "/log.txt",
    localrule: True
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB


rule probe_system:
    """Runs the probes on one of our models or on an outside system."""
    input:
        unpack(steering.reading(text=Corpus, model=Model)),
    output:
        update(STEP + "/probes.json"),
    log:
        STEP + "/log.txt",
    threads: lambda wildcards: plan.threads(wildcards.step)
    resources:
        **cluster.resources,
    params:
        **JOB_PARAMS,
    message:
        "{params.task}"
    shell:
        RUN_JOB
