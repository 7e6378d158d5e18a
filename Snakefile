from snakemake.utils import min_version

from goodlearner.pipeline.internals import is_module

min_version("9.27")


include: "workflow/rules/module.smk" if is_module(workflow) else "workflow/rules/main.smk"
