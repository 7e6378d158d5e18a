# What picks or checks the lines that a model reads.


use rule clean as rank with:
    output:
        STEP + "/ranking.json",
    message:
        "Ranking {wildcards.step}"


use rule clean as tag_entities with:
    output:
        STEP + "/entities.json",
    message:
        "Tagging {wildcards.step}"


use rule clean as count with:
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
