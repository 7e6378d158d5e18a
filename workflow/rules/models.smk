# Training, and everything that needs a trained model.


use rule prepare_corpus as train with:
    output:
        update(STEP + "/model.json"),
    threads: lambda wildcards: plan.threads(wildcards.step)
    resources:
        **cluster.resources,


use rule train as translate with:
    output:
        update(STEP + "/scores.json"),


use rule train as estimate_fisher with:
    output:
        update(STEP + "/fisher.json"),


use rule train as back_translate with:
    output:
        update(STEP + "/back_translation.json"),


use rule train as score_with_comet with:
    output:
        update(STEP + "/comet.json"),


use rule prepare_corpus as score_other_system with:
    output:
        update(STEP + "/outside.json"),


use rule train as probe_system with:
    output:
        update(STEP + "/probes.json"),
