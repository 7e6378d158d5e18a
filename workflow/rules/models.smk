# Training, and everything that needs a trained model. A cluster queues these, and gives them a GPU.

from goodlearner.core.descriptions.corpora import Corpus, Ids
from goodlearner.core.descriptions.models import Evaluation, Fisher, Model
from goodlearner.pipeline.running.commands import MAKE_STEP


rule train:
    """Trains a model, and writes its checkpoints and its curve."""
    input:
        unpack(graph.reading(ids=Ids, parents=Model, importance=Fisher)),
    output:
        update(f"{STEP}/model.json"),
    log:
        f"{STEP}/log.txt",
    priority: graph.longest_first
    group:
        cluster.group
    conda:
        commands.environment("engine")
    threads: commands.threads
    resources:
        **cluster.resources,
    params:
        **commands.for_step,
    message:
        "{params.task}"
    shell:
        MAKE_STEP


rule translate:
    """Translates a model's test sets, and keeps each sentence's statistics."""
    input:
        unpack(graph.reading(model=Model, ids=Ids)),
    output:
        update(f"{STEP}/scores.json"),
    log:
        f"{STEP}/log.txt",
    priority: AT_ONCE
    group:
        cluster.group
    conda:
        commands.environment("engine")
    threads: commands.threads
    resources:
        **cluster.resources,
    params:
        **commands.for_step,
    message:
        "{params.task}"
    shell:
        MAKE_STEP


rule estimate_fisher:
    """Writes how much each weight of a model matters to its task, for EWC."""
    input:
        unpack(graph.reading(model=Model, ids=Ids)),
    output:
        update(f"{STEP}/fisher.json"),
    log:
        f"{STEP}/log.txt",
    priority: AT_ONCE
    group:
        cluster.group
    conda:
        commands.environment("engine")
    threads: commands.threads
    resources:
        **cluster.resources,
    params:
        **commands.for_step,
    message:
        "{params.task}"
    shell:
        MAKE_STEP


rule back_translate:
    """Pairs monolingual text with a model's translations of it, as a new corpus."""
    input:
        unpack(graph.reading(model=Model, ids=Ids)),
    output:
        update(f"{STEP}/back_translation.json"),
    log:
        f"{STEP}/log.txt",
    priority: AT_ONCE
    conda:
        commands.environment("engine")
    threads: commands.threads
    resources:
        **cluster.resources,
    params:
        **commands.for_step,
    message:
        "{params.task}"
    shell:
        MAKE_STEP


rule score_with_comet:
    """Scores translations with COMET."""
    input:
        unpack(graph.reading(translations=Evaluation)),
    output:
        update(f"{STEP}/comet.json"),
    log:
        f"{STEP}/log.txt",
    priority: AT_ONCE
    conda:
        commands.environment("comet")
    threads: commands.threads
    resources:
        **cluster.resources,
    params:
        **commands.for_step,
    message:
        "{params.task}"
    shell:
        MAKE_STEP


rule score_other_system:
    """Scores a file of someone else's translations as ours are scored."""
    input:
        unpack(graph.reading(ids=Ids)),
    output:
        update(f"{STEP}/outside.json"),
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


rule probe_system:
    """Runs the probes on one of our models or on an outside system."""
    input:
        unpack(graph.reading(text=Corpus, model=Model)),
    output:
        update(f"{STEP}/probes.json"),
    log:
        f"{STEP}/log.txt",
    priority: AT_ONCE
    conda:
        commands.environment("workflow")
    threads: commands.threads
    resources:
        **cluster.resources,
    params:
        **commands.for_step,
    message:
        "{params.task}"
    shell:
        MAKE_STEP
