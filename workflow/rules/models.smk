# Training, and everything that needs a trained model.


use rule prepare_corpus as train with:
    output:
        STEP + "/model.json",
    threads: plan.config.general.threads
    resources:
        **cluster.resources,
    message:
        "Training {wildcards.step}"


use rule train as translate with:
    output:
        STEP + "/scores.json",
    message:
        "Testing {wildcards.step}"


use rule train as estimate_fisher with:
    output:
        STEP + "/fisher.json",
    message:
        "Estimating {wildcards.step}"


use rule train as back_translate with:
    output:
        STEP + "/back_translation.json",
    message:
        "Back-translating {wildcards.step}"


use rule train as score_with_comet with:
    output:
        STEP + "/comet.json",
    message:
        "Scoring {wildcards.step}"


use rule prepare_corpus as score_other_system with:
    output:
        STEP + "/outside.json",
    message:
        "Scoring {wildcards.step}"
