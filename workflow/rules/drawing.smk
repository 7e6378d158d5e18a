# Tables and figures. They read the steps' summaries and nothing else.

from goodlearner.pipeline.running.commands import DRAW, REPORT

for name, configured in graph.plan.configured_targets.items():

    rule:
        name:
            f"draw_{name}"
        input:
            lambda wildcards, name=name: graph.drawing_inputs(name, checkpoints.survey),
        output:
            # Marked `update`, so that they survive a failed job.
            [
                report(update(file), "../report/target.rst", category=configured.target.heading)
                for file in configured.files
            ],
        log:
            f"{RESULTS}/logs/{name}.txt",
        priority: AT_ONCE
        localrule: True
        conda:
            commands.environment("workflow")
        params:
            **commands.for_module,
            name=name,
            caption=lambda wildcards, output, configured=configured: f"{configured.caption} ({configured.config.label})",
            # A hash of its steps, its settings and the code that draws.
            fingerprint=lambda wildcards, name=name: graph.plan.configured_targets[name].stamp.name,
        message:
            f"Drawing {name}"
        shell:
            DRAW


rule report:
    """Without outputs, it runs whenever it is asked for. It waits only for the targets asked for with it."""
    input:
        lambda wildcards: graph.requested_files,
    log:
        f"{RESULTS}/logs/report.txt",
    localrule: True
    conda:
        commands.environment("workflow")
    params:
        **commands.for_module,
    message:
        "Writing the report"
    shell:
        REPORT


use rule report as update_report with:
    input:
        lambda wildcards: graph.report_inputs(),
    output:
        [update(file) for file in graph.report_files],
    localrule: True
