usage:
  mandatory-flags:
    desc: >-
      The rules import the package goodlearner, so first run `pip install .` in a clone of this repository,
      beside Snakemake. Without a target, the workflow makes Table 4.1 and Figure 4.4.
    flags: quickstart
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
