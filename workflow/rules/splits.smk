# What picks or checks the lines that a model reads.


use rule prepare_corpus as rank with:
    output:
        STEP + "/ranking.json",
    message:
        "Ranking {wildcards.step}"


use rule prepare_corpus as tag_entities with:
    output:
        STEP + "/entities.json",
    resources:
        **cluster.resources,
    message:
        "Tagging {wildcards.step}"


use rule prepare_corpus as count with:
    output:
        STEP + "/census.json",
    message:
        "Counting {wildcards.step}"


rule await_data:
    input:
        lambda wildcards: plan.data_checks,
    output:
        temp(touch(RESULTS + "/.data-ready-{checks}")),
    localrule: True
    message:
        "The data is ready"
