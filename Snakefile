# The workflow is in workflow/, where Snakemake's catalogue expects it. This file lets it find profiles/default.


include: "workflow/Snakefile"


if not setup.is_module:

    # An included file cannot set the default target.
    rule default:
        default_target: True
        input:
            lambda wildcards: graph.files("quickstart"),
        localrule: True
        message:
            "Finishing quickstart"
