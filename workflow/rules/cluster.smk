# The rules that only a cluster needs.

from goodlearner.pipeline.running.commands import FETCH, MAKE_STEP


rule prepare_large:
    """Any step on a corpus that is too large for the login node. A rule cannot be local for only some jobs."""
    input:
        unpack(graph.reading()),
        shards=graph.shards,
        cluster=graph.only_on_a_cluster,
    output:
        update(f"{RESULTS}/{{step}}/{{summary}}"),
    log:
        f"{RESULTS}/{{step}}/{{summary}}.log",
    wildcard_constraints:
        step="|".join(cluster.large_steps) or "-",
        summary=r"\w+\.json",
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


ruleorder:
    prepare_large
    > prepare_corpus
    > group_near_duplicates
    > tokenize
    > learn_vocabulary
    > encode
    > rank
    > count
    > score_other_system


rule fetch:
    """Fills the cache with all that `all` needs from the network."""
    log:
        f"{RESULTS}/logs/fetch.txt",
    localrule: True
    conda:
        commands.environment("workflow")
    params:
        **commands.for_module,
        device=lambda wildcards: graph.plan.workspace.device,
    message:
        "Fetching downloads and environments"
    shell:
        FETCH
