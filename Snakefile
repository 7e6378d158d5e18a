from snakemake.utils import min_version

from goodlearner.pipeline.running.internals import is_module

min_version("9.27")


if is_module(workflow):

    include: "workflow/rules/module.smk"

else:

    include: "workflow/rules/main.smk"

    # An included file cannot set the default target.
    for group in plan.groups:

        rule:
            name:
                group
            default_target: group == "quickstart"
            input:
                lambda wildcards, group=group: steering.files(group),
            localrule: True
            message:
                f"Finishing {group}"
