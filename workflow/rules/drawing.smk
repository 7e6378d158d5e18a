# Tables and figures. They read the steps' summaries and nothing else.

for name, product in plan.products.items():

    rule:
        name:
            f"draw_{name}"
        input:
            plan.summaries(product.steps.values()),
        output:
            product.files,
            touch(product.stamp),  # the job's own has another name if the code was edited meanwhile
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


# Without outputs, it runs whenever it is asked for. It waits only for the targets asked for with it.
rule report:
    input:
        lambda wildcards: plan.requested_files,
    log:
        f"{RESULTS}/logs/report.txt",
    localrule: True
    params:
        config=lambda wildcards, output: json.dumps(config),
        contents=lambda wildcards: plan.reportable,
    message:
        "Writing the report"
    shell:
        "{PYTHON:q} -P -m goodlearner.pipeline.report {params.config:q} > {log:q} 2>&1"


use rule report as update_report with:
    output:
        plan.report_files,
    localrule: True


rule mistyped_target:
    input:
        lambda wildcards: plan.refuse(wildcards.target),
    output:
        "{target,[^/]+}",
