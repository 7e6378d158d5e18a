# Tables and figures. They read the steps' summaries and nothing else.

for name, product in plan.products.items():

    rule:
        name:
            f"draw_{name}"
        input:
            lambda wildcards, name=name: steering.drawing_inputs(name),
        output:
            # Marked `update`, so that they survive a failed job.
            [report(update(file), category=product.target.heading) for file in product.files],
        log:
            f"{RESULTS}/logs/{name}.txt",
        localrule: True
        params:
            name=name,
            # Snakemake reruns nothing for a change in a parameter that takes `output`.
            config=lambda wildcards, output: CONFIG,
        message:
            f"Drawing {name}"
        shell:
            "{PYTHON:q} -P -m goodlearner.pipeline.drawing.draw target {params.name:q} {params.config:q}"
            + LOGGED


# Without outputs, it runs whenever it is asked for. It waits only for the targets asked for with it.
rule report:
    input:
        lambda wildcards: steering.requested_files,
    log:
        f"{RESULTS}/logs/report.txt",
    localrule: True
    params:
        config=lambda wildcards, output: CONFIG,
    message:
        "Writing the report"
    shell:
        "{PYTHON:q} -P -m goodlearner.pipeline.drawing.draw report {params.config:q}" + LOGGED


use rule report as update_report with:
    input:
        lambda wildcards: steering.report_inputs(),
    output:
        [update(file) for file in steering.report_files],
    localrule: True


rule mistyped_target:
    input:
        lambda wildcards: steering.refuse(wildcards.target),
    output:
        "{target,[^/]+}",
