# What picks or checks the lines that a model reads.


use rule prepare_corpus as rank with:
    output:
        update(STEP + "/ranking.json"),


use rule prepare_corpus as tag_entities with:
    output:
        update(STEP + "/entities.json"),
    resources:
        **cluster.resources,


use rule prepare_corpus as count with:
    output:
        update(STEP + "/census.json"),


use rule prepare_corpus as survey with:
    output:
        update(STEP + "/overview.json"),


rule await_data:
    input:
        lambda wildcards: plan.data_checks,
    output:
        temp(touch(RESULTS + "/.data-ready-{checks}")),
    localrule: True
    message:
        "The data is ready"
