# What picks or checks the lines that a model reads.

from goodlearner.core.arguments import as_argument
from goodlearner.core.descriptions.corpora import Corpus, Ids
from goodlearner.core.descriptions.data import Ranking
from goodlearner.pipeline.running.commands import BRIEF, MAKE_STEP


rule rank:
    """Orders the training pairs by their likeness to the holdout split. KenLM is built on first use."""
    input:
        unpack(graph.reading(ids=Ids)),
    output:
        update(f"{STEP}/ranking.json"),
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


rule tag_entities:
    """Finds the pairs that copy one name."""
    input:
        unpack(graph.reading(text=Corpus)),
    output:
        update(f"{STEP}/entities.json"),
    log:
        f"{STEP}/log.txt",
    conda:
        commands.environment("tagger")
    resources:
        **cluster.resources,
    params:
        **commands.for_step,
    message:
        "{params.task}"
    shell:
        MAKE_STEP


rule count:
    """Counts what each bin or filter holds, and objects to one that is empty."""
    input:
        unpack(graph.reading(ids=Ids, rankings=Ranking)),
    output:
        update(f"{STEP}/census.json"),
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


checkpoint survey:
    """Measures a corpus's lengths, near-duplicates and highest possible BLEU. Bins may follow from it."""
    input:
        unpack(graph.reading(ids=Ids)),
    output:
        update(f"{STEP}/overview.json"),
    log:
        f"{STEP}/log.txt",
    conda:
        commands.environment("workflow")
    resources:
        **cluster.resources,
    params:
        **commands.for_step,
    message:
        "{params.task}"
    shell:
        MAKE_STEP


rule await_data:
    """Training waits for this, so that every fault in the data shows first. It says what each model will see."""
    input:
        graph.checked_data,
    output:
        temp(touch(f"{RESULTS}/.data-ready-{{run}}")),
    log:
        f"{RESULTS}/logs/briefings/{{run}}.txt",
    localrule: True
    conda:
        commands.environment("workflow")
    params:
        **commands.for_module,
        run=lambda wildcards, output: as_argument(graph.data_checks[wildcards.run].briefing),
    message:
        "The data is ready"
    shell:
        BRIEF
