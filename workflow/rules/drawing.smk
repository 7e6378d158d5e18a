# Tables and figures. They read the steps' summaries and nothing else.

for name, product in plan.products.items():

    rule:
        name:
            f"draw_{name}"
        input:
            plan.summaries(product.steps.values()),
        output:
            product.files,
            product.stamp,
        log:
            f"{RESULTS}/logs/{name}.txt",
        localrule: True
        params:
            name=name,
            fingerprint=product.stamp.name,  # for a target that is asked for by its path
            # Snakemake reruns nothing for a change in a parameter that takes `output`.
            config=lambda wildcards, output: json.dumps(config),
        message:
            f"Drawing {name}"
        shell:
            "{PYTHON:q} -P -m goodlearner.pipeline.render {params.name:q} {params.config:q} > {log:q} 2>&1"


rule mistyped_target:
    input:
        lambda wildcards: plan.refuse(wildcards.target),
    output:
        "{target,[^/]+}",
